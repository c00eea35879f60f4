#include "annotate/compile/module_unit.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/rewrite/edits.h"
#include "annotate/rewrite/renumber.h"
#include "annotate/syntax/lexer.h"

namespace dft::annotate {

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
  const Index declaration = has_fragment ? 2 : 0;
  const Index keyword = tokens[declaration].is("export") ? declaration + 1 : declaration;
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
