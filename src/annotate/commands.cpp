#include "annotate/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "annotate/project/inputs.h"
#include "annotate/project/tree.h"
#include "annotate/rewrite/remove.h"
#include "annotate/rewrite/repair.h"
#include "annotate/rewrite/working_copy.h"
#include "annotate/rules/check.h"
#include "annotate/select/patterns.h"

namespace dft::annotate {
namespace {

// Finds the files, and lays the options over the project's settings.
Workspace open_workspace(const Options& options, CommandResult& result) {
  Workspace workspace =
      find_targets(options.paths.empty() ? std::vector<std::filesystem::path>{"."} : options.paths);
  Settings& settings = workspace.settings;
  result.root = settings.root;
  if (options.strict) result.failing = Severity::warning;
  settings.only_functions = options.only;
  settings.only_comps = options.comps;
  append(settings.exclude_functions, options.exclude);
  result.files = std::count_if(workspace.inputs.begin(), workspace.inputs.end(),
                               [](const Input& each) { return each.is_target; });
  return workspace;
}

void save_or_diff(const std::vector<Change>& changes, const Options& options,
                  CommandResult& result) {
  if (options.diff) {
    result.patch = as_patch(changes);
  } else {
    save(changes);
  }
  for (const Change& change : changes) result.changed_files.push_back(change.path);
}

bool defines_match(const ParsedFile& file, const std::string& pattern, const Settings& settings) {
  return std::any_of(
      file.functions.begin(), file.functions.end(), [&](const ParsedFunction& function) {
        return settings.matches(
            {pattern}, FunctionName{file.location, function.name, function.qualified_name()});
      });
}

// A pattern that matches nothing is most often a typing error.
std::vector<Diagnostic> unmatched_options(const FunctionPatterns& patterns,
                                          const LoadedFiles& files, const Settings& settings) {
  std::vector<Diagnostic> unmatched;
  for (const std::string& pattern : patterns) {
    const auto has_match = [&](const LoadedFile& file) {
      return file.is_target && defines_match(*file.parsed, pattern, settings);
    };
    if (std::any_of(files.begin(), files.end(), has_match)) continue;
    unmatched.emplace_back(DiagnosticId::no_match,
                           fmt::format("no function matches '{}'", pattern));
  }
  return unmatched;
}

// A pattern of --only that matches nothing is an error; one of --exclude gets a warning.
LoadedFiles read_for_selection(const Options& options, Workspace& workspace,
                               CommandResult& result) {
  LoadedFiles files = read_with_context(workspace, Context::whole_project);
  const std::vector<Diagnostic> errors = unmatched_options(options.only, files, workspace.settings);
  if (!errors.empty()) throw InputError(errors.front().with_severity(Severity::error));
  append(result.diagnostics, unmatched_options(options.exclude, files, workspace.settings));
  return files;
}

void add_listing(Listing listing, const Settings& settings, CommandResult& result) {
  append(result.diagnostics, listing.diagnostics);
  append(result.diagnostics, idle_patterns(*listing.project, read_settings(settings.root)));
  result.entries = std::move(listing.entries);
  result.functions = result.entries.size();
  result.refused_files = listing.refused_files;
  result.project = std::move(listing.project);
}

void add_violations(const Project& project, const Settings& settings, CommandResult& result) {
  result.diagnostics = refusals(project);
  result.refused_files = result.diagnostics.size();
  for (const Violation& violation : find_faults(project, settings)) {
    result.diagnostics.push_back(to_diagnostic(violation));
  }
  for (const Function* function : project.graph().functions()) {
    if (!function->file->is_target || function->is_helper()) continue;
    ++result.functions;
    if (function->is_annotated()) ++result.annotated_functions;
  }
}

bool build_links_dftracer(const std::vector<Change>& changes, const Settings& settings) {
  std::set<std::filesystem::path> folders;
  for (const Change& change : changes) folders.insert(change.location.parent_path());
  const WordList signs{"dftracer", "Dftracer", "DFTRACER", "DFT_CHECK", "dft-cc", "dft-config"};
  return !folders_built_with(signs, folders, settings.root).empty();
}

Diagnostic left_alone_warning(const ListedFunction& entry) {
  return {DiagnosticId::not_understood,
          fmt::format("'{}' was left alone ({})", entry.name, entry.choice.reason),
          {},
          "annotate it by hand, or exclude it",
          entry.place};
}

Diagnostic not_linked_note() {
  const Diagnostic not_linked(
      DiagnosticId::not_linked,
      "no build file mentions DFTracer, which the annotated code now needs", {},
      "build with CC=\"dft-cc cc\", or run `dft-probe vendor` for the lines to add");
  return not_linked.with_severity(Severity::note);
}

CommandResult run_check(const Options& options) {
  CommandResult result;
  Workspace workspace = open_workspace(options, result);
  const Settings& settings = workspace.settings;
  const Context context = options.fix ? Context::whole_project : Context::as_needed;
  WorkingCopy working_copy(read_with_context(workspace, context));
  // The violations are about the files as the command leaves them on disk.
  const bool writes_files = options.fix && !options.diff;
  if (!writes_files) add_violations(working_copy.project(), settings, result);
  if (options.fix) {
    repair(working_copy, settings);
    save_or_diff(working_copy.changes(), options, result);
  }
  if (writes_files) add_violations(working_copy.project(), settings, result);
  result.project = std::move(working_copy).release();
  return result;
}

CommandResult run_list(const Options& options) {
  CommandResult result;
  Workspace workspace = open_workspace(options, result);
  LoadedFiles files = read_for_selection(options, workspace, result);
  add_listing(list_functions(std::move(files), workspace.settings), workspace.settings, result);
  return result;
}

CommandResult run_apply(const Options& options) {
  CommandResult result;
  Workspace workspace = open_workspace(options, result);
  AppliedAnnotations applied =
      annotate(read_for_selection(options, workspace, result), workspace.settings);
  const std::vector<Change> changes = std::move(applied.changes);
  add_listing(std::move(applied), workspace.settings, result);
  save_or_diff(changes, options, result);
  for (const ListedFunction& entry : result.entries) {
    if (entry.choice.status == Status::selected && !changes.empty()) ++result.annotated_functions;
    if (entry.choice.status == Status::not_understood) {
      result.diagnostics.push_back(left_alone_warning(entry));
    }
  }
  if (!changes.empty() && !build_links_dftracer(changes, workspace.settings)) {
    result.diagnostics.push_back(not_linked_note());
  }
  return result;
}

CommandResult run_remove(const Options& options) {
  CommandResult result;
  Workspace workspace = open_workspace(options, result);
  Removal removal = remove_annotations(read_with_context(workspace, Context::as_needed));
  save_or_diff(removal.changes, options, result);
  result.diagnostics = std::move(removal.diagnostics);
  result.refused_files = removal.refused_files;
  return result;
}

}  // namespace

std::string_view to_string(Subcommand subcommand) {
  switch (subcommand) {
    case Subcommand::check:
      return "check";
    case Subcommand::list:
      return "list";
    case Subcommand::apply:
      return "apply";
    case Subcommand::remove:
      return "remove";
  }
  return {};
}

int CommandResult::exit_status() const {
  if (refused_files > 0) return exit_bad_input;
  const auto fails = [this](const Diagnostic& each) { return each.severity >= failing; };
  return std::any_of(diagnostics.begin(), diagnostics.end(), fails) ? exit_fault : exit_fine;
}

CommandResult run_subcommand(Subcommand subcommand, const Options& options) {
  switch (subcommand) {
    case Subcommand::check:
      return run_check(options);
    case Subcommand::list:
      return run_list(options);
    case Subcommand::apply:
      return run_apply(options);
    case Subcommand::remove:
      return run_remove(options);
  }
  return {};
}

}  // namespace dft::annotate
