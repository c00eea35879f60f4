// A fault of one configuration alone is hard to see in the text, so its finding says which that is.
#pragma once

#include <vector>

#include "annotate/rules/rule.h"

namespace dft::annotate {

// `variants` has, for each of the last findings, the variant of one function that it was found in.
void name_configurations(std::vector<Finding>& findings,
                         const std::vector<const Variant*>& variants);

}  // namespace dft::annotate
