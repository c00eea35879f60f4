// Annotations are the calls of DFTracer's macros, as they stand in the code. A macro is known by
// its name alone: DFTracer's headers are never read.
#pragma once

#include <optional>
#include <string_view>

#include "annotate/syntax/token.h"

namespace dft::annotate {

enum class AnnotationKind : std::uint8_t {
  start,         // opens a span that needs an END
  scoped_start,  // opens a span that closes itself (C++)
  end,
  end_on_return,  // release 0.1.0's helper, which stands for every END
  end_now,        // its helper that ends such a span early
  update_string,
  update_int,
  update,  // C++: either
  init,
  fini,
  other,
};

struct AnnotationMacro {
  AnnotationKind kind = AnnotationKind::other;
  bool names_region = false;  // in its first argument
};

constexpr std::string_view dftracer_macro_prefix = "DFTRACER_";

// `suffix` is what follows dftracer_macro_prefix.
std::optional<AnnotationMacro> annotation_macro_with_suffix(std::string_view suffix);

// Nothing for any other name. It is inline because it is asked of every name in the code.
inline std::optional<AnnotationMacro> annotation_macro_named(std::string_view name) {
  if (name.size() <= dftracer_macro_prefix.size() || !starts_with(name, dftracer_macro_prefix)) {
    return std::nullopt;
  }
  return annotation_macro_with_suffix(name.substr(dftracer_macro_prefix.size()));
}

// Matches `DFTRACER_C_FUNCTION_END(`, and a call of any other annotation macro.
inline bool is_annotation_call(const Tokens& tokens, TokenIndex at) {
  return tokens.is_call(at) && annotation_macro_named(tokens[at].text());
}

struct AnnotationCall {
  AnnotationKind kind = AnnotationKind::other;
  std::string_view region;  // empty for the function's own span
  Range key;                // of an update
  Range value;
  StatementIndex statement = 0;
  std::string_view macro;

  bool is_cpp() const { return starts_with_any(macro, {"DFTRACER_CPP_", "DFTRACER_KIT_CPP_"}); }
  bool opens() const {
    return kind == AnnotationKind::start || kind == AnnotationKind::scoped_start;
  }
  bool closes() const { return kind == AnnotationKind::end || kind == AnnotationKind::end_now; }
  bool updates() const {
    return kind >= AnnotationKind::update_string && kind <= AnnotationKind::update;
  }
};

// Reads `DFTRACER_C_REGION_UPDATE_INT(region, "key", value)` and its like, from its `name` on.
AnnotationCall read_annotation(const Tokens& tokens, TokenIndex name, AnnotationMacro macro);

// Everything that the rewriter declares begins with this.
constexpr std::string_view helper_prefix = "dftkit_";
// Release 0.1.0 put this before a name of the program's that clashed with DFTracer's header.
constexpr std::string_view renamed_symbol_prefix = "dftkit_unused_";

}  // namespace dft::annotate
