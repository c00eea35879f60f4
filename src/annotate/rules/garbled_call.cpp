#include "annotate/model/garbled.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_garbled_call(FileCheck& check) {
  if (!check.facts.uses_dftracer) return;
  for (const GarbledCall& call : garbled_calls(check.file, check.project.symbols())) {
    const bool has_detour = !check.file.is_header && call.has_detour();
    check.report(Severity::warning, call.callee.begin(),
                 fmt::format("{} goes wrong while tracing is on: DFTracer {}", call.callee.text(), call.loss),
                 has_detour ? "`dft-annotate apply` leads it around DFTracer"
                            : "call execv or execvp in place of execl or execlp, and syscall() for the others");
  }
}

}  // namespace

extern const Rule garbled_call{"garbled-call", "No call has arguments that DFTracer fails to pass on", nullptr,
                               check_garbled_call};

}  // namespace dft::annotate::rules
