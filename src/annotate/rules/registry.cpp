#include "annotate/rules/registry.h"

#include <algorithm>
#include <optional>

#include "support/text.h"

namespace dft::annotate {

namespace rules {
#define DFT_RULE(name) extern const Rule name;
#include "annotate/rules/rules.def"
#undef DFT_RULE
}  // namespace rules

const std::vector<const Rule*>& all_rules() {
  static const std::vector<const Rule*> table{
#define DFT_RULE(name) &rules::name,
#include "annotate/rules/rules.def"
#undef DFT_RULE
  };
  return table;
}

bool is_rule(std::string_view name) {
  const bool is_retired = is_one_of(name, {"end-hidden-return", "garbled-call", "tag-bad-string",
                                           "tag-dangling", "tag-unchecked-string"});
  if (is_retired) return true;
  const std::optional<DiagnosticId> id = find_diagnostic(name);
  return std::any_of(all_rules().begin(), all_rules().end(),
                     [id](const Rule* rule) { return rule->id == id; });
}

}  // namespace dft::annotate
