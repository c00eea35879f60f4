#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

std::string_view fault_of_literal(const Tokens& tokens, Range range) {
  constexpr std::size_t longest = 16384;
  std::size_t size = 0;
  for (Index at = range.first; at < range.last; ++at) {
    const std::string_view text = tokens[at].text();
    if (!tokens[at].is(Tok::string) || text.front() != '"') continue;
    size += text.size();
    for (auto escape = text.find('\\'); escape < text.size() - 1; escape = text.find('\\', escape + 2)) {
      if (contains("\"\\abfnrtv", text.substr(escape + 1, 1)))
        return "has a quote, backslash or control character, which breaks the line";
    }
  }
  return size > longest ? "is too long for a line of the trace" : "";
}

void check_tag_bad_string(BodyCheck& check) {
  const Tokens& tokens = check.body.tokens;
  check.for_each_tag([&](const Span&, const Mark& mark, Range value) {
    const std::string_view word = value.size() == 1 ? tokens[value.first].text() : "";
    if (mark.kind != MarkKind::update_int &&
        (word == "NULL" || word == "nullptr" || (word == "0" && mark.kind == MarkKind::update_string))) {
      return check.error(mark.statement, "the value is NULL, which aborts the program", "remove the tag");
    }
    for (const Range range : {mark.key, value}) {
      const std::string_view fault = tokens[range.first].is(Tok::string) ? fault_of_literal(tokens, range) : "";
      if (!fault.empty()) check.error(mark.statement, fmt::format("this text {}", fault), "use short, plain text");
    }
  });
}

}  // namespace

extern const Rule tag_bad_string{"tag-bad-string", "A tagged literal is not NULL, and needs no escaping",
                                 check_tag_bad_string};

}  // namespace dft::annotate::rules
