#include "probe/run/reporting.h"

#include <unistd.h>

#include <algorithm>

#include "support/files.h"

namespace dft::probe {

Diagnostics find_absent_sources(const ReportOptions& options) {
  Diagnostics warnings;
  for (const std::string& source : options.sources) {
    if (access(source.c_str(), R_OK) == 0) continue;
    warnings.push_back(
        unreadable(source, {}, "the job runs all the same; give dft-report the sources later")
            .diagnostic());
    warnings.back().severity = Severity::warning;
  }
  return warnings;
}

void require_writable_page(const ReportOptions& options) {
  if (options.html.empty()) return;
  const std::filesystem::path page = options.html;
  if (std::error_code absent; std::filesystem::is_directory(page, absent)) {
    throw unwritable(page, "it is a folder", "name a file, such as report.html");
  }
  const bool exists = access(page.c_str(), F_OK) == 0;
  if (access((exists ? page : page.parent_path() / ".").c_str(), W_OK) != 0) throw unwritable(page);
  // As in `--html ./app`, with the page's name forgotten.
  if (exists && read_elf(page).loadable())
    throw unwritable(page, "it is a program", "name a file, such as report.html");
}

std::string next_step(const Run& run, const ReportOptions& options) {
  const bool has_events = std::any_of(run.processes.begin(), run.processes.end(),
                                      [](auto& one) { return one.events > 0; });
  if (!has_events && !run.submitted) return {};
  const bool annotated = std::any_of(run.processes.begin(), run.processes.end(),
                                     [](auto& one) { return one.application_events > 0; });
  Words words{"dft-report", starts_with(run.folder, "-") ? "./" + run.folder : run.folder};
  for (const std::string& source : !options.wanted() && annotated ? Words{"."} : options.sources) {
    append(words, {"--source", source});
  }
  if (!options.html.empty()) append(words, {"--html", options.html});
  return shell_join(words);
}

}  // namespace dft::probe
