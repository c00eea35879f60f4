#include "probe/base/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

namespace dft::probe {
namespace {

constexpr std::size_t most_evidence_lines = 12;

bool reports_an_error(const std::string& line) {
  return contains(line, "error") || contains(line, "ERROR") || contains(line, "undefined");
}

std::size_t first_line_to_show(const Words& lines) {
  const auto error = std::find_if(lines.begin(), lines.end(), reports_an_error);
  if (lines.size() <= most_evidence_lines || error == lines.end()) return 0;
  return std::min<std::size_t>(error - lines.begin(), lines.size() - most_evidence_lines);
}

}  // namespace

std::string name_of(StageId stage) {
  constexpr std::array names{"locate", "include", "link", "load", "run", "trace", "calls"};
  return names.at(static_cast<std::size_t>(stage));
}

Status status_of(const Diagnostics& diagnostics) {
  return has_error(diagnostics) ? Status::failed : Status::ok;
}

const Diagnostic* first_error(const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity == Severity::error) return &diagnostic;
  }
  return nullptr;
}

Words command_evidence(const Command& command, const ProcessResult& result) {
  constexpr std::size_t longest_line = 400;
  constexpr std::size_t most_bytes = 1 << 20;
  const Words lines =
      split(result.err.substr(0, most_bytes) + "\n" + result.out.substr(0, most_bytes), '\n');
  const std::size_t first = first_line_to_show(lines);
  const std::size_t end = std::min(first + most_evidence_lines, lines.size());

  Words evidence{"$ " + shell_join(command.argv)};
  for (std::size_t index = first; index < end; ++index) {
    evidence.push_back(lines[index].substr(0, longest_line));
  }
  if (end < lines.size()) evidence.push_back(fmt::format("({} more lines)", lines.size() - end));
  return evidence;
}

Diagnostic timed_out(const std::string& what, const Command& command, const ProcessResult& result) {
  const std::chrono::duration<double> limit = command.timeout;
  return {DiagnosticId::timed_out,
          fmt::format("{} did not finish in {:g} s, and was stopped", what, limit.count()),
          command_evidence(command, result)};
}

}  // namespace dft::probe
