#include "annotate/syntax/marks.h"

#include "annotate/syntax/words.h"

namespace dft::annotate {

std::optional<MarkName> dftracer_macro_named(std::string_view name) {
  if (name == "DFTRACER_KIT_END_ON_RETURN") return MarkName{MarkKind::end_on_return};
  if (name == "DFTRACER_KIT_END_NOW" || name == "DFTRACER_KIT_CPP_END_NOW")
    return MarkName{MarkKind::end_now};
  if (!starts_with_any(name, {"DFTRACER_C_", "DFTRACER_CPP_"})) return std::nullopt;
  name.remove_prefix(name.find('_', std::string_view("DFTRACER_").size()) + 1);
  if (starts_with(name, "INIT")) return MarkName{MarkKind::init};
  if (name == "FINI") return MarkName{MarkKind::fini};

  const bool is_region = starts_with(name, "REGION");
  if (!is_region && !starts_with(name, "FUNCTION")) return MarkName{};
  if (name == "REGION" || name == "FUNCTION") return MarkName{MarkKind::scoped_start, is_region};
  if (ends_with(name, "_START")) return MarkName{MarkKind::start, is_region};
  if (ends_with(name, "_END")) return MarkName{MarkKind::end, is_region};
  if (contains(name, "_UPDATE_STR")) return MarkName{MarkKind::update_string, is_region};
  if (contains(name, "_UPDATE_INT")) return MarkName{MarkKind::update_int, is_region};
  if (contains(name, "_UPDATE")) return MarkName{MarkKind::update, is_region};
  return MarkName{};
}

Mark read_mark(const Tokens& tokens, Index at, MarkName name) {
  Mark mark;
  mark.kind = name.kind;
  mark.macro = tokens[at].text();
  const std::vector<Range> arguments = tokens.split_at_commas(tokens.inside(at + 1));
  const std::size_t key = name.names_region ? 1 : 0;
  if (name.names_region) mark.region = arguments.empty() ? "?" : tokens[arguments[0].first].text();
  if (mark.updates() && arguments.size() > key + 1) {
    mark.key = arguments[key];
    mark.value = arguments[key + 1];
  }
  return mark;
}

}  // namespace dft::annotate
