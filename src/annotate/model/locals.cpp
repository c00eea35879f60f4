#include "annotate/model/locals.h"

#include "annotate/model/spans.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

std::optional<Local> declared_in(const Body& body, Index statement, std::string_view name) {
  const Tokens& tokens = body.tokens;
  Range range = body[statement].expression;
  range.last = std::min(range.last, tokens.find_outside_brackets(range, Tok::semicolon));
  if (body[statement].kind == Stmt::loop)
    range.last = std::min(range.last, tokens.find_outside_brackets(range, Tok::colon));
  const Token& second = tokens[range.first + 1];
  const bool starts_with_type =
      tokens[range.first].is(Tok::name) &&
      (second.is(Tok::name) || second.is(Tok::star) || second.is(Tok::scope));
  if (!starts_with_type || !tokens.contains(range, name)) return std::nullopt;
  const std::vector<Range> parts = tokens.split_at_commas(range);
  const Declarator first = read_declarator(tokens, parts.front());
  for (const Range part : parts) {
    Local local{first.type, statement, false, tokens[range.first].is("static")};
    Index at = part.first;
    if (part.first == range.first) {
      if (first.name != name) continue;
      at = tokens.find(part, name);
    } else {
      while (tokens[at].is(Tok::star)) ++at;
      if (!tokens[at].is(name)) continue;
      local.type.indirections =
          static_cast<int>(at - part.first) + (tokens[at + 1].is(Tok::open_bracket) ? 1 : 0);
    }
    local.is_array = tokens[at + 1].is(Tok::open_bracket);
    if (tokens[at + 1].is(Tok::assign)) local.initialiser = {at + 2, part.last};
    return local;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Local> find_local(const Variant& variant, Index statement, std::string_view name) {
  for (Index at = statement; at-- > 1;) {
    const bool in_scope = variant[at].kind == Stmt::loop
                              ? is_inside(variant, statement, at)
                              : variant[at].kind == Stmt::expression &&
                                    is_inside(variant, statement, variant[at].parent);
    if (!in_scope) continue;
    if (const auto local = declared_in(variant, at, name)) return local;
  }
  for (const Declarator& parameter :
       parameters_of(variant.tokens, variant.head, variant.open_brace, variant.old_style)) {
    if (parameter.name == name) return Local{parameter.type};
  }
  return std::nullopt;
}

Range sole_value(const Variant& variant, Index statement, Range name) {
  const Tokens& tokens = variant.tokens;
  const std::string_view word = tokens[name.first].text();
  const auto local = name.size() == 1 ? find_local(variant, statement, word) : std::nullopt;
  if (!local || local->initialiser.empty()) return {};
  const Index end = variant[variant[local->statement].parent].tokens.last;
  for (Index use = tokens.find({local->initialiser.last, end}, word); use != no_index;
       use = tokens.find({use + 1, end}, word)) {
    if (changes_operand(tokens[use + 1].text()) ||
        is_one_of(tokens[use - 1].text(), {"&", "++", "--"}))
      return {};
  }
  return local->initialiser;
}

bool may_declare_object(const Body& body, Index statement) {
  const Tokens& tokens = body.tokens;
  const Range range = body[statement].expression;
  Index at = range.first;
  while (tokens[at].is("const")) ++at;
  if (body[statement].kind != Stmt::expression || !tokens[at].is(Tok::name)) return false;
  const std::string_view first = tokens[at].text();
  if (first == "auto" || (looks_like_macro(first) && tokens.is_call(at))) return true;
  if (is_builtin_type(first) || ends_with(first, "_t") || starts_with(first, "MPI_") ||
      first == "delete")
    return false;
  while (tokens[at + 1].is(Tok::scope)) at += 2;
  at = tokens[at + 1].is(Tok::less) ? after_angles(tokens, at + 1, range.last) : at + 1;
  return at < range.last && tokens[at].is(Tok::name);
}

Range without_casts(const Tokens& tokens, Range range) {
  while (range.size() > 1) {
    if (ends_with(tokens[range.first].text(), "_cast")) {
      const Index open = after_angles(tokens, range.first + 1, range.last);
      if (tokens.after(open) != range.last) break;
      range = tokens.inside(open);
      continue;
    }
    const Index after = tokens.after(range.first);
    const bool is_cast = tokens[after].is(Tok::name) || tokens[after].is(Tok::open_paren) ||
                         tokens[after].is(Tok::number);
    if (!tokens[range.first].is(Tok::open_paren) || (after != range.last && !is_cast)) break;
    range = after == range.last ? tokens.inside(range.first) : Range{after, range.last};
  }
  return range;
}

}  // namespace dft::annotate
