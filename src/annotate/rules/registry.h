// The table of all rules, which is made from the list in rules.def.
#pragma once

#include <string_view>
#include <vector>

#include "annotate/rules/rule.h"

namespace dft::annotate {

// In the order of the documentation.
const std::vector<const Rule*>& all_rules();
// Also true of the rules of earlier releases, which users' settings and comments may still name.
bool is_rule(std::string_view name);

}  // namespace dft::annotate
