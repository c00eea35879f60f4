#include "annotate/rules/check.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "annotate/rules/registry.h"
#include "annotate/rules/rule.h"
#include "annotate/rules/silencing.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

// The lines of the #if arms before `offset` that the variant lacks; none if there are too many to
// tell.
std::vector<std::size_t> arms_left_out(const Variant& variant, Offset offset) {
  const SourceFile& file = *variant.function->file;
  const std::vector<Arm>& arms = file.conditionals().arms();
  const auto is_before = [&](const Arm& arm) {
    return arm.directive->begin < variant.function->open_brace;
  };
  constexpr int most_searched = 100;
  int searched = 0;
  std::vector<std::size_t> lines;
  for (auto arm = std::partition_point(arms.begin(), arms.end(), is_before);
       arm != arms.end() && arm->directive->begin < offset; ++arm) {
    ++searched;
    if (searched > most_searched) return {};
    const Token* next = std::partition_point(
        variant.tokens.begin(), variant.tokens.end(),
        [&](const Token& token) { return token.begin() < arm->directive->begin; });
    if (arm->dead || arm->tokens.empty() || next == variant.tokens.end()) continue;
    // The variant has the arm if its next token lies in it.
    const auto index = static_cast<ArmIndex>(arm - arms.begin());
    if (!file.conditionals().is_within(file.conditionals().arm_at(next->begin()), index)) {
      lines.push_back(file.text().line_of(arm->directive->begin));
    }
  }
  return lines;
}

// A fault of one configuration alone is hard to see in the text, so its violation says which that
// is. `variants` has, for each of the last violations, the variant of one function that it was
// found in.
void name_configurations(std::vector<Violation>& violations,
                         const std::vector<const Variant*>& variants) {
  constexpr std::size_t most_named = 4;
  Violation* const first = violations.data() + violations.size() - variants.size();
  std::map<std::pair<Offset, const Rule*>, int> counts;
  for (std::size_t at = 0; at < variants.size(); ++at) ++counts[{first[at].offset, first[at].rule}];
  for (std::size_t at = 0; at < variants.size(); ++at) {
    Violation& violation = first[at];
    const bool is_in_several = counts[{violation.offset, violation.rule}] > 1;
    if (is_in_several || !is_in_arm_of(*violation.function, violation.offset)) continue;
    const std::vector<std::size_t> lines = arms_left_out(*variants[at], violation.offset);
    if (lines.empty() || lines.size() > most_named) continue;
    violation.message +=
        fmt::format(", without the #if {} {}", lines.size() == 1 ? "arm of line" : "arms of lines",
                    fmt::join(lines, ", "));
  }
}

bool is_ignored(const Violation& violation, const Settings& settings) {
  const auto names_rule = [&](const std::string& name) {
    return find_diagnostic(name) == violation.rule->id;
  };
  return std::any_of(settings.ignore_rules.begin(), settings.ignore_rules.end(), names_rule) ||
         is_silenced(*violation.file, violation.offset, violation.rule->id);
}

void check_function(FileCheck& check, const Function& function) {
  std::optional<Hazard> hazard = check.project.hazards().of(function);
  if (hazard && hazard->likelihood == Hazard::Likelihood::remote) hazard.reset();
  const std::size_t earlier = check.violations.size();
  std::vector<const Variant*> found_in;
  for (const Variant& variant : function.variants) {
    if (variant.annotations.empty()) continue;
    const Flow flow(variant);
    const std::vector<AnnotatedSpan> spans = spans_of(variant, flow);
    BodyCheck body_check{check, check.project, function, variant, flow, spans, hazard};
    for (const Rule* rule : all_rules()) {
      check.rule = rule;
      if (rule->check_body != nullptr) rule->check_body(body_check);
    }
    found_in.resize(check.violations.size() - earlier, &variant);
  }
  if (function.variants.size() > 1) name_configurations(check.violations, found_in);
}

// Variants find the same faults again. Of those, the most severe is kept.
void sort_and_drop_repeats(std::vector<Violation>& violations) {
  std::stable_sort(violations.begin(), violations.end(),
                   [](const Violation& left, const Violation& right) {
                     return std::tie(left.offset, left.rule->kind().name, right.severity) <
                            std::tie(right.offset, right.rule->kind().name, left.severity);
                   });
  const auto same = [](const Violation& left, const Violation& right) {
    return left.offset == right.offset && left.rule == right.rule;
  };
  violations.erase(std::unique(violations.begin(), violations.end(), same), violations.end());
}

std::vector<Violation> check_file(const Project& project, const ProjectFacts& facts,
                                  const Settings& settings, const SourceFile& file) {
  FileCheck check{project, facts, settings, file};
  for (const Rule* rule : all_rules()) {
    check.rule = rule;
    if (rule->check_file != nullptr) rule->check_file(check);
  }
  for (const Function& function : file.functions) {
    if (!function.problem && function.has_annotations()) check_function(check, function);
  }

  std::vector<Violation>& violations = check.violations;
  sort_and_drop_repeats(violations);
  violations.erase(std::remove_if(violations.begin(), violations.end(),
                                  [&](auto& each) { return is_ignored(each, settings); }),
                   violations.end());
  return std::move(violations);
}

}  // namespace

std::vector<Violation> find_faults(const Project& project, const Settings& settings) {
  for (const std::string& name : settings.ignore_rules) {
    if (!is_rule(name)) {
      throw InputError(DiagnosticId::bad_settings,
                       fmt::format("ignore-rules names '{}', which is no rule", name),
                       "`dft-annotate rules` lists them");
    }
  }
  const ProjectFacts facts(project);
  const Files& files = project.files();
  std::vector<std::vector<Violation>> by_file(files.size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    if (files[index]->is_target && !files[index]->parsed->refusal) {
      by_file[index] = check_file(project, facts, settings, *files[index]);
    }
  });
  std::vector<Violation> violations;
  for (auto& found : by_file) std::move(found.begin(), found.end(), std::back_inserter(violations));
  return violations;
}

Diagnostic to_diagnostic(const Violation& violation) {
  constexpr Offset widest_context = 100;
  const Text& text = violation.file->text();
  const Offset begin = std::max(text.line_begin(violation.offset),
                                std::max(violation.offset, widest_context) - widest_context);
  const Offset end = std::min(text.line_end(violation.offset), violation.offset + widest_context);
  std::string caret;
  for (const char byte : text.between(begin, violation.offset)) {
    if (starts_character(byte)) caret += byte == '\t' ? '\t' : ' ';
  }
  const Diagnostic diagnostic(violation.rule->id, violation.message,
                              {std::string(text.between(begin, end)), caret + '^'}, violation.help,
                              violation.file->place(violation.offset));
  return diagnostic.with_severity(violation.severity);
}

}  // namespace dft::annotate
