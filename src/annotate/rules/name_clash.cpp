// A function with the name of one of DFTracer's either breaks the compile, or is called by the
// macros in place of DFTracer's own.
//
//   void initialize_region(struct region *region) { ... }
#include <algorithm>

#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_name_clash(FileCheck& check) {
  if (!check.facts.uses_dftracer) return;
  for (const Function* function : check.project.clashes().with_library()) {
    if (function->file != &check.file) continue;
    const auto is_harmed = [&](const auto& file) {
      return !file->parsed->annotation_offsets.empty() &&
             check.project.clashes().may_reach(*function, *file);
    };
    if (std::none_of(check.project.files().begin(), check.project.files().end(), is_harmed)) {
      continue;
    }
    check.report(function->name_offset,
                 fmt::format("DFTracer's macros call '{}', and the linker gives them this one",
                             function->name),
                 "rename it, or make it static in a file without annotations", function);
  }
  const Include* include = check.file.dftracer_include();
  const auto clash =
      include == nullptr ? std::nullopt : check.project.clashes().with_header(check.file);
  if (!clash) return;
  check.report(include->directive->begin,
               fmt::format("this header declares '{}', and so does {}:{}", clash->name,
                           clash->file->path(), clash->file->text().line_of(clash->offset)),
               "rename yours");
}

}  // namespace

extern const Rule name_clash{DiagnosticId::name_clash,
                             "The program does not reuse the name of a function of DFTracer's",
                             nullptr, check_name_clash};

}  // namespace dft::annotate::rules
