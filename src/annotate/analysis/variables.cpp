#include "annotate/analysis/variables.h"

#include <algorithm>
#include <vector>

#include "annotate/analysis/call_patterns.h"
#include "annotate/analysis/statement_queries.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// The part of a statement that can be a declaration: `int i = 0` in `for (int i = 0; ...)`, and
// `auto& cell` in `for (auto& cell : cells)`.
Range declaring_part(const Body& body, StatementIndex statement) {
  Range range = body[statement].expression;
  range.last = std::min(range.last, body.tokens.find_outside_brackets(range, Tok::semicolon));
  if (body[statement].kind == Stmt::loop) {
    range.last = std::min(range.last, body.tokens.find_outside_brackets(range, Tok::colon));
  }
  return range;
}

// `Type name`, `Type *` or `scope::`
bool starts_with_type(const Tokens& tokens, Range range) {
  const Token& second = tokens[range.first + 1];
  return tokens[range.first].is(Tok::name) &&
         (second.is(Tok::name) || second.is(Tok::star) || second.is(Tok::scope));
}

// name[8]
bool declares_array(const Tokens& tokens, TokenIndex name) {
  return tokens[name + 1].is(Tok::open_bracket);
}

// The `value` of `name = value`; empty if the declarator has none.
Range initialiser_of(const Tokens& tokens, TokenIndex name, Range declarator) {
  const TokenIndex sign = name + 1;
  return tokens[sign].is(Tok::assign) ? Range{sign + 1, declarator.last} : Range{};
}

// `Type name = value;` or `Type other, *name = value;`
std::optional<Local> declared_in(const Body& body, StatementIndex statement,
                                 std::string_view name) {
  const Tokens& tokens = body.tokens;
  const Range range = declaring_part(body, statement);
  if (!starts_with_type(tokens, range) || !tokens.contains(range, name)) return std::nullopt;
  const std::vector<Range> declarators = tokens.split_at_commas(range);
  const Declarator first = read_declarator(tokens, declarators.front());
  for (const Range declarator : declarators) {
    Local local{first.type, statement};
    TokenIndex at = declarator.first;
    if (declarator.first == range.first) {
      if (first.name != name) continue;
      at = tokens.find(declarator, name);
    } else {
      while (tokens[at].is(Tok::star)) ++at;
      if (!tokens[at].is(name)) continue;
      const auto stars = static_cast<int>(at - declarator.first);
      local.type.indirections = stars + (declares_array(tokens, at) ? 1 : 0);
    }
    local.is_array = declares_array(tokens, at);
    local.is_static = tokens[range.first].is("static");
    local.initialiser = initialiser_of(tokens, at, declarator);
    return local;
  }
  return std::nullopt;
}

// Whether what `earlier` declares, if anything, is visible at `statement`.
bool is_in_scope_of(const Body& body, StatementIndex statement, StatementIndex earlier) {
  if (body[earlier].kind == Stmt::loop) return is_inside(body, statement, earlier);
  return body[earlier].kind == Stmt::expression && is_inside(body, statement, body[earlier].parent);
}

// `name = x`, `name += x`, `name++`, `--name` or `&name`
bool may_change(const Tokens& tokens, TokenIndex name) {
  return changes_operand(tokens[name + 1].text()) ||
         is_one_of(tokens[name - 1].text(), {"&", "++", "--"});
}

// `scope::Type<T> name`, from the token `type` on
bool is_type_and_name(const Tokens& tokens, TokenIndex type, TokenIndex limit) {
  while (tokens[type + 1].is(Tok::scope)) type += 2;
  const TokenIndex name = after_template_arguments(tokens, type, limit);
  return name < limit && tokens[name].is(Tok::name);
}

// The `x` of `static_cast<int>(x)`, `(int)x` or `(x)`; nothing if the range is none of these.
std::optional<Range> without_outer_cast(const Tokens& tokens, Range range) {
  if (ends_with(tokens[range.first].text(), "_cast")) {
    const TokenIndex open = after_angles(tokens, range.first + 1, range.last);
    if (tokens.after(open) != range.last) return std::nullopt;
    return tokens.inside(open);
  }
  if (!tokens[range.first].is(Tok::open_paren)) return std::nullopt;
  const TokenIndex operand = tokens.after(range.first);
  if (operand == range.last) return tokens.inside(range.first);
  const Token& first = tokens[operand];
  if (!first.is(Tok::name) && !first.is(Tok::open_paren) && !first.is(Tok::number)) {
    return std::nullopt;
  }
  return Range{operand, range.last};
}

