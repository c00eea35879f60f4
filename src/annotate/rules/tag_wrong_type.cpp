#include "annotate/model/values.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_tag_wrong_type(BodyCheck& check) {
  const Tokens& tokens = check.body.tokens;
  check.for_each_tag([&](const Span&, const Mark& mark, Range) {
    const auto type = type_of(check.outer.file, check.body, mark.statement, mark.value);
    if (!type) return;
    const auto report = [&](std::string_view what, const char* help) {
      check.error(mark.statement, fmt::format("'{}' is {}", tokens.spell(mark.value), what), help);
    };
    if (mark.kind == MarkKind::update_string && check.project.symbols().width_of(*type) != Width::not_integer) {
      report("an integer, but is read as a string", "use UPDATE_INT");
    } else if (mark.kind == MarkKind::update_int && type->indirections > 0) {
      report("a pointer, but is recorded as an integer", "use UPDATE_STR for text");
    } else if (check.outer.file.is_cpp && type->is_standard && type->base == "string" && type->indirections == 0) {
      report("a std::string, which DFTracer does not take",
             "tag its c_str(), if it stays unchanged until the span ends");
    }
  });
}

}  // namespace

extern const Rule tag_wrong_type{"tag-wrong-type", "A tag's value is an integer or a C string, as its macro expects",
                                 check_tag_wrong_type};

}  // namespace dft::annotate::rules
