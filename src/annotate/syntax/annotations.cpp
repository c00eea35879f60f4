#include "annotate/syntax/annotations.h"

#include "annotate/syntax/words.h"

namespace dft::annotate {

std::optional<AnnotationMacro> dftracer_macro_named(std::string_view name) {
  if (name == "DFTRACER_KIT_END_ON_RETURN") return AnnotationMacro{AnnotationKind::end_on_return};
  if (name == "DFTRACER_KIT_END_NOW" || name == "DFTRACER_KIT_CPP_END_NOW")
    return AnnotationMacro{AnnotationKind::end_now};
  if (!starts_with_any(name, {"DFTRACER_C_", "DFTRACER_CPP_"})) return std::nullopt;
  name.remove_prefix(name.find('_', std::string_view("DFTRACER_").size()) + 1);
  if (starts_with(name, "INIT")) return AnnotationMacro{AnnotationKind::init};
  if (name == "FINI") return AnnotationMacro{AnnotationKind::fini};

  const bool is_region = starts_with(name, "REGION");
  if (!is_region && !starts_with(name, "FUNCTION")) return AnnotationMacro{};
  if (name == "REGION" || name == "FUNCTION")
    return AnnotationMacro{AnnotationKind::scoped_start, is_region};
  if (ends_with(name, "_START")) return AnnotationMacro{AnnotationKind::start, is_region};
  if (ends_with(name, "_END")) return AnnotationMacro{AnnotationKind::end, is_region};
  if (contains(name, "_UPDATE_STR"))
    return AnnotationMacro{AnnotationKind::update_string, is_region};
  if (contains(name, "_UPDATE_INT")) return AnnotationMacro{AnnotationKind::update_int, is_region};
  if (contains(name, "_UPDATE")) return AnnotationMacro{AnnotationKind::update, is_region};
  return AnnotationMacro{};
}

AnnotationCall read_annotation(const Tokens& tokens, TokenIndex at, AnnotationMacro name) {
  AnnotationCall annotation;
  annotation.kind = name.kind;
  annotation.macro = tokens[at].text();
  const std::vector<Range> arguments = tokens.split_at_commas(tokens.inside(at + 1));
  const std::size_t key = name.names_region ? 1 : 0;
  if (name.names_region)
    annotation.region = arguments.empty() ? "?" : tokens[arguments[0].first].text();
  if (annotation.updates() && arguments.size() > key + 1) {
    annotation.key = arguments[key];
    annotation.value = arguments[key + 1];
  }
  return annotation;
}

}  // namespace dft::annotate