// Where the tokens of `path` occur again in `range`, as a whole; no_index if they do not.
TokenIndex find_path(const Tokens& tokens, Range range, Range path) {
  for (TokenIndex at = range.first; at + path.size() <= range.last; ++at) {
    TokenIndex same = 0;
    while (same < path.size() && tokens[at + same].is(tokens[path.first + same].text())) ++same;
    if (same == path.size() && !is_member(tokens, at)) return at;
  }
  return no_index;
}

std::optional<TypeName> type_of_member(const SourceFile& file, std::string_view name) {
  if (name == "st_size") return TypeName{"long"};
  std::optional<TypeName> found;
  for (const SourceFile* seen : include_closure(file)) {
    for (const Declarator& member : seen->parsed->members) {
      if (member.name != name) continue;
      if (found &&
          (found->base != member.type.base || found->indirections != member.type.indirections)) {
        return std::nullopt;
      }
      const bool is_array = member.type.is_array && (!found || found->is_array);
      found = member.type;
      found->is_array = is_array;
    }
  }
  return found;
}

// lseek(...), ftell(...), stream.tellg() or text.size()
std::optional<TypeName> type_of_call(const Tokens& tokens, Range call) {
  const TokenIndex name = tokens.partner(call.last - 1) - 1;
  const std::string_view word = tokens[name].text();
  if (name == call.first && starts_with_any(word, {"lseek", "ftell"})) return TypeName{"off_t"};
  if (name <= call.first || !is_access_path(tokens, {call.first, name + 1})) return std::nullopt;
  if (is_one_of(word, {"tellg", "tellp"})) return TypeName{"off_t"};
  return is_one_of(word, {"size", "length"}) ? std::optional(TypeName{"size_t"}) : std::nullopt;
}

// name or object->name. A reference has the type of what it refers to.
std::optional<TypeName> type_of_path(const SourceFile& file, const Variant& body,
                                     StatementIndex statement, Range path) {
  if (!is_access_path(body.tokens, path)) return std::nullopt;
  const std::string_view name = body.tokens[path.last - 1].text();
  std::optional<TypeName> type;
  if (path.size() > 1) {
    type = type_of_member(file, name);
  } else if (const auto local = find_local(body, statement, name)) {
    type = local->type;
  }
  if (type && type->is_reference) {
    type->is_reference = false;
    --type->indirections;
  }
  return type;
}

std::optional<TypeName> pointee_of(std::optional<TypeName> type, const SourceFile& file) {
  if (!type || type->indirections == 0) return std::nullopt;
  --type->indirections;
  // The angles of a template count as indirections, so in C++ what remains is uncertain.
  if (file.is_cpp() && type->indirections > 0) return std::nullopt;
  return type;
}

// A comparison with zero or less bounds nothing.
enum class Comparison { bounds, with_zero, other };

// `x < limit` or `(x) == limit`, where `after` follows x, or the opposite if `is_true` is unset.
Comparison comparison_after(const Tokens& tokens, TokenIndex after, Range condition, bool is_true) {
  TokenIndex sign = after;
  while (sign < condition.last && tokens[sign].is(Tok::close_paren)) ++sign;
  if (is_one_of(tokens[sign + 1].text(), {"0", "-"})) return Comparison::with_zero;
  const bool bounds = starts_with(tokens[sign].text(), is_true ? "<" : ">") ||
                      tokens[sign].is(is_true ? "==" : "!=");
  return bounds ? Comparison::bounds : Comparison::other;
}

// `limit > x` or `limit > (long)x`, or the opposite comparison if `is_true` is unset.
bool is_bounded_from_left(const Tokens& tokens, TokenIndex path, bool is_true) {
  const bool has_cast = tokens[path - 1].is(Tok::close_paren);
  const TokenIndex sign = (has_cast ? tokens.partner(path - 1) : path) - 1;
  return starts_with(tokens[sign].text(), is_true ? ">" : "<") && !tokens[sign - 1].is("0");
}

