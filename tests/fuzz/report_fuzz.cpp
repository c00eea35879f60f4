// Any bytes, read as a trace and rendered in every form. A refusal is fine; a crash or invalid JSON
// is not.
#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "report/build_report.h"
#include "report/output/chrome.h"
#include "report/output/document.h"
#include "report/output/outline.h"
#include "report/output/text.h"
#include "support/files.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace dft::report;
  static const dft::TemporaryFolder folder("dft-fuzz");
  const auto trace = folder.path() / "trace.pfw";
  const auto chrome = folder.path() / "chrome.json";
  dft::write_file(trace, {reinterpret_cast<const char*>(data), size});
  Report report;
  try {
    report = build_report({{trace}});
  } catch (const dft::InputError&) {
    return 0;
  }
  report.comparison = compare(report, report);
  write_chrome_trace(report, chrome);
  const auto text = verdict_text(report, {}) + details_text(report, Length::every_row, {}) +
                    folded_text(report.profile.tree);
  if (text.find('\033') != std::string::npos || !nlohmann::json::accept(json_report(report)) ||
      !nlohmann::json::accept(dft::read_file(chrome))) {
    std::abort();
  }
  return 0;
}
