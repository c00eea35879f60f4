#include "annotate/select/patterns.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/fortran/procedures.h"
#include "annotate/project/inputs.h"
#include "annotate/select/selection.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

class PatternChecker {
 public:
  PatternChecker(const Project& project, const Settings& settings)
      : project_(project), settings_(settings) {}

  std::vector<Diagnostic> run() && {
    for (const std::string& pattern : settings_.exclude_files) {
      if (!matches_file(pattern)) {
        report_no_match("exclude-files", pattern, "file",
                        "paths start at the settings file's folder");
      }
    }
    for (const std::string& pattern : settings_.exclude_functions) {
      if (functions_for(pattern).empty() && procedures_for(pattern).empty()) {
        report_no_match("exclude-functions", pattern, "function");
      }
    }
    for (const std::string& pattern : settings_.include_functions) check_inclusion(pattern);
    for (const auto& [pattern, comp] : settings_.comps) check_comp(pattern);
    return std::move(warnings_);
  }

 private:
  // Generated and ignored files count, since a compile can meet them.
  bool matches_file(const std::string& pattern) const {
    const auto matches = [&](const fs::path& file) {
      return path_matches(pattern, file, settings_.root);
    };
    const Files& files = project_.files();
    if (std::any_of(files.begin(), files.end(),
                    [&](const auto& file) { return matches(file->location()); })) {
      return true;
    }
    std::error_code unreadable;
    fs::recursive_directory_iterator entry(
        settings_.root, fs::directory_options::skip_permission_denied, unreadable);
    for (; entry != fs::recursive_directory_iterator(); entry.increment(unreadable)) {
      if (matches(entry->path())) return true;
    }
    return false;
  }

  std::vector<const Function*> functions_for(const std::string& pattern) const {
    const FunctionPatterns patterns{pattern};
    std::vector<const Function*> found;
    for (const Function* function : project_.graph().functions()) {
      if (settings_.matches(patterns, *function)) found.push_back(function);
    }
    return found;
  }

  std::vector<const fortran::Procedure*> procedures_for(const std::string& pattern) {
    if (!procedures_) procedures_ = fortran::procedures_among({settings_.root});
    std::vector<const fortran::Procedure*> found;
    for (const fortran::Procedure& procedure : *procedures_) {
      if (settings_.matches({pattern}, procedure.as_named())) found.push_back(&procedure);
    }
    return found;
  }

  // `dft-cc --annotate` can give a span to more functions than `apply`, so it is the judge.
  void check_inclusion(const std::string& pattern) {
    if (!selection_) selection_.emplace(project_, settings_, Destination::compiled_copy);
    std::vector<std::string> reasons;
    for (const Function* function : functions_for(pattern)) {
      const Choice choice = selection_->choose(*function, selection_->obstacle_in(*function->file));
      const bool is_in_excluded_file = settings_.excludes(function->file->location());
      if (!is_in_excluded_file &&
          (choice.status == Status::selected || choice.status == Status::annotated)) {
        return;
      }
      reasons.push_back(fmt::format("{}: {}", function->qualified_name(),
                                    is_in_excluded_file ? "in an excluded file" : choice.reason));
    }
    for (const fortran::Procedure* procedure : procedures_for(pattern)) {
      if (fortran::is_selected(*procedure, settings_)) return;
      reasons.push_back(fmt::format("{}: {}", procedure->span_name,
                                    procedure->is_offloaded ? "can run on a GPU" : "excluded"));
    }
    if (reasons.empty()) {
      report_no_match("include-functions", pattern, "function");
    } else {
      report_no_effect("include-functions", pattern, first_few(std::move(reasons)));
    }
  }

  void check_comp(const std::string& pattern) {
    if (!functions_for(pattern).empty()) return;
    if (procedures_for(pattern).empty()) {
      report_no_match("[comp]", pattern, "function");
    } else {
      report_no_effect("[comp]", pattern,
                       {"it matches only Fortran procedures, whose spans have no tags"});
    }
  }

  void report_no_match(std::string_view key, const std::string& pattern, std::string_view noun,
                       std::string help = {}) {
    warnings_.push_back(
        {DiagnosticId::no_match,
         fmt::format("no {} matches '{}' of {} in {}", noun, pattern, key, settings_file_name),
         {},
         std::move(help)});
  }

  void report_no_effect(std::string_view key, const std::string& pattern,
                        std::vector<std::string> reasons) {
    warnings_.push_back(
        {DiagnosticId::cannot_apply,
         fmt::format("'{}' of {} in {} has no effect", pattern, key, settings_file_name),
         std::move(reasons)});
  }

  const Project& project_;
  const Settings& settings_;
  // Most settings need neither of these.
  std::optional<Selection> selection_;
  std::optional<std::vector<fortran::Procedure>> procedures_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace

std::vector<Diagnostic> idle_patterns(const Project& project, const Settings& settings) {
  return PatternChecker(project, settings).run();
}

std::vector<Diagnostic> idle_patterns_below(const fs::path& root) {
  if (!fs::exists(root / settings_file_name)) return {};
  const Workspace workspace = whole_project(root);
  return idle_patterns(Project(read_inputs(workspace.inputs)), workspace.settings);
}

}  // namespace dft::annotate
