#include "annotate/compile/added_lines.h"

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

std::optional<ModuleUnit> as_module_unit(const std::string& annotated,
                                         const std::string& header_path) {
  if (!contains(annotated, "module")) return std::nullopt;
  const Text text(annotated);
  auto [lexed, all_tokens] = lex(text.bytes());
  const std::vector<std::pair<Offset, Offset>> added = added_lines_in(lexed);
  const auto is_own = [&added](Offset offset) {
    return std::none_of(added.begin(), added.end(), [offset](auto& block) {
      return offset >= block.first && offset < block.second;
    });
  };
  std::vector<Token> own;
  std::copy_if(all_tokens.begin(), all_tokens.end(), std::back_inserter(own),
               [&](const Token& token) { return is_own(token.begin()); });
  const Tokens tokens(std::move(own));

  // [module;] [export] module NAME
  const bool has_fragment = tokens[0].is("module") && tokens[1].is(Tok::semicolon);
  const TokenIndex declaration = has_fragment ? 2 : 0;
  const TokenIndex keyword = tokens[declaration].is("export") ? declaration + 1 : declaration;
  if (!tokens[keyword].is("module") || !tokens[keyword + 1].is(Tok::name)) return std::nullopt;
  // In older code, a header may have declared a type of that name.
  const bool follows_include =
      std::any_of(lexed.directives.begin(), lexed.directives.end(), [&](auto& directive) {
        return directive.name == "include" && directive.begin < tokens[0].begin() &&
               is_own(directive.begin);
      });
  if (follows_include) return std::nullopt;

  ModuleUnit unit;
  Edits edits(text);
  if (has_fragment) {
    for (const Token& token : {tokens[0], tokens[1]}) edits.replace(token.begin(), token.end(), "");
  }
  edits.insert(std::max(text.start(), text.line_begin(tokens[declaration].begin())),
               as_added_lines(fmt::format("#include \"{}\"\n", header_path)));
  for (const auto& [begin, end] : added) {
    unit.header += text.between(begin, end);
    edits.replace(begin, end, "");
  }
  unit.header = renumber_lines(unit.header);
  unit.text = edits.apply();
  return unit;
}

}  // namespace dft::annotate
