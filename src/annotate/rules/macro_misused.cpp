#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

bool is_known_span_macro(std::string_view name) {
  const auto annotation = annotation_macro_named(name);
  return annotation->kind != AnnotationKind::other ||
         (!contains(name, "_FUNCTION") && !contains(name, "_REGION")) ||
         ends_with(name, "_RELATE") || ends_with(name, "_USES") || ends_with(name, "_GENERATES");
}

std::optional<std::size_t> argument_count(const AnnotationCall& annotation) {
  if (annotation.kind == AnnotationKind::init || ends_with(annotation.macro, "_METADATA")) return 3;
  if (annotation.kind == AnnotationKind::other) return std::nullopt;
  return (annotation.region.empty() ? 0 : 1) + (annotation.updates() ? 2 : 0) +
         (ends_with(annotation.macro, "_TYPE") ? 1 : 0);
}

// As the preprocessor counts them: only parentheses hide a comma.
bool fits_count(const Tokens& tokens, Range arguments, std::size_t count) {
  std::size_t found = arguments.empty() ? 0 : 1;
  for (TokenIndex at = arguments.first; at < arguments.last;
       at = tokens[at].is(Tok::open_paren) ? tokens.after(at) : at + 1)
    found += tokens[at].is(Tok::comma) ? 1 : 0;
  return found == count;
}

// C, scoped C++ and C++ with an END each keep the span in a variable of their own kind.
std::string_view macro_set_of(const AnnotationCall& annotation) {
  if (!annotation.is_cpp()) return "the DFTRACER_C_ macros";
  if (annotation.region.empty()) return "DFTRACER_CPP_FUNCTION_UPDATE";
  const bool has_end = annotation.kind == AnnotationKind::start ||
                       annotation.kind == AnnotationKind::end ||
                       contains(annotation.macro, "_DYN_");
  return has_end ? "DFTRACER_CPP_REGION_DYN_UPDATE and DFTRACER_CPP_REGION_END"
                 : "DFTRACER_CPP_REGION_UPDATE, and no END";
}

void check_macro_sets(const BodyCheck& check) {
  for (const AnnotatedSpan& span : check.spans) {
    const AnnotationCall* start = nullptr;
    for (const AnnotationCall* annotation : span.annotations) {
      if (annotation->opens()) start = annotation;
      if (start == nullptr || starts_with(annotation->macro, "DFTRACER_KIT_") ||
          macro_set_of(*annotation) == macro_set_of(*start))
        continue;
      check.report(annotation->statement,
                   fmt::format("{} does not go with {}", annotation->macro, start->macro),
                   fmt::format("use {}", macro_set_of(*start)));
    }
  }
}

void check_macro_misused(BodyCheck& check) {
  const Variant& body = check.body;
  for (const AnnotationCall& annotation : body.annotations) {
    const StatementIndex at = annotation.statement;
    const std::string_view name = annotation.macro;
    if (!annotation_macro_named(name)) continue;
    const Range arguments = body[at].expression;
    if (!is_known_span_macro(name) ||
        is_one_of(name, {"DFTRACER_C_FUNCTION", "DFTRACER_C_REGION", "DFTRACER_CPP_FUNCTION_START",
                         "DFTRACER_CPP_FUNCTION_END"})) {
      check.report(at, fmt::format("DFTracer has no macro {}", name),
                   "C has DFTRACER_C_FUNCTION_START, _END, _UPDATE_INT and _UPDATE_STR; C++ has "
                   "DFTRACER_CPP_FUNCTION "
                   "and _UPDATE");
    } else if (starts_with(name, "DFTRACER_CPP_") && !check.outer.file.is_cpp() &&
               !check.outer.file.is_header()) {
      // A C file may be meant for a C++ compiler under some condition.
      if (check.outer.file.conditionals().arm_at(body.begin_of(at)) != no_index) continue;
      check.report(at, fmt::format("{} exists only in C++", name), "use the DFTRACER_C_ macros");
    } else if (const auto count = argument_count(annotation);
               count && !fits_count(body.tokens, arguments, *count)) {
      check.report(at, fmt::format("{} takes {}", name, counted(*count, "argument")),
                   "a region's name comes first, and a tag has a key and a value");
    } else if (!annotation.region.empty() && body.tokens[arguments.first].is(Tok::string)) {
      check.report(at, "a region's name becomes part of a variable's, so it cannot be a string",
                   "leave the quotes out");
    } else if (body.is_unbraced(at) && body[at].next != no_index &&
               (annotation.updates() || annotation.kind == AnnotationKind::init) &&
               body.tokens[body[at].tokens.last - 1].is(Tok::semicolon)) {
      check.report(at, "this macro brings its own semicolon, so the 'else' has no 'if'",
                   "put braces around it");
    }
  }
  check_macro_sets(check);
}

}  // namespace

extern const Rule macro_misused{DiagnosticId::macro_misused,
                                "A macro exists, in this language, and fits its statement",
                                check_macro_misused};

}  // namespace dft::annotate::rules
