#include "probe/base/evidence.h"

#include <fmt/format.h>

#include <algorithm>

namespace dft::probe {

Words command_evidence(const Command& command, const ProcessResult& result) {
  constexpr std::ptrdiff_t most_lines = 12;
  constexpr std::size_t most_letters = 400;
  constexpr std::size_t most_read = 1 << 20;
  const auto lines =
      split(result.err.substr(0, most_read) + "\n" + result.out.substr(0, most_read), '\n');
  auto first = lines.begin();
  if (lines.end() - first > most_lines) {
    first = std::find_if(lines.begin(), lines.end(), [](const auto& line) {
      return contains(line, "error") || contains(line, "ERROR") || contains(line, "undefined");
    });
    first = first == lines.end() ? lines.begin() : std::min(first, lines.end() - most_lines);
  }
  Words evidence{"$ " + shell_join(command.argv)};
  const auto last = first + std::min(most_lines, lines.end() - first);
  for (auto line = first; line != last; ++line) evidence.push_back(line->substr(0, most_letters));
  if (last != lines.end()) evidence.push_back(fmt::format("({} more lines)", lines.end() - last));
  return evidence;
}

Diagnostic timed_out(const std::string& what, const Command& command, const ProcessResult& result) {
  return {DiagnosticId::timed_out,
          fmt::format("{} did not finish in {:g} s, and was stopped", what,
                      command.timeout.count() / 1000.0),
          command_evidence(command, result)};
}

std::optional<Diagnostic> unusable_library(const ElfFile& library, const std::string& machine) {
  const auto name = file_name(library.path);
  if (!library.loadable()) {
    return Diagnostic{
        DiagnosticId::damaged_library,
        name + (library.kind == ElfKind::cut ? " is cut short" : " is not a usable shared library"),
        {library.path + ": " +
         (library.problem.empty() ? "it is an object file" : library.problem)}};
  }
  if (library.machine == machine) return std::nullopt;
  return Diagnostic{
      DiagnosticId::wrong_architecture,
      fmt::format("{} is for {}, and the program is for {}", name, library.machine, machine),
      {library.path},
      "use an install made for " + machine +
          ", such as one that pip makes on that kind of machine"};
}

}  // namespace dft::probe
