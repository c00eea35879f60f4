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

// A local that only ever holds a short literal or a remainder by one, or a size() of the project's
// own.
bool may_well_fit(const BodyCheck& check, StatementIndex statement, Range term) {
  const Tokens& tokens = check.body.tokens;
  if (tokens[term.last - 1].is(Tok::close_paren) && tokens[term.last - 4].selects_member()) {
    const Symbol* method = check.project.symbols().find(tokens[term.last - 3].text());
    return method != nullptr && (method->is_declared || !method->functions.empty());
  }
  const Range value = sole_value(check.body, statement, term);
  const Token& last = tokens[value.last - 1];
  return !value.empty() && last.is(Tok::number) && last.text().size() < 10 &&
         (value.size() == 1 || (value.size() == 3 && tokens[value.last - 2].is("%")));
}

// `(int)size` or `static_cast<int>(size)`, where `value` is what remains without casts.
bool is_cast_to_int(const Tokens& tokens, const AnnotationCall& annotation, Range value) {
  const Range cast{annotation.value.first, value.first};
  return (tokens.contains(cast, "int") || tokens.contains(cast, "int32_t")) &&
         !tokens.contains(cast, "long");
}

void check_tag_truncated(BodyCheck& check) {
  const Tokens& tokens = check.body.tokens;
  check.for_each_tag([&](const AnnotatedSpan&, const AnnotationCall& annotation, Range value) {
    if (annotation.kind == AnnotationKind::update_string || tokens[value.first].is(Tok::string))
      return;
    for (const Range term : terms_of(tokens, value)) {
      const auto type = type_of(check.outer.file, check.body, annotation.statement, term);
      const bool is_cast = value.size() != annotation.value.size();
      if (type && type->indirections == 0 && is_one_of(type->base, {"double", "float"}) &&
          !is_cast) {
        check.report(
            annotation.statement,
            fmt::format("'{}' loses its fraction, since a tag is an integer", tokens.spell(term)),
            "scale it, as in (int)(seconds * 1000)");
      }
      if (!is_cast_to_int(tokens, annotation, value)) continue;
      if (!type || check.project.symbols().width_of(*type) != Width::wider_than_int) continue;
      if (may_well_fit(check, annotation.statement, term)) continue;
      if (is_bounded(check.body, annotation.statement, term) ||
          is_bounded(check.body, annotation.statement, value))
        continue;
      // Sizes seldom reach 2 GiB, but offsets do in any large file.
      const std::string text = tokens.spell(term);
      const bool is_offset =
          name_has_word(text, {"offset", "off"}) || name_has_word(type->base, {"offset", "off"});
      check.report_as(
          is_offset ? Severity::error : Severity::warning, annotation.statement,
          fmt::format("'{}' has 64 bits, and the cast makes the tag wrong from 2 GiB up", text),
          "remove the cast");
    }
  });
}

}  // namespace

extern const Rule tag_truncated{DiagnosticId::tag_truncated,
                                "A tagged number is not cut down to an int", check_tag_truncated};

}  // namespace dft::annotate::rules
