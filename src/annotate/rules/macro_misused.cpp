// A macro that does not exist, has the wrong arguments or does not go with its START does not
// compile.
//
//   DFTRACER_C_REGION_START("load");
//   DFTRACER_CPP_REGION_END(load);
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// A name that looks like that of a span's macro, but is none, such as DFTRACER_C_FUNCTION_STOP.
bool is_invented(std::string_view name, AnnotationKind kind) {
  if (is_one_of(name, {"DFTRACER_C_FUNCTION", "DFTRACER_C_REGION", "DFTRACER_CPP_FUNCTION_START",
                       "DFTRACER_CPP_FUNCTION_END"})) {
    return true;
  }
  const bool is_about_span = contains(name, "_FUNCTION") || contains(name, "_REGION");
  const bool relates_entities =
      ends_with(name, "_RELATE") || ends_with(name, "_USES") || ends_with(name, "_GENERATES");
  return kind == AnnotationKind::other && is_about_span && !relates_entities;
}

std::optional<std::size_t> expected_arguments(const AnnotationCall& annotation) {
  if (annotation.kind == AnnotationKind::init || ends_with(annotation.macro, "_METADATA")) return 3;
  if (annotation.kind == AnnotationKind::other) return std::nullopt;
  const std::size_t region = annotation.region.empty() ? 0 : 1;
  const std::size_t key_and_value = annotation.updates() ? 2 : 0;
  const std::size_t type = ends_with(annotation.macro, "_TYPE") ? 1 : 0;
  return region + key_and_value + type;
}

// Counts as the preprocessor does, for which only parentheses hide a comma.
std::size_t count_macro_arguments(const Tokens& tokens, Range arguments) {
  if (arguments.empty()) return 0;
  std::size_t count = 1;
  for (TokenIndex at = arguments.first; at < arguments.last; ++at) {
    if (tokens[at].is(Tok::comma)) ++count;
    if (tokens[at].is(Tok::open_paren)) at = tokens.partner(at);
  }
  return count;
}

// if (verbose) UPDATE_INT("size", size); else ...
bool cuts_off_else(const Variant& body, const AnnotationCall& annotation) {
  const StatementIndex at = annotation.statement;
  const bool brings_semicolon = annotation.updates() || annotation.kind == AnnotationKind::init;
  const bool has_semicolon = body.tokens[body[at].tokens.last - 1].is(Tok::semicolon);
  return brings_semicolon && has_semicolon && body.is_unbraced(at) && body[at].next != no_index;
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
          macro_set_of(*annotation) == macro_set_of(*start)) {
        continue;
      }
      check.report(annotation->statement,
                   fmt::format("{} does not go with {}", annotation->macro, start->macro),
                   fmt::format("use {}", macro_set_of(*start)));
    }
  }
}

void check_one_macro(const BodyCheck& check, const AnnotationCall& annotation,
                     AnnotationKind kind) {
  const Variant& body = check.body;
  const SourceFile& file = check.outer.file;
  const StatementIndex at = annotation.statement;
  const std::string_view name = annotation.macro;
  const Range arguments = body[at].expression;
  const std::optional<std::size_t> expected = expected_arguments(annotation);
  if (is_invented(name, kind)) {
    check.report(at, fmt::format("DFTracer has no macro {}", name),
                 "C has DFTRACER_C_FUNCTION_START, _END, _UPDATE_INT and _UPDATE_STR; "
                 "C++ has DFTRACER_CPP_FUNCTION and _UPDATE");
  } else if (starts_with(name, "DFTRACER_CPP_") && !file.is_cpp() && !file.is_header()) {
    // A C file may be meant for a C++ compiler under some condition.
    if (file.conditionals().arm_at(body.begin_of(at)) != no_index) return;
    check.report(at, fmt::format("{} exists only in C++", name), "use the DFTRACER_C_ macros");
  } else if (expected && count_macro_arguments(body.tokens, arguments) != *expected) {
    check.report(at, fmt::format("{} takes {}", name, counted(*expected, "argument")),
                 "a region's name comes first, and a tag has a key and a value");
  } else if (!annotation.region.empty() && body.tokens[arguments.first].is(Tok::string)) {
    check.report(at, "a region's name becomes part of a variable's, so it cannot be a string",
                 "leave the quotes out");
  } else if (cuts_off_else(body, annotation)) {
    check.report(at, "this macro brings its own semicolon, so the 'else' has no 'if'",
                 "put braces around it");
  }
}

void check_macro_misused(BodyCheck& check) {
  for (const AnnotationCall& annotation : check.body.annotations) {
    // The project's own names for INIT and FINI are not checked.
    if (const auto macro = annotation_macro_named(annotation.macro)) {
      check_one_macro(check, annotation, macro->kind);
    }
  }
  check_macro_sets(check);
}

}  // namespace

extern const Rule macro_misused{DiagnosticId::macro_misused,
                                "A macro exists, in this language, and fits its statement",
                                check_macro_misused};

}  // namespace dft::annotate::rules
