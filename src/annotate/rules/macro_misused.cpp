#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

bool is_known_span_macro(std::string_view name) {
  const auto mark = mark_named(name);
  return mark->kind != MarkKind::other || (!contains(name, "_FUNCTION") && !contains(name, "_REGION")) ||
         ends_with(name, "_RELATE") || ends_with(name, "_USES") || ends_with(name, "_GENERATES");
}

void check_macro_misused(BodyCheck& check) {
  const Variant& body = check.body;
  for (const Mark& mark : body.marks) {
    const Index at = mark.statement;
    const std::string_view name = body.tokens[body[at].tokens.first].text();
    if (!mark_named(name)) continue;
    if (!is_known_span_macro(name) || is_one_of(name, {"DFTRACER_C_FUNCTION", "DFTRACER_C_REGION",
                                                       "DFTRACER_CPP_FUNCTION_START", "DFTRACER_CPP_FUNCTION_END"})) {
      check.error(at, fmt::format("DFTracer has no macro {}", name),
                  "C has DFTRACER_C_FUNCTION_START, _END, _UPDATE_INT and _UPDATE_STR; C++ has DFTRACER_CPP_FUNCTION "
                  "and _UPDATE");
    } else if (starts_with(name, "DFTRACER_CPP_") && !check.outer.file.is_cpp && !check.outer.file.is_header) {
      // A C file may be meant for a C++ compiler under some condition.
      if (check.outer.file.views->arm_at(body.begin_of(at)) != no_index) continue;
      check.error(at, fmt::format("{} exists only in C++", name), "use the DFTRACER_C_ macros");
    } else if (body.is_unbraced(at) && body[at].next != no_index && (mark.updates() || mark.kind == MarkKind::init) &&
               body.tokens[body[at].tokens.last - 1].is(Tok::semicolon)) {
      check.error(at, "this macro brings its own semicolon, so the 'else' has no 'if'", "put braces around it");
    }
  }
}

}  // namespace

extern const Rule macro_misused{"macro-misused", "A macro exists, in this language, and fits its statement",
                                check_macro_misused};

}  // namespace dft::annotate::rules
