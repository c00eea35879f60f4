// Annotations: the calls of DFTracer's macros, as they stand in the code.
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

std::optional<AnnotationMacro> dftracer_macro_named(std::string_view name);
// Inline, because it is asked of every name.
inline std::optional<AnnotationMacro> annotation_macro_named(std::string_view name) {
  constexpr std::string_view prefix = "DFTRACER_";
  return same_word(name.substr(0, prefix.size()), prefix) ? dftracer_macro_named(name)
                                                          : std::nullopt;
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

// `at` is the macro's name.
AnnotationCall read_annotation(const Tokens& tokens, TokenIndex at, AnnotationMacro name);

// Everything that the rewriter declares begins with this.
constexpr std::string_view helper_prefix = "dftkit_";
// Release 0.1.0 gave this to a name of the program's while DFTracer's header was read.
constexpr std::string_view renamed_symbol_prefix = "dftkit_unused_";

}  // namespace dft::annotate
