#include "probe/reporting.h"

#include <unistd.h>

#include <algorithm>

#include "support/files.h"
#include "trace/verdict.h"

namespace dft::probe {

void require_usable(const ReportOptions& options) {
  if (!options.sources.empty()) {
    // With no trace to read, dft-report tries the sources alone.
    const TemporaryFolder empty("dft-probe");
    const auto result = run_captured(report_command({options.dft_report, options.sources, {}}, empty.path()));
    if (result.shell_status() == exit_bad_input) {
      throw InputError({Severity::error, "usage", "the report could not use --source, so the command was not run",
                        split(result.err, '\n')});
    }
  }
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

Command report_command(const ReportOptions& options, const std::string& folder) {
  Command command({options.dft_report});
  for (const std::string& source : options.sources) command.argv.push_back("--source=" + source);
  if (!options.html.empty()) command.argv.push_back("--html=" + options.html);
  // The folder is this run's alone, so programs that ran one after another belong together.
  append(command.argv, {"--run=all", "--", folder});
  return command;
}

std::string next_step(const Run& run, const ReportOptions& options) {
  if (std::none_of(run.processes.begin(), run.processes.end(), [](auto& one) { return one.events > 0; })) return {};
  const bool annotated =
      std::any_of(run.processes.begin(), run.processes.end(), [](auto& one) { return one.application_events > 0; });
  Words words{"dft-report", starts_with(run.folder, "-") ? "./" + run.folder : run.folder};
  for (const std::string& source : !options.wanted() && annotated ? Words{"."} : options.sources) {
    append(words, {"--source", source});
  }
  if (!options.html.empty()) append(words, {"--html", options.html});
  return shell_join(words);
}

Diagnostics beyond_the_report(const Run& run) {
  const Diagnostics repeated = trace::judge(run.processes);
  Diagnostics others;
  std::copy_if(run.diagnostics.begin(), run.diagnostics.end(), std::back_inserter(others), [&](const Diagnostic& one) {
    return std::none_of(repeated.begin(), repeated.end(),
                        [&](const Diagnostic& other) { return other.name == one.name; });
  });
  return others;
}

}  // namespace dft::probe