// Whether the path has an upper bound where the condition is known to be true, or to be false.
bool condition_bounds(const Tokens& tokens, Range condition, bool is_true, Range path) {
  for (TokenIndex at = find_path(tokens, condition, path); at != no_index;
       at = find_path(tokens, {at + 1, condition.last}, path)) {
    const Comparison right = comparison_after(tokens, at + path.size(), condition, is_true);
    if (right == Comparison::with_zero) continue;
    if (right == Comparison::bounds || is_bounded_from_left(tokens, at, is_true)) return true;
  }
  return false;
}

// `assert(x < limit);`, `if (x > limit) return;` or `if (x > limit) x = limit;`
bool bounds_later_statements(const Body& body, StatementIndex statement, Range path) {
  const Statement& test = body[statement];
  if (test.kind == Stmt::expression) {
    return contains(to_lower(first_word_of(body, statement)), "assert") &&
           condition_bounds(body.tokens, test.expression, /*is_true=*/true, path);
  }
  if (test.kind != Stmt::branch) return false;
  StatementIndex last = test.child;
  while (last + 1 < body.size() && is_inside(body, last + 1, test.child)) ++last;
  const bool corrects = find_path(body.tokens, body[last].tokens, path) == body[last].tokens.first;
  return (corrects || is_dead_end(body[last])) &&
         condition_bounds(body.tokens, test.expression, /*is_true=*/false, path);
}

}  // namespace

std::optional<Local> find_local(const Variant& variant, StatementIndex statement,
                                std::string_view name) {
  for (StatementIndex later = statement; later > 1; --later) {
    const StatementIndex at = later - 1;
    if (!is_in_scope_of(variant, statement, at)) continue;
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
    if (may_change(tokens, use)) return {};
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
  const bool is_plain_data =
      is_builtin_type(first) || ends_with(first, "_t") || starts_with(first, "MPI_");
  return !is_plain_data && first != "delete" && is_type_and_name(tokens, at, range.last);
}

Range without_casts(const Tokens& tokens, Range range) {
  while (range.size() > 1) {
    const std::optional<Range> operand = without_outer_cast(tokens, range);
    if (!operand) break;
    range = *operand;
  }
  return range;
}

bool is_access_path(const Tokens& tokens, Range range) {
  bool expects_name = true;
  for (TokenIndex at = range.first; at < range.last; ++at) {
    const bool fits = expects_name ? tokens[at].is(Tok::name) : tokens[at].selects_member();
    if (!fits) return false;
    expects_name = !expects_name;
  }
  return !expects_name;
}

std::optional<TypeName> type_of(const SourceFile& file, const Variant& body,
                                StatementIndex statement, Range value) {
  const Tokens& tokens = body.tokens;
  const TokenIndex last = value.last - 1;
  if (tokens[last].is(Tok::close_paren)) return type_of_call(tokens, value);
  if (tokens[last].is(Tok::close_bracket)) {
    const Range array{value.first, tokens.partner(last)};
    return pointee_of(type_of_path(file, body, statement, array), file);
  }
  if (tokens[value.first].is(Tok::star)) {
    const Range pointer{value.first + 1, value.last};
    return pointee_of(type_of_path(file, body, statement, pointer), file);
  }
  return type_of_path(file, body, statement, value);
}

bool is_bounded(const Body& body, StatementIndex statement, Range path) {
  for (StatementIndex at = statement; body[at].parent != no_index; at = body[at].parent) {
    const Statement& parent = body[body[at].parent];
    if (parent.kind == Stmt::branch || parent.kind == Stmt::loop) {
      // The second child of an `if` is its `else`.
      const bool is_true = at == parent.child;
      if (condition_bounds(body.tokens, parent.expression, is_true, path)) return true;
    } else if (parent.kind == Stmt::block) {
      for (StatementIndex earlier = parent.child; earlier != at; earlier = body[earlier].next) {
        if (bounds_later_statements(body, earlier, path)) return true;
      }
    }
  }
  return false;
}

}  // namespace dft::annotate
