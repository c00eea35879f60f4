#include "annotate/model/guards.h"

#include <algorithm>
#include <iterator>

namespace dft::annotate {
namespace {

Guards guards_at(const Views& views, Offset offset) {
  Guards guards;
  for (Index arm = views.arm_at(offset); arm != no_index; arm = views.arm(arm).parent) {
    const Arm& own = views.arm(arm);
    // An #else hangs on the condition before it.
    for (const Token& token :
         (own.condition == no_index ? views.arm(own.earlier) : own).directive->operands) {
      if (token.is(Tok::name) && !token.is("defined")) guards.emplace(token.text());
    }
  }
  return guards;
}

// Returns whether any are left.
bool keep_common(std::optional<Guards>& common, Guards guards) {
  if (common) {
    Guards both;
    std::set_intersection(common->begin(), common->end(), guards.begin(), guards.end(),
                          std::inserter(both, both.end()));
    guards = std::move(both);
  }
  common = std::move(guards);
  return !common->empty();
}

}  // namespace

Guards guards_around(const SourceFile& file, const std::vector<Offset>& offsets) {
  std::optional<Guards> common;
  for (const Offset offset : offsets) {
    if (!keep_common(common, guards_at(*file.views, offset))) break;
  }
  return common.value_or(Guards());
}

Guards guards_of_marks(const Files& files) {
  std::optional<Guards> common;
  for (const auto& file : files) {
    if (!file->mark_offsets.empty() &&
        !keep_common(common, guards_around(*file, file->mark_offsets)))
      break;
  }
  return common.value_or(Guards());
}

}  // namespace dft::annotate
