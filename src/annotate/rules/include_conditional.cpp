#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// The #else of a lone #if is its condition, negated.
std::pair<ConditionIndex, bool> test_of(const Conditionals& conditionals, const Arm& arm) {
  const bool is_plain_else =
      arm.condition == no_index && conditionals.arm(arm.earlier).earlier == no_index;
  return is_plain_else ? std::pair(conditionals.arm(arm.earlier).condition,
                                   !conditionals.arm(arm.earlier).negated)
                       : std::pair(arm.condition, arm.negated);
}

// Whether `given` needs a macro to be defined that `needed` asks for, or defines itself.
bool needs_macro_of(const SourceFile& file, const Arm& given, ArmIndex needed) {
  const std::vector<Token>& tested = given.directive->operands;
  if (tested.size() != 1 || given.negated) return false;
  const Directive& opening = *file.conditionals().arm(needed).directive;
  if (opening.name == "ifdef" && !opening.operands.empty() &&
      opening.operands[0].is(tested[0].text()))
    return true;
  return std::any_of(
      file.parsed->macros.begin(), file.parsed->macros.end(), [&](const Macro& macro) {
        return tested[0].is(macro.name) && file.conditionals().arm_at(macro.begin) == needed;
      });
}

// Whether each condition around `include` also stands around `annotation`, if in another #if group.
bool implies_arm(const SourceFile& file, ArmIndex annotation, ArmIndex include) {
  const Conditionals& conditionals = file.conditionals();
  for (; include != no_index && !conditionals.is_within(annotation, include);
       include = conditionals.arm(include).parent) {
    ArmIndex at = annotation;
    while (at != no_index &&
           test_of(conditionals, conditionals.arm(at)) !=
               test_of(conditionals, conditionals.arm(include)) &&
           !needs_macro_of(file, conditionals.arm(at), include)) {
      at = conditionals.arm(at).parent;
    }
    if (at == no_index) return false;
  }
  return true;
}

void check_include_conditional(FileCheck& check) {
  const Include* include = check.file.dftracer_include();
  if (include == nullptr) return;
  const Conditionals& conditionals = check.file.conditionals();
  for (const Directive& directive : check.file.parsed->lexed.directives) {
    // The file brings its own macros for builds without DFTracer.
    if (directive.name == "define" && !directive.operands.empty() &&
        starts_with(directive.operands[0].text(), "DFTRACER_C"))
      return;
  }
  for (const Offset annotation : check.file.parsed->annotation_offsets) {
    const bool is_covered = std::any_of(
        check.file.includes.begin(), check.file.includes.end(), [&](const Include& each) {
          return each.is_dftracer() && implies_arm(check.file, conditionals.arm_at(annotation),
                                                   conditionals.arm_at(each.directive->begin));
        });
    if (is_covered) continue;
    return check.report(
        include->directive->begin,
        fmt::format("the include is conditional, but the annotation on line {} is not",
                    check.file.text().line_of(annotation)));
  }
}

}  // namespace

extern const Rule include_conditional{DiagnosticId::include_conditional,
                                      "The include is compiled whenever an annotation is", nullptr,
                                      check_include_conditional};

}  // namespace dft::annotate::rules
