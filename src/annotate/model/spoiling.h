// What a statement does to the text that a tag points to.
#pragma once

#include "annotate/model/values.h"

namespace dft::annotate {

enum class Spoiling { none, changed, freed };

// `is_object` says that `path` is a C++ string, and no pointer.
Spoiling spoiling_by(const Symbols& symbols, const Body& body, Index statement, Range path, bool is_object);

}  // namespace dft::annotate
