#include "trace/gaps.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "dftracer/settings.h"
#include "support/text.h"
#include "trace/peers.h"

namespace dft::trace {
namespace {

std::vector<std::string> unseen_lines(const std::vector<Process>& processes) {
  std::set<std::string> lines;
  for (const auto& process : processes) {
    for (const auto& [way, detail] : process.unseen)
      lines.insert(fmt::format("{}: {}", way, detail));
  }
  return {lines.begin(), lines.end()};
}

std::vector<std::string> filter_lines(const std::vector<Process>& processes) {
  std::set<std::string> lines;
  for (const auto& process : processes) {
    if (!process.data_dir.empty())
      lines.insert(fmt::format("{}={}", dftracer::variable::data_dir, process.data_dir));
    for (const auto& variable : process.disabled) lines.insert(variable + "=1");
  }
  return {lines.begin(), lines.end()};
}

}  // namespace

bool is_filtered(const Process& process) {
  return !process.data_dir.empty() || !process.disabled.empty();
}

std::vector<Diagnostic> find_gaps(const std::vector<Process>& processes) {
  std::vector<Diagnostic> gaps;
  if (const auto lines = unseen_lines(processes); !lines.empty()) {
    gaps.push_back({Severity::warning, "unseen-io",
                    "some files were used in a way that the C library does not show, so those "
                    "bytes are not counted",
                    first_few(lines),
                    "if the program can use ordinary reads and writes instead, choose those"});
  }
  if (const auto paths = untraced_programs(processes); !paths.empty()) {
    gaps.push_back(
        {Severity::warning, "untraced-program",
         fmt::format("{} that the run started left no trace", counted(paths.size(), "program")),
         first_few(paths),
         "to trace such a program, link it dynamically, and let it inherit LD_PRELOAD and the "
         "DFT_GUARD_* "
         "variables"});
  }
  if (const auto lines = filter_lines(processes); !lines.empty()) {
    gaps.push_back({Severity::warning, "filtered-io", "a setting keeps some I/O out of the traces",
                    first_few(lines), "unset it to record all I/O"});
  }
  return gaps;
}

bool bytes_are_lower_bound(const std::vector<Process>& processes) {
  const auto is_guarded = [](const Process& process) { return process.guarded; };
  return !std::all_of(processes.begin(), processes.end(), is_guarded) ||
         !find_gaps(processes).empty();
}

}  // namespace dft::trace
