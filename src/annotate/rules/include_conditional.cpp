#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// The #else of a lone #if is its condition, negated.
std::pair<Index, bool> test_of(const Views& views, const Arm& arm) {
  const bool is_plain_else =
      arm.condition == no_index && views.arm(arm.earlier).earlier == no_index;
  return is_plain_else
             ? std::pair(views.arm(arm.earlier).condition, !views.arm(arm.earlier).negated)
             : std::pair(arm.condition, arm.negated);
}

// Whether `given` needs a macro to be defined that `needed` asks for, or defines itself.
bool needs_macro_of(const SourceFile& file, const Arm& given, Index needed) {
  const std::vector<Token>& tested = given.directive->operands;
  if (tested.size() != 1 || given.negated) return false;
  const Directive& opening = *file.views->arm(needed).directive;
  if (opening.name == "ifdef" && !opening.operands.empty() &&
      opening.operands[0].is(tested[0].text()))
    return true;
  return std::any_of(file.macros.begin(), file.macros.end(), [&](const Macro& macro) {
    return tested[0].is(macro.name) && file.views->arm_at(macro.begin) == needed;
  });
}

// Whether each condition around `include` also stands around `mark`, if in another #if group.
bool implies_arm(const SourceFile& file, Index mark, Index include) {
  const Views& views = *file.views;
  for (; include != no_index && !views.is_within(mark, include);
       include = views.arm(include).parent) {
    Index at = mark;
    while (at != no_index && test_of(views, views.arm(at)) != test_of(views, views.arm(include)) &&
           !needs_macro_of(file, views.arm(at), include)) {
      at = views.arm(at).parent;
    }
    if (at == no_index) return false;
  }
  return true;
}

void check_include_conditional(FileCheck& check) {
  const Include* include = check.file.dftracer_include();
  if (include == nullptr) return;
  const Views& views = *check.file.views;
  for (const Directive& directive : check.file.lexed.directives) {
    // The file brings its own macros for builds without DFTracer.
    if (directive.name == "define" && !directive.operands.empty() &&
        starts_with(directive.operands[0].text(), "DFTRACER_C"))
      return;
  }
  for (const Offset mark : check.file.mark_offsets) {
    const bool is_covered = std::any_of(
        check.file.includes.begin(), check.file.includes.end(), [&](const Include& each) {
          return each.is_dftracer() &&
                 implies_arm(check.file, views.arm_at(mark), views.arm_at(each.directive->begin));
        });
    if (is_covered) continue;
    return check.report(
        include->directive->begin,
        fmt::format("the include is conditional, but the annotation on line {} is not",
                    check.file.text.line_of(mark)));
  }
}

}  // namespace

extern const Rule include_conditional{DiagnosticId::include_conditional,
                                      "The include is compiled whenever an annotation is", nullptr,
                                      check_include_conditional};

}  // namespace dft::annotate::rules
