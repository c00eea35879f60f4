#include "probe/run/reporting.h"

#include <unistd.h>

#include <algorithm>

#include "probe/binary/elf_file.h"
#include "report/build_report.h"
#include "report/output/document.h"
#include "support/files.h"
#include "trace/discover.h"

namespace dft::probe {

Diagnostics find_absent_sources(const ReportOptions& options) {
  Diagnostics warnings;
  for (const std::string& source : options.sources) {
    if (access(source.c_str(), R_OK) == 0) continue;
    const InputError error =
        unreadable(source, {}, "the job runs all the same; give dft-report the sources later");
    warnings.push_back(error.diagnostic().with_severity(Severity::warning));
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
  const std::filesystem::path written = exists ? page : page.parent_path() / ".";
  if (access(written.c_str(), W_OK) != 0) throw unwritable(page);
  // This happens with `--html ./app`, where the page's name was forgotten.
  if (exists && read_elf(page).loadable()) {
    throw unwritable(page, "it is a program", "name a file, such as report.html");
  }
}

std::vector<trace::Process> read_traces(const std::string& folder, const ReportOptions& options,
                                        RunReport& report) {
  const auto traces = trace::find_traces_in(folder);
  const trace::Progress progress = [](std::uint64_t) { throw_if_interrupted(); };
  if (!options.wanted()) return trace::summarize(traces, progress);

  report::Request request{traces};
  // The folder is this run's alone, even where its traces have no id.
  request.merge_runs = true;
  request.progress = progress;
  try {
    report::add_sources(options.sources, request);
  } catch (const InputError& error) {
    report.source_fault = error.diagnostic();
  }
  report.content = report::build_report(request);
  return report.content->processes();
}

void write_page(const ReportOptions& options, RunReport& report) {
  if (options.html.empty() || !report.content) return;
  try {
    write_file(options.html, report::html_report(*report.content));
  } catch (const InputError& error) {
    report.page_fault = error.diagnostic();
  }
}

std::string report_command(const std::string& folder, const std::vector<trace::Process>& processes,
                           const ReportOptions& options) {
  const auto has_source = [](const trace::Process& one) { return one.has_compiled_spans(); };
  Words sources = options.sources;
  if (!options.wanted() && std::any_of(processes.begin(), processes.end(), has_source)) {
    sources = {"."};
  }

  Words words{"dft-report", starts_with(folder, "-") ? "./" + folder : folder};
  for (const std::string& source : sources) append(words, {"--source", source});
  if (!options.html.empty()) append(words, {"--html", options.html});
  return shell_join(words);
}

}  // namespace dft::probe
