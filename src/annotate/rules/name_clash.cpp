#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_hidden_variables(BodyCheck& check) {
  const Variant& body = check.body;
  for (const Mark& mark : body.marks) {
    if (!mark.opens() || mark.region.empty()) continue;
    const std::string name = fmt::format("{}_{}", mark.is_cpp() ? "profiler" : "data", mark.region);
    const Range scope{body[mark.statement].tokens.last, body[body[mark.statement].parent].tokens.last};
    Index use = body.tokens.find(scope, name);
    while (use != no_index && body.tokens[use - 1].selects_member())
      use = body.tokens.find({use + 1, scope.last}, name);
    if (use == no_index) continue;
    const auto is_it = [&name](const DeclaredName& declared) { return declared.is_global && declared.name == name; };
    const auto files = include_closure(check.outer.file);
    const bool is_global = std::any_of(files.begin(), files.end(), [&](const SourceFile* file) {
      return std::any_of(file->names.begin(), file->names.end(), is_it);
    });
    if (!is_global && !find_local(body, mark.statement, name)) continue;
    check.error(mark.statement, fmt::format("this declares '{}', which hides your variable of that name", name),
                "rename the region");
  }
}

void check_name_clash(FileCheck& check) {
  if (!check.facts.uses_dftracer) return;
  for (const Function* function : check.project.clashes().with_library()) {
    if (function->file != &check.file) continue;
    check.report(Severity::error, function->name_offset,
                 fmt::format("DFTracer's macros call '{}', and the linker gives them this one", function->name),
                 "rename it, or make it static in a file without annotations", function);
  }
  const Include* include = check.file.dftracer_include();
  const auto clash = include == nullptr ? std::nullopt : check.project.clashes().with_header(check.file);
  if (!clash) return;
  check.report(Severity::error, include->directive->begin,
               fmt::format("this header declares '{}', and so does {}:{}", clash->name, clash->file->path,
                           clash->file->text.line_of(clash->offset)),
               "rename yours");
}

}  // namespace

extern const Rule name_clash{"name-clash", "The program does not reuse a name of DFTracer's, such as finalize",
                             check_hidden_variables, check_name_clash};

}  // namespace dft::annotate::rules
