// A 64-bit value that is cast to int is wrong from 2 GiB up, and a double loses its fraction.
//
//   off_t offset = ...;
//   UPDATE_INT("offset", (int)offset);
#include "annotate/analysis/call_patterns.h"
#include "annotate/analysis/variables.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// The terms of a sum or a product. Any other operator may make a value small again.
std::vector<Range> terms_of(const Tokens& tokens, Range value) {
  std::vector<Range> terms{value};
  for (TokenIndex at = value.first + 1; at < value.last; at = tokens.after(at)) {
    if (tokens[at].is("+") || tokens[at].is(Tok::star)) {
      terms.back().last = at;
      terms.push_back({at + 1, value.last});
    } else if (!tokens[at].is(Tok::name) && !tokens[at].is(Tok::number) &&
               !tokens[at].selects_member() && !tokens[at].opens()) {
      return {};
    }
  }
  return terms;
}

// The `size` of `object.size()`; empty if the term is no such call.
std::string_view method_called_by(const Tokens& tokens, Range term) {
  const TokenIndex close = term.last - 1;
  const TokenIndex name = close - 2;
  if (!tokens[close].is(Tok::close_paren) || !is_member(tokens, name)) return {};
  return tokens[name].text();
}

// `4096` or `x % 4096`, with a number of so few digits that it fits an int
bool is_small_value(const Tokens& tokens, Range value) {
  constexpr std::size_t most_digits = 9;
  if (value.empty()) return false;
  const Token& last = tokens[value.last - 1];
  if (!last.is(Tok::number) || last.text().size() > most_digits) return false;
  return value.size() == 1 || (value.size() == 3 && tokens[value.first + 1].is("%"));
}

// Whether the term is a local that only ever holds a small value, or a size() of the project's own,
// whose type is not known.
bool may_well_fit(const BodyCheck& check, StatementIndex statement, Range term) {
  const Tokens& tokens = check.body.tokens;
  const std::string_view name = method_called_by(tokens, term);
  if (name.empty()) return is_small_value(tokens, sole_value(check.body, statement, term));
  const Symbol* method = check.project.symbols().find(name);
  return method != nullptr && (method->is_declared || !method->functions.empty());
}

// `(int)size` or `static_cast<int>(size)`, where `value` is what remains without casts.
bool is_cast_to_int(const Tokens& tokens, const AnnotationCall& annotation, Range value) {
  const Range cast{annotation.value.first, value.first};
  return (tokens.contains(cast, "int") || tokens.contains(cast, "int32_t")) &&
         !tokens.contains(cast, "long");
}

// `term` is part of `value`, and is cast to int.
void check_cast_term(const BodyCheck& check, StatementIndex statement, Range value, Range term,
                     const TypeName& type) {
  if (check.project.symbols().width_of(type) != Width::wider_than_int) return;
  if (may_well_fit(check, statement, term)) return;
  if (is_bounded(check.body, statement, term) || is_bounded(check.body, statement, value)) return;
  // Sizes seldom reach 2 GiB, but offsets do in any large file.
  const std::string text = check.body.tokens.spell(term);
  const bool is_offset =
      name_has_word(text, {"offset", "off"}) || name_has_word(type.base, {"offset", "off"});
  check.report_as(
      is_offset ? Severity::error : Severity::warning, statement,
      fmt::format("'{}' has 64 bits, and the cast makes the tag wrong from 2 GiB up", text),
      "remove the cast");
}

void check_tag_truncated(BodyCheck& check) {
  const Tokens& tokens = check.body.tokens;
  check.for_each_tag([&](const AnnotatedSpan&, const AnnotationCall& annotation, Range value) {
    if (annotation.kind == AnnotationKind::update_string || tokens[value.first].is(Tok::string)) {
      return;
    }
    const StatementIndex at = annotation.statement;
    const bool is_cast = value.size() != annotation.value.size();
    for (const Range term : terms_of(tokens, value)) {
      const auto type = type_of(check.outer.file, check.body, at, term);
      if (!type) continue;
      const bool has_fraction =
          type->indirections == 0 && is_one_of(type->base, {"double", "float"});
      if (has_fraction && !is_cast) {
        check.report(
            at,
            fmt::format("'{}' loses its fraction, since a tag is an integer", tokens.spell(term)),
            "scale it, as in (int)(seconds * 1000)");
      }
      if (is_cast_to_int(tokens, annotation, value)) check_cast_term(check, at, value, term, *type);
    }
  });
}

}  // namespace

extern const Rule tag_truncated{DiagnosticId::tag_truncated,
                                "A tagged number is not cut down to an int", check_tag_truncated};

}  // namespace dft::annotate::rules
