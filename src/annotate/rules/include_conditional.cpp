#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// Whether each condition around `include` also stands around `mark`, if in another #if group.
bool implies_arm(const Views& views, Index mark, Index include) {
  for (; include != no_index && !views.is_within(mark, include); include = views.arm(include).parent) {
    const Arm& needed = views.arm(include);
    Index at = mark;
    while (at != no_index && (views.arm(at).condition != needed.condition || views.arm(at).negated != needed.negated)) {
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
    const bool is_covered =
        std::any_of(check.file.includes.begin(), check.file.includes.end(), [&](const Include& each) {
          return each.is_dftracer() && implies_arm(views, views.arm_at(mark), views.arm_at(each.directive->begin));
        });
    if (is_covered) continue;
    return check.report(
        Severity::error, include->directive->begin,
        fmt::format("the include is conditional, but the annotation on line {} is not", check.file.text.line_of(mark)),
        "move it out of the #if; `dft-config --optional` switches DFTracer off without one");
  }
}

}  // namespace

extern const Rule include_conditional{"include-conditional", "The include is compiled whenever an annotation is",
                                      nullptr, check_include_conditional};

}  // namespace dft::annotate::rules
