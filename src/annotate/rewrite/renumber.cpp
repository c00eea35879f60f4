#include "annotate/rewrite/renumber.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "annotate/rewrite/edits.h"
#include "annotate/syntax/lexer.h"

namespace dft::annotate {

std::string as_added_lines(std::string_view block) {
  return fmt::format("#dftkit_begin\n{}#dftkit_end\n", block);
}

std::vector<std::pair<Offset, Offset>> added_lines_in(const Lexed& lexed) {
  std::vector<std::pair<Offset, Offset>> blocks;
  int depth = 0;
  for (const Directive& directive : lexed.directives) {
    if (directive.name == "dftkit_begin") {
      if (depth == 0) blocks.emplace_back(directive.begin, directive.end);
      ++depth;
    } else if (directive.name == "dftkit_end" && depth > 0) {
      --depth;
      blocks.back().second = directive.end;
    }
  }
  return blocks;
}

std::string renumber_lines(std::string edited) {
  const Text text(std::move(edited));
  const Lexed lexed = lex(text.bytes()).first;
  Edits edits(text);
  std::ptrdiff_t shift = 0;  // from a line of this text to its number in the original
  std::ptrdiff_t block_line = 0;
  int block_depth = 0;  // A later pass can add lines among those of an earlier one.
  int depth = 0;
  int shifted_depth = 0;  // The compiler may skip the arms this deep, and with them our #line.
  for (const Directive& directive : lexed.directives) {
    const auto next_line = static_cast<std::ptrdiff_t>(text.line_of(directive.end - 1)) + 1;
    const auto restore = [&] { return fmt::format("#line {}\n", next_line + shift); };
    if (directive.name == "dftkit_begin") {
      if (block_depth++ == 0) block_line = next_line - 1;
      edits.replace(directive.begin, directive.end, "");
    } else if (directive.name == "dftkit_end" && --block_depth > 0) {
      edits.replace(directive.begin, directive.end, "");
    } else if (directive.name == "dftkit_end") {
      shift -= next_line - block_line;
      shifted_depth = std::max(shifted_depth, depth);
      edits.replace(directive.begin, directive.end, restore());
    } else if (block_depth > 0) {
      continue;
    } else if (directive.name == "line" && !directive.operands.empty()) {
      shift =
          std::strtol(std::string(directive.operands[0].text()).c_str(), nullptr, 10) - next_line;
    } else if (directive.opens_group()) {
      ++depth;
    } else if (directive.continues_group() || directive.closes_group()) {
      if (depth <= shifted_depth && text.line_begin(directive.end) == directive.end)
        edits.insert(directive.end, restore());
      if (directive.closes_group()) shifted_depth = std::min(shifted_depth, --depth);
    }
  }
  return edits.apply();
}

}  // namespace dft::annotate
