#include "annotate/rules/check.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "annotate/rules/rule.h"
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
    if (!file.conditionals().is_within(file.conditionals().arm_at(next->begin()), index))
      lines.push_back(file.text().line_of(arm->directive->begin));
  }
  return lines;
}

// A fault of one configuration alone is hard to see in the text, so its finding says which that is.
// `variants` has, for each of the last findings, the variant of one function that it was found in.
void name_configurations(std::vector<Finding>& findings,
                         const std::vector<const Variant*>& variants) {
  constexpr std::size_t most_named = 4;
  Finding* const first = findings.data() + findings.size() - variants.size();
  std::map<std::pair<Offset, const Rule*>, int> counts;
  for (std::size_t at = 0; at < variants.size(); ++at) ++counts[{first[at].offset, first[at].rule}];
  for (std::size_t at = 0; at < variants.size(); ++at) {
    Finding& finding = first[at];
    const bool is_in_several = counts[{finding.offset, finding.rule}] > 1;
    if (is_in_several || !is_in_arm_of(*finding.function, finding.offset)) continue;
    const std::vector<std::size_t> lines = arms_left_out(*variants[at], finding.offset);
    if (lines.empty() || lines.size() > most_named) continue;
    finding.message +=
        fmt::format(", without the #if {} {}", lines.size() == 1 ? "arm of line" : "arms of lines",
                    fmt::join(lines, ", "));
  }
}

bool is_ignored(const Finding& finding, const Settings& settings) {
  const auto names_rule = [&](const std::string& name) {
    return find_diagnostic(name) == finding.rule->id;
  };
  return std::any_of(settings.ignore_rules.begin(), settings.ignore_rules.end(), names_rule) ||
         is_silenced(*finding.file, finding.offset, finding.rule->id);
}

void check_function(FileCheck& check, const Function& function) {
  std::optional<Hazard> hazard = check.project.hazards().of(function);
  if (hazard && hazard->likelihood == Hazard::Likelihood::remote) hazard.reset();
  const std::size_t earlier = check.findings.size();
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
    found_in.resize(check.findings.size() - earlier, &variant);
  }
  if (function.variants.size() > 1) name_configurations(check.findings, found_in);
}

// Variants find the same faults again. Of those, the most severe is kept.
void sort_and_drop_repeats(std::vector<Finding>& findings) {
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& left, const Finding& right) {
    return std::tie(left.offset, left.rule->kind().name, right.severity) <
           std::tie(right.offset, right.rule->kind().name, left.severity);
  });
  const auto same = [](const Finding& left, const Finding& right) {
    return left.offset == right.offset && left.rule == right.rule;
  };
  findings.erase(std::unique(findings.begin(), findings.end(), same), findings.end());
}

std::vector<Finding> check_file(const Project& project, const ProjectFacts& facts,
                                const Settings& settings, const SourceFile& file) {
  FileCheck check{project, facts, settings, file};
  for (const Rule* rule : all_rules()) {
    check.rule = rule;
    if (rule->check_file != nullptr) rule->check_file(check);
  }
  for (const Function& function : file.functions) {
    if (!function.problem && function.has_annotations()) check_function(check, function);
  }

  std::vector<Finding>& findings = check.findings;
  sort_and_drop_repeats(findings);
  findings.erase(std::remove_if(findings.begin(), findings.end(),
                                [&](auto& each) { return is_ignored(each, settings); }),
                 findings.end());
  return std::move(findings);
}

}  // namespace

std::vector<Finding> find_faults(const Project& project, const Settings& settings) {
  for (const std::string& name : settings.ignore_rules) {
    if (!is_rule(name)) {
      throw InputError(DiagnosticId::bad_settings,
                       fmt::format("ignore-rules names '{}', which is no rule", name),
                       "`dft-annotate rules` lists them");
    }
  }
  const ProjectFacts facts(project);
  const Files& files = project.files();
  std::vector<std::vector<Finding>> by_file(files.size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    if (files[index]->is_target && !files[index]->parsed->refusal)
      by_file[index] = check_file(project, facts, settings, *files[index]);
  });
  std::vector<Finding> findings;
  for (auto& found : by_file) std::move(found.begin(), found.end(), std::back_inserter(findings));
  return findings;
}

Diagnostic to_diagnostic(const Finding& finding) {
  constexpr Offset widest_context = 100;
  const Text& text = finding.file->text();
  const Offset begin = std::max(text.line_begin(finding.offset),
                                std::max(finding.offset, widest_context) - widest_context);
  const Offset end = std::min(text.line_end(finding.offset), finding.offset + widest_context);
  std::string caret;
  for (const char byte : text.between(begin, finding.offset)) {
    if (starts_character(byte)) caret += byte == '\t' ? '\t' : ' ';
  }
  const Diagnostic diagnostic(finding.rule->id, finding.message,
                              {std::string(text.between(begin, end)), caret + '^'}, finding.help,
                              finding.file->place(finding.offset));
  return diagnostic.with_severity(finding.severity);
}

}  // namespace dft::annotate
