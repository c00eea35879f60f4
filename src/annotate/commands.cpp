#include "annotate/commands.h"

#include <algorithm>

#include "annotate/check.h"
#include "annotate/inputs.h"
#include "annotate/patterns.h"
#include "annotate/rewrite/remove.h"
#include "annotate/rewrite/repair.h"
#include "annotate/rewrite/save.h"
#include "annotate/tree.h"

namespace dft::annotate {
namespace {

Workspace open_workspace(const Options& options, Outcome& outcome) {
  Workspace workspace =
      find_targets(options.paths.empty() ? std::vector<std::filesystem::path>{"."} : options.paths);
  Settings& settings = workspace.settings;
  outcome.root = settings.root;
  if (options.strict) outcome.failing = Severity::warning;
  settings.only_functions = options.only;
  settings.only_comps = options.comps;
  append(settings.exclude_functions, options.exclude);
  outcome.files = std::count_if(workspace.inputs.begin(), workspace.inputs.end(),
                                [](const Input& each) { return each.is_target; });
  return workspace;
}

void deliver(const std::vector<Change>& changes, const Options& options, Outcome& outcome) {
  if (options.diff) {
    outcome.patch = as_patch(changes);
  } else {
    save(changes);
  }
  for (const Change& change : changes) outcome.changed_files.push_back(change.path);
}

// A pattern that matches nothing is most often a typing error.
void report_idle_patterns(const Files& files, const Options& options, const Settings& settings,
                          Outcome& outcome) {
  for (const FunctionPatterns* patterns : {&options.only, &options.exclude}) {
    for (const std::string& pattern : *patterns) {
      const bool is_used = std::any_of(files.begin(), files.end(), [&](const auto& file) {
        return file->is_target && std::any_of(file->functions.begin(), file->functions.end(),
                                              [&](const Function& function) {
                                                return settings.matches({pattern}, function);
                                              });
      });
      if (is_used) continue;
      const Diagnostic no_match(DiagnosticId::no_match,
                                fmt::format("no function matches '{}'", pattern));
      if (patterns == &options.only) throw InputError(no_match.with_severity(Severity::error));
      outcome.diagnostics.push_back(no_match);
    }
  }
}

std::vector<Change> plan_annotation(const Options& options, Workspace& workspace,
                                    Outcome& outcome) {
  Files files = read_with_context(workspace, Context::whole_project);
  report_idle_patterns(files, options, workspace.settings, outcome);
  Annotation annotation = annotate(std::move(files), workspace.settings);
  append(outcome.diagnostics, annotation.diagnostics);
  append(outcome.diagnostics,
         idle_patterns(*annotation.project, read_settings(workspace.settings.root)));
  outcome.entries = std::move(annotation.entries);
  outcome.functions = outcome.entries.size();
  outcome.refused_files = annotation.refused_files;
  outcome.project = std::move(annotation.project);
  return std::move(annotation.changes);
}

void add_findings(const Project& project, const Settings& settings, Outcome& outcome) {
  outcome.diagnostics = refusals(project);
  outcome.refused_files = outcome.diagnostics.size();
  for (const Finding& finding : find_faults(project, settings))
    outcome.diagnostics.push_back(to_diagnostic(finding));
  for (const Function* function : project.graph().functions()) {
    if (!function->file->is_target || function->is_helper()) continue;
    ++outcome.functions;
    if (function->is_annotated()) ++outcome.annotated_functions;
  }
}

bool build_links_dftracer(const std::vector<Change>& changes, const Settings& settings) {
  std::set<std::filesystem::path> folders;
  for (const Change& change : changes) folders.insert(change.location.parent_path());
  return !folders_built_with(
              {"dftracer", "Dftracer", "DFTRACER", "DFT_CHECK", "dft-cc", "dft-config"}, folders,
              settings.root)
              .empty();
}

}  // namespace

int Outcome::exit_status() const {
  if (refused_files > 0) return exit_bad_input;
  const auto fails = [this](const Diagnostic& each) { return each.severity >= failing; };
  return std::any_of(diagnostics.begin(), diagnostics.end(), fails) ? exit_fault : exit_fine;
}

Outcome run_check(const Options& options) {
  Outcome outcome;
  Workspace workspace = open_workspace(options, outcome);
  Draft draft(
      read_with_context(workspace, options.fix ? Context::whole_project : Context::as_needed));
  // With --diff nothing is written, so the findings are those of the files as they are.
  if (!options.fix || options.diff) add_findings(draft.project(), workspace.settings, outcome);
  if (options.fix) {
    repair(draft, workspace.settings);
    deliver(draft.changes({}), options, outcome);
    if (!options.diff) add_findings(draft.project(), workspace.settings, outcome);
  }
  outcome.project = std::move(draft).release();
  return outcome;
}

Outcome run_list(const Options& options) {
  Outcome outcome;
  Workspace workspace = open_workspace(options, outcome);
  plan_annotation(options, workspace, outcome);
  auto& diagnostics = outcome.diagnostics;
  diagnostics.erase(
      std::remove_if(diagnostics.begin(), diagnostics.end(),
                     [](auto& each) { return each.id == DiagnosticId::init_missing; }),
      diagnostics.end());
  return outcome;
}

Outcome run_apply(const Options& options) {
  Outcome outcome;
  Workspace workspace = open_workspace(options, outcome);
  const std::vector<Change> changes = plan_annotation(options, workspace, outcome);
  deliver(changes, options, outcome);
  for (const Entry& entry : outcome.entries) {
    if (entry.choice.status == Status::selected && !changes.empty()) ++outcome.annotated_functions;
    if (entry.choice.status != Status::not_understood) continue;
    outcome.diagnostics.push_back(
        {DiagnosticId::not_understood,
         fmt::format("'{}' was left alone ({})", entry.name, entry.choice.reason),
         {},
         "annotate it by hand, or exclude it",
         entry.place});
  }
  if (!changes.empty() && !build_links_dftracer(changes, workspace.settings)) {
    const Diagnostic not_linked(
        DiagnosticId::not_linked,
        "no build file mentions DFTracer, which the annotated code now needs", {},
        "build with CC=\"dft-cc cc\", or run `dft-probe vendor` for the lines to add");
    outcome.diagnostics.push_back(not_linked.with_severity(Severity::note));
  }
  return outcome;
}

Outcome run_remove(const Options& options) {
  Outcome outcome;
  Workspace workspace = open_workspace(options, outcome);
  Removal removal = remove_annotations(read_with_context(workspace, Context::as_needed));
  deliver(removal.changes, options, outcome);
  outcome.diagnostics = std::move(removal.diagnostics);
  outcome.refused_files = removal.refused_files;
  return outcome;
}

}  // namespace dft::annotate
