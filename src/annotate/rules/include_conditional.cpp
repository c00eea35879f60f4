// If the include is under an #if and an annotation is not, the file does not compile when the
// condition is false.
//
//   #ifdef HAVE_MPI
//   #include <dftracer/dftracer.h>
//   #endif
//   void save(void) { START(); ... }
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// An arm's condition, and whether it is negated. The #else of a lone #if negates that #if.
std::pair<ConditionIndex, bool> test_of(const Conditionals& conditionals, const Arm& arm) {
  if (arm.condition == no_index) {
    const Arm& earlier = conditionals.arm(arm.earlier);
    if (earlier.earlier == no_index) return {earlier.condition, !earlier.negated};
  }
  return {arm.condition, arm.negated};
}

// The NAME of `#ifdef NAME` or `#define NAME`; empty if the directive has no operand.
std::string_view first_operand(const Directive& directive) {
  return directive.operands.empty() ? std::string_view() : directive.operands.front().text();
}

// Whether `given` is `#if NAME` or `#ifdef NAME`, for a macro that `needed` tests or defines.
bool needs_macro_of(const SourceFile& file, const Arm& given, ArmIndex needed) {
  if (given.directive->operands.size() != 1 || given.negated) return false;
  const std::string_view tested = first_operand(*given.directive);
  const Directive& opening = *file.conditionals().arm(needed).directive;
  if (opening.name == "ifdef" && first_operand(opening) == tested) return true;
  const std::vector<Macro>& macros = file.parsed->macros;
  return std::any_of(macros.begin(), macros.end(), [&](const Macro& macro) {
    return macro.name == tested && file.conditionals().arm_at(macro.begin) == needed;
  });
}

// Whether the arm `given`, or one around it, holds only when the condition of `needed` does.
bool implies_condition(const SourceFile& file, ArmIndex given, ArmIndex needed) {
  const Conditionals& conditionals = file.conditionals();
  for (ArmIndex at = given; at != no_index; at = conditionals.arm(at).parent) {
    const Arm& arm = conditionals.arm(at);
    if (test_of(conditionals, arm) == test_of(conditionals, conditionals.arm(needed))) return true;
    if (needs_macro_of(file, arm, needed)) return true;
  }
  return false;
}

// Whether each condition around the include also stands around the annotation, though perhaps in
// another #if group.
bool is_compiled_with(const SourceFile& file, const Include& include, Offset annotation) {
  const Conditionals& conditionals = file.conditionals();
  const ArmIndex given = conditionals.arm_at(annotation);
  ArmIndex needed = conditionals.arm_at(include.directive->begin);
  while (needed != no_index && !conditionals.is_within(given, needed)) {
    if (!implies_condition(file, given, needed)) return false;
    needed = conditionals.arm(needed).parent;
  }
  return true;
}

// #define DFTRACER_C_FUNCTION_START(), which a file has for builds without DFTracer
bool defines_stand_in(const Directive& directive) {
  return directive.name == "define" && starts_with(first_operand(directive), "DFTRACER_C");
}

void check_include_conditional(FileCheck& check) {
  const SourceFile& file = check.file;
  const Include* include = file.dftracer_include();
  if (include == nullptr) return;
  const std::vector<Directive>& directives = file.parsed->lexed.directives;
  if (std::any_of(directives.begin(), directives.end(), defines_stand_in)) return;
  for (const Offset annotation : file.parsed->annotation_offsets) {
    const auto covers = [&](const Include& each) {
      return each.is_dftracer() && is_compiled_with(file, each, annotation);
    };
    if (std::any_of(file.includes.begin(), file.includes.end(), covers)) continue;
    check.report(include->directive->begin,
                 fmt::format("the include is conditional, but the annotation on line {} is not",
                             file.text().line_of(annotation)));
    return;
  }
}

}  // namespace

extern const Rule include_conditional{DiagnosticId::include_conditional,
                                      "The include is compiled whenever an annotation is", nullptr,
                                      check_include_conditional};

}  // namespace dft::annotate::rules
