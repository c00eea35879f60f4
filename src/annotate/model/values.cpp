#include "annotate/model/values.h"

#include "annotate/model/spans.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

std::optional<TypeName> type_of_member(const SourceFile& file, std::string_view name) {
  if (name == "st_size") return TypeName{"long"};
  std::optional<TypeName> found;
  for (const SourceFile* seen : include_closure(file)) {
    for (const Declarator& member : seen->members) {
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
  const Index name = tokens.partner(call.last - 1) - 1;
  const std::string_view word = tokens[name].text();
  if (name == call.first && starts_with_any(word, {"lseek", "ftell"})) return TypeName{"off_t"};
  if (name <= call.first || !is_access_path(tokens, {call.first, name + 1})) return std::nullopt;
  if (is_one_of(word, {"tellg", "tellp"})) return TypeName{"off_t"};
  return is_one_of(word, {"size", "length"}) ? std::optional(TypeName{"size_t"}) : std::nullopt;
}

// `holds(condition, is_true)` is asked of each condition whose outcome is known at the statement.
template <typename Holds>
bool any_known_condition(const Body& body, Index statement, Range path, Holds holds) {
  for (Index at = statement; body[at].parent != no_index; at = body[at].parent) {
    const Statement& parent = body[body[at].parent];
    if ((parent.kind == Stmt::branch || parent.kind == Stmt::loop) &&
        holds(parent.expression, at == parent.child))
      return true;
    for (Index earlier = parent.child; parent.kind == Stmt::block && earlier != at;
         earlier = body[earlier].next) {
      const Range tokens = body[earlier].tokens;
      if (body[earlier].kind == Stmt::expression &&
          contains(to_lower(body.tokens[tokens.first].text()), "assert")) {
        if (holds(body[earlier].expression, true)) return true;
      }
      if (body[earlier].kind != Stmt::branch) continue;
      Index last = body[earlier].child;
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

bool is_access_path(const Tokens& tokens, Range range) {
  for (Index at = range.first; at < range.last; ++at) {
    if ((at - range.first) % 2 == 0 ? !tokens[at].is(Tok::name) : !tokens[at].selects_member())
      return false;
  }
  return range.size() % 2 == 1;
}

Index find_path(const Tokens& tokens, Range range, Range path) {
  for (Index at = range.first; at + path.size() <= range.last; ++at) {
    Index same = 0;
    while (same < path.size() && tokens[at + same].is(tokens[path.first + same].text())) ++same;
    if (same == path.size() && !tokens[at - 1].selects_member()) return at;
  }
  return no_index;
}

std::optional<TypeName> type_of(const SourceFile& file, const Variant& body, Index statement,
                                Range value) {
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
      (type->indirections-- == 0 || (file.is_cpp && type->indirections > 0)))
    return std::nullopt;
  return type;
}

bool is_bounded(const Body& body, Index statement, Range path) {
  const Tokens& tokens = body.tokens;
  return any_known_condition(body, statement, path, [&](Range condition, bool is_true) {
    for (Index at = find_path(tokens, condition, path); at != no_index;
         at = find_path(tokens, {at + 1, condition.last}, path)) {
      Index after = at + path.size();
      while (after < condition.last && tokens[after].is(Tok::close_paren)) ++after;
      const Index before =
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
