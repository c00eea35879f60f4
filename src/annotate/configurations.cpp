#include "annotate/configurations.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace dft::annotate {
namespace {

// The lines of the #if arms before `offset` that the variant lacks; none if there are too many to
// tell.
std::vector<std::size_t> arms_left_out(const Variant& variant, Offset offset) {
  const SourceFile& file = *variant.function->file;
  const std::vector<Arm>& arms = file.views->arms();
  const auto is_before = [&](const Arm& arm) {
    return arm.directive->begin < variant.function->open_brace;
  };
  constexpr int most_searched = 100;
  int searched = 0;
  std::vector<std::size_t> lines;
  for (auto arm = std::partition_point(arms.begin(), arms.end(), is_before);
       arm != arms.end() && arm->directive->begin < offset; ++arm) {
    if (++searched > most_searched) return {};
    const Token* next = std::partition_point(
        variant.tokens.begin(), variant.tokens.end(),
        [&](const Token& token) { return token.begin() < arm->directive->begin; });
    if (arm->dead || arm->tokens.empty() || next == variant.tokens.end()) continue;
    if (!file.views->is_within(file.views->arm_at(next->begin()),
                               static_cast<Index>(arm - arms.begin())))
      lines.push_back(file.text.line_of(arm->directive->begin));
  }
  return lines;
}

}  // namespace

void name_configurations(std::vector<Finding>& findings,
                         const std::vector<const Variant*>& variants) {
  constexpr std::size_t most_named = 4;
  Finding* const first = findings.data() + findings.size() - variants.size();
  std::map<std::pair<Offset, const Rule*>, int> counts;
  for (std::size_t at = 0; at < variants.size(); ++at) ++counts[{first[at].offset, first[at].rule}];
  for (std::size_t at = 0; at < variants.size(); ++at) {
    Finding& finding = first[at];
    const Views& views = *finding.file->views;
    if (counts[{finding.offset, finding.rule}] > 1 ||
        views.arm_at(finding.offset) != views.arm_at(finding.function->open_brace))
      continue;
    const std::vector<std::size_t> lines = arms_left_out(*variants[at], finding.offset);
    if (lines.empty() || lines.size() > most_named) continue;
    finding.message +=
        fmt::format(", without the #if {} {}", lines.size() == 1 ? "arm of line" : "arms of lines",
                    fmt::join(lines, ", "));
  }
}

}  // namespace dft::annotate
