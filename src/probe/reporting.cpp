#include "probe/reporting.h"

#include <unistd.h>

#include <algorithm>

#include "support/files.h"
#include "trace/verdict.h"

namespace dft::probe {

void require_usable(const ReportOptions& options) {
  for (const std::string& source : options.sources) {
    if (access(source.c_str(), R_OK) != 0) throw unreadable(source);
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

Command report_command(const ReportOptions& options, const Run& run) {
  Command command({options.dft_report});
  for (const std::string& source : options.sources) command.argv.push_back("--source=" + source);
  if (!options.html.empty()) command.argv.push_back("--html=" + options.html);
  // The folder is this run's alone, so programs that ran one after another belong together.
  append(command.argv, {"--run=all", "--", run.folder});
  return command;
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
