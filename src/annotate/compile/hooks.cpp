#include "annotate/compile/hooks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "annotate/fortran/procedures.h"
#include "annotate/project/tree.h"
#include "annotate/select/patterns.h"
#include "dftracer/hook_marks.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;
namespace mark = dftracer::hook_mark;

using Names = std::set<std::string>;

std::string exclusion_mark(std::string_view pattern) {
  std::string symbol(mark::exclude);
  for (const unsigned char byte : pattern) symbol += fmt::format("{:02x}", byte);
  return symbol;
}

// gcc leaves out whatever has an excluded text anywhere in its name. So this keeps only the
// `unwanted` texts that are part of no `wanted` name, and that fit in a list with commas.
Names safe_to_exclude(const Names& unwanted, const Names& wanted) {
  const std::string all_wanted = fmt::format("{}", fmt::join(wanted, "\n"));
  Names safe;
  for (const std::string& name : unwanted) {
    if (!contains(all_wanted, name) && !contains(name, ",")) safe.insert(name);
  }
  return safe;
}

class HookPlanner {
 public:
  explicit HookPlanner(const CompilerCall& call) : call_(call) {}

  void add(const std::string& source) {
    const fs::path location = fs::canonical(source);
    const std::optional<fs::path> root = project_root(location.parent_path());
    const Settings settings = read_settings(root.value_or(location.parent_path()));
    if (fs::exists(settings.root / settings_file_name)) {
      hooks_.settings_files.insert(settings.root / settings_file_name);
    }

    fortran::IncludeSearch search;
    search.folders.assign(call_.quote_folders.begin(), call_.quote_folders.end());
    search.folders.insert(search.folders.end(), call_.include_folders.begin(),
                          call_.include_folders.end());
    const std::vector<fortran::Procedure> procedures = fortran::read_procedures(source, search);
    // Its procedures may all be in included files that were not found.
    bool needs_hooks = procedures.empty() && !settings.excludes(location);
    for (const fortran::Procedure& procedure : procedures) {
      if (fortran::is_selected(procedure, settings)) {
        needs_hooks = true;
        wanted_.insert(procedure.name);
      } else {
        unwanted_.insert(procedure.name);
      }
      if (fortran::is_excluded(procedure, settings)) {
        excluded_.emplace(procedure.name, procedure.span_name);
      }
      if (!procedure.is_program) continue;
      program_ = procedure.name;
      // These warnings go with the main program, so that a build shows them once.
      if (root) append(hooks_.warnings, idle_patterns_below(*root));
    }
    if (needs_hooks) hooks_.sources.push_back(source);
    // The guard applies these patterns to the procedures that only the compiler sees.
    for (const std::string& pattern : settings.exclude_functions) {
      if (!names_file(pattern)) marks_.insert(exclusion_mark(pattern));
    }
  }

  Hooks finish() && {
    if (hooks_.sources.empty()) return std::move(hooks_);
    hooks_.options.emplace_back("-finstrument-functions");
    // Without its hooks, a procedure can be inlined and vectorised as ever.
    const Names without_hooks = safe_to_exclude(unwanted_, wanted_);
    add_list("-finstrument-functions-exclude-function-list", without_hooks);
    add_list("-finstrument-functions-exclude-file-list", c_file_patterns());
    for (const auto& [name, span_name] : excluded_) {
      if (without_hooks.count(name) == 0) marks_.insert(exclusion_mark(span_name));
    }
    add_marks();
    return std::move(hooks_);
  }

 private:
  void add_list(std::string_view option, const Names& names) {
    if (!names.empty()) {
      hooks_.options.push_back(fmt::format("{}={}", option, fmt::join(names, ",")));
    }
  }

  // C and C++ sources in the same call have spans of their own.
  Names c_file_patterns() const {
    Names patterns;
    for (const CompilerInput& input : call_.sources()) {
      patterns.insert({call_.name_of(input), ".h", "/include/c++/"});
    }
    return safe_to_exclude(patterns, {hooks_.sources.begin(), hooks_.sources.end()});
  }

  void add_marks() {
    if (call_.uses_lto && call_.stops_before_link) {
      // gcc drops the assembler's options unless all the objects that it optimises together have
      // the same. So only the main program has marks, and stays out of that. For a library, dft-cc
      // marks the link.
      if (program_.empty()) return;
      hooks_.options.emplace_back("-fno-lto");
    }
    marks_.emplace(mark::annotated);
    if (!program_.empty()) marks_.insert(fmt::format("{}{}", mark::program, program_));
    hooks_.options.push_back(fmt::format("-Wa,--defsym,{}=1", fmt::join(marks_, "=1,--defsym,")));
  }

  const CompilerCall& call_;
  Hooks hooks_;
  Names wanted_;
  Names unwanted_;
  // The name and the span name of each procedure that the settings exclude.
  std::set<std::pair<std::string, std::string>> excluded_;
  Names marks_;
  std::string program_;
};

}  // namespace

Hooks hooks_for(const CompilerCall& call) {
  HookPlanner planner(call);
  for (const CompilerInput& input : call.fortran_sources()) planner.add(call.name_of(input));
  return std::move(planner).finish();
}

}  // namespace dft::annotate
