// Spelling a function's result type, for a variable that holds the result while the span ends.
#pragma once

#include <string>

#include "annotate/model/symbols.h"

namespace dft::annotate {

// Empty unless every token of it is understood, in every variant alike.
std::string result_type_of(const Function& function, const Symbols& symbols);

}  // namespace dft::annotate
