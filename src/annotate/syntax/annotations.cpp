#include "annotate/syntax/annotations.h"

#include <algorithm>

namespace dft::annotate {
namespace {

// `name` follows DFTRACER_C_ or DFTRACER_CPP_, and begins with FUNCTION or REGION.
AnnotationKind kind_of_span_macro(std::string_view name) {
  if (name == "REGION" || name == "FUNCTION") return AnnotationKind::scoped_start;
  if (ends_with(name, "_START")) return AnnotationKind::start;
  if (ends_with(name, "_END")) return AnnotationKind::end;
  if (contains(name, "_UPDATE_STR")) return AnnotationKind::update_string;
  if (contains(name, "_UPDATE_INT")) return AnnotationKind::update_int;
  if (contains(name, "_UPDATE")) return AnnotationKind::update;
  return AnnotationKind::other;
}

// Removes the first argument from a list of them, and returns it.
Range take_argument(const Tokens& tokens, Range& arguments) {
  const TokenIndex comma = tokens.find_outside_brackets(arguments, Tok::comma);
  const Range argument{arguments.first, std::min(comma, arguments.last)};
  arguments.first = argument.last + 1;
  return argument;
}

}  // namespace

std::optional<AnnotationMacro> annotation_macro_with_suffix(std::string_view suffix) {
  if (suffix == "KIT_END_ON_RETURN") return AnnotationMacro{AnnotationKind::end_on_return};
  if (suffix == "KIT_END_NOW" || suffix == "KIT_CPP_END_NOW") {
    return AnnotationMacro{AnnotationKind::end_now};
  }
  if (!starts_with(suffix, "C_") && !starts_with(suffix, "CPP_")) return std::nullopt;
  const std::string_view name = suffix.substr(suffix.find('_') + 1);
  if (starts_with(name, "INIT")) return AnnotationMacro{AnnotationKind::init};
  if (name == "FINI") return AnnotationMacro{AnnotationKind::fini};

  const bool is_region = starts_with(name, "REGION");
  if (!is_region && !starts_with(name, "FUNCTION")) return AnnotationMacro{};
  const AnnotationKind kind = kind_of_span_macro(name);
  return AnnotationMacro{kind, is_region && kind != AnnotationKind::other};
}

AnnotationCall read_annotation(const Tokens& tokens, TokenIndex name, AnnotationMacro macro) {
  AnnotationCall annotation;
  annotation.kind = macro.kind;
  annotation.macro = tokens[name].text();
  Range arguments = tokens.inside(name + 1);
  if (macro.names_region) {
    annotation.region = arguments.empty() ? "?" : tokens[arguments.first].text();
    take_argument(tokens, arguments);
  }
  if (!annotation.updates()) return annotation;
  const Range key = take_argument(tokens, arguments);
  if (!arguments.empty()) {
    annotation.key = key;
    annotation.value = take_argument(tokens, arguments);
  }
  return annotation;
}

}  // namespace dft::annotate
