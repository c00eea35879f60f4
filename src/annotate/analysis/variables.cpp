#include "annotate/analysis/variables.h"

#include <utility>

#include "annotate/analysis/spans.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

std::optional<Local> declared_in(const Body& body, StatementIndex statement,
                                 std::string_view name) {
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
    TokenIndex at = part.first;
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

std::optional<TypeName> type_of_member(const SourceFile& file, std::string_view name) {
  if (name == "st_size") return TypeName{"long"};
  std::optional<TypeName> found;
  for (const SourceFile* seen : include_closure(file)) {
    for (const Declarator& member : seen->parsed->members) {
      if (member.name != name) continue;
      if (found &&
          (found->base != member.type.base || found->indirections != member.type.indirections))
        return std::nullopt;
      const bool is_array = member.type.is_array && (!found || found->is_array);
      found = member.type;
      found->is_array = is_array;
    }
  }
  return found;
}

std::optional<TypeName> type_of_call(const Tokens& tokens, Range call) {
  const TokenIndex name = tokens.partner(call.last - 1) - 1;
  const std::string_view word = tokens[name].text();
  if (name == call.first && starts_with_any(word, {"lseek", "ftell"})) return TypeName{"off_t"};
  if (name <= call.first || !is_access_path(tokens, {call.first, name + 1})) return std::nullopt;
  if (is_one_of(word, {"tellg", "tellp"})) return TypeName{"off_t"};
  return is_one_of(word, {"size", "length"}) ? std::optional(TypeName{"size_t"}) : std::nullopt;
}

// `holds(condition, is_true)` is asked of each condition whose outcome is known at the statement.
template <typename Holds>
bool any_known_condition(const Body& body, StatementIndex statement, Range path, Holds holds) {
  for (StatementIndex at = statement; body[at].parent != no_index; at = body[at].parent) {
    const Statement& parent = body[body[at].parent];
    if ((parent.kind == Stmt::branch || parent.kind == Stmt::loop) &&
        holds(parent.expression, at == parent.child))
      return true;
    for (StatementIndex earlier = parent.child; parent.kind == Stmt::block && earlier != at;
         earlier = body[earlier].next) {
      const Range tokens = body[earlier].tokens;
      if (body[earlier].kind == Stmt::expression &&
          contains(to_lower(body.tokens[tokens.first].text()), "assert")) {
        if (holds(body[earlier].expression, true)) return true;
      }
      if (body[earlier].kind != Stmt::branch) continue;
      StatementIndex last = body[earlier].child;
      while (last + 1 < body.size() && is_inside(body, last + 1, body[earlier].child)) ++last;
      const bool corrects =
          find_path(body.tokens, body[last].tokens, path) == body[last].tokens.first;
      const bool leaves = body[last].is_jump() || body[last].effect.never_continues;
      if ((leaves || corrects) && holds(body[earlier].expression, false)) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Local> find_local(const Variant& variant, StatementIndex statement,
                                std::string_view name) {
  for (StatementIndex at = statement; at-- > 1;) {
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

Range sole_value(const Variant& variant, StatementIndex statement, Range name) {
  const Tokens& tokens = variant.tokens;
  const std::string_view word = tokens[name.first].text();
  const auto local = name.size() == 1 ? find_local(variant, statement, word) : std::nullopt;
  if (!local || local->initialiser.empty()) return {};
  const TokenIndex end = variant[variant[local->statement].parent].tokens.last;
  for (TokenIndex use = tokens.find({local->initialiser.last, end}, word); use != no_index;
       use = tokens.find({use + 1, end}, word)) {
    if (changes_operand(tokens[use + 1].text()) ||
        is_one_of(tokens[use - 1].text(), {"&", "++", "--"}))
      return {};
  }
  return local->initialiser;
}

bool may_declare_object(const Body& body, StatementIndex statement) {
  const Tokens& tokens = body.tokens;
  const Range range = body[statement].expression;
  TokenIndex at = range.first;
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
      const TokenIndex open = after_angles(tokens, range.first + 1, range.last);
      if (tokens.after(open) != range.last) break;
      range = tokens.inside(open);
      continue;
    }
    const TokenIndex after = tokens.after(range.first);
    const bool is_cast = tokens[after].is(Tok::name) || tokens[after].is(Tok::open_paren) ||
                         tokens[after].is(Tok::number);
    if (!tokens[range.first].is(Tok::open_paren) || (after != range.last && !is_cast)) break;
    range = after == range.last ? tokens.inside(range.first) : Range{after, range.last};
  }
  return range;
}

bool is_access_path(const Tokens& tokens, Range range) {
  for (TokenIndex at = range.first; at < range.last; ++at) {
    if ((at - range.first) % 2 == 0 ? !tokens[at].is(Tok::name) : !tokens[at].selects_member())
      return false;
  }
  return range.size() % 2 == 1;
}

TokenIndex find_path(const Tokens& tokens, Range range, Range path) {
  for (TokenIndex at = range.first; at + path.size() <= range.last; ++at) {
    TokenIndex same = 0;
    while (same < path.size() && tokens[at + same].is(tokens[path.first + same].text())) ++same;
    if (same == path.size() && !tokens[at - 1].selects_member()) return at;
  }
  return no_index;
}

std::optional<TypeName> type_of(const SourceFile& file, const Variant& body,
                                StatementIndex statement, Range value) {
  const Token& last = body.tokens[value.last - 1];
  if (last.is(Tok::close_paren)) return type_of_call(body.tokens, value);
  const bool dereferences = body.tokens[value.first].is(Tok::star) || last.is(Tok::close_bracket);
  if (last.is(Tok::close_bracket)) {
    value.last = body.tokens.partner(value.last - 1);
  } else if (dereferences) {
    ++value.first;
  }
  if (!is_access_path(body.tokens, value)) return std::nullopt;
  const std::string_view name = body.tokens[value.last - 1].text();
  const auto local = value.size() == 1 ? find_local(body, statement, name) : std::nullopt;
  std::optional<TypeName> type = local              ? local->type
                                 : value.size() > 1 ? type_of_member(file, name)
                                                    : std::nullopt;
  if (type && std::exchange(type->is_reference, false)) --type->indirections;
  // The angles of a template count as indirections.
  if (type && dereferences &&
      (type->indirections-- == 0 || (file.is_cpp() && type->indirections > 0)))
    return std::nullopt;
  return type;
}

bool is_bounded(const Body& body, StatementIndex statement, Range path) {
  const Tokens& tokens = body.tokens;
  return any_known_condition(body, statement, path, [&](Range condition, bool is_true) {
    for (TokenIndex at = find_path(tokens, condition, path); at != no_index;
         at = find_path(tokens, {at + 1, condition.last}, path)) {
      TokenIndex after = at + path.size();
      while (after < condition.last && tokens[after].is(Tok::close_paren)) ++after;
      const TokenIndex before =
          tokens[at - 1].is(Tok::close_paren) ? tokens.partner(at - 1) - 1 : at - 1;
      const std::string_view below = is_true ? "<" : ">";
      const std::string_view above = is_true ? ">" : "<";
      if (is_one_of(tokens[after + 1].text(), {"0", "-"})) continue;
      if (starts_with(tokens[after].text(), below) || tokens[after].is(is_true ? "==" : "!="))
        return true;
      if (starts_with(tokens[before].text(), above) && !tokens[before - 1].is("0")) return true;
    }
    return false;
  });
}

}  // namespace dft::annotate
