#include "annotate/model/spoiling.h"

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

Spoiling spoiling_at(const Symbols& symbols, const Tokens& tokens, Range use, int depth);

// By a function of the project's, to one of its parameters.
Spoiling spoiling_of_parameter(const Symbols& symbols, const Function& callee, std::size_t position, int depth) {
  const Variant& body = callee.variants.front();
  const auto parameters = parameters_of(body.tokens, body.head, body.open_brace, body.old_style);
  if (position >= parameters.size() || parameters[position].name.empty()) return Spoiling::none;
  const std::string_view name = parameters[position].name;
  const Range all = body.body_tokens();
  for (Index at = body.tokens.find(all, name); at != no_index; at = body.tokens.find({at + 1, all.last}, name)) {
    const Spoiling how = spoiling_at(symbols, body.tokens, {at, at + 1}, depth);
    if (how != Spoiling::none) return how;
  }
  return Spoiling::none;
}

Spoiling spoiling_at(const Symbols& symbols, const Tokens& tokens, Range use, int depth) {
  const Token& before = tokens[use.first - 1];
  const Token& after = tokens[use.last];
  if (before.selects_member()) return Spoiling::none;
  if (before.is("delete") || (before.is(Tok::close_bracket) && tokens[use.first - 3].is("delete")))
    return Spoiling::freed;
  if (after.is(Tok::open_bracket) && tokens[tokens.after(use.last)].is(Tok::assign)) return Spoiling::changed;
  if (before.is(Tok::star) && after.is(Tok::assign) && !tokens[use.first - 2].is(Tok::name)) return Spoiling::changed;
  if (!after.is(Tok::comma) && !after.is(Tok::close_paren)) return Spoiling::none;

  Index open = before.is(Tok::close_paren) ? tokens.partner(use.first - 1) - 1 : use.first - 1;
  if (!tokens[open].is(Tok::comma) && !tokens[open].is(Tok::open_paren)) return Spoiling::none;
  std::size_t position = 0;
  for (; open != no_index && !tokens[open].opens(); open = tokens.partner(open) - 1)
    position += tokens[open].is(Tok::comma) ? 1 : 0;
  const Symbol* callee =
      tokens.is_call(open - 1) && !tokens[open - 2].selects_member() ? symbols.find(tokens[open - 1].text()) : nullptr;
  if (callee == nullptr) return Spoiling::none;
  if (position == 0 && (callee->traits & releases_argument) != 0) return Spoiling::freed;
  if ((callee->traits & (position == 0 ? writes_first_argument : writes_second_argument)) != 0 && position < 2)
    return Spoiling::changed;
  constexpr int deepest = 2;
  if (callee->functions.size() != 1 || depth == deepest || callee->functions.front()->is_helper())
    return Spoiling::none;
  return spoiling_of_parameter(symbols, *callee->functions.front(), position, depth + 1);
}

bool changes_string(const Tokens& tokens, Range use) {
  const Token& after = tokens[use.last];
  return after.is("+=") || after.is(Tok::assign) || tokens[use.first - 2].is("move") ||
         (after.is(Tok::dot) &&
          is_one_of(tokens[use.last + 1].text(), {"append", "assign", "clear", "erase", "insert", "pop_back",
                                                  "push_back", "replace", "reserve", "resize", "swap"}));
}

}  // namespace

Spoiling spoiling_by(const Symbols& symbols, const Body& body, Index statement, Range path, bool is_object) {
  const Tokens& tokens = body.tokens;
  const Range range = body[statement].expression;
  for (Index at = find_path(tokens, range, path); at != no_index; at = find_path(tokens, {at + 1, range.last}, path)) {
    const Range use{at, at + path.size()};
    if (is_object && changes_string(tokens, use)) return Spoiling::changed;
    const Spoiling how = is_object ? Spoiling::none : spoiling_at(symbols, tokens, use, 0);
    if (how != Spoiling::none) return how;
  }
  return Spoiling::none;
}

}  // namespace dft::annotate
