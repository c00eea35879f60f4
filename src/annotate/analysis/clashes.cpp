#include "annotate/analysis/clashes.h"

#include <algorithm>

#include "annotate/project/sources.h"
#include "dftracer/names.h"

namespace dft::annotate {
namespace {

// The front header keeps every other name of DFTracer's out of the program's way.
bool is_library_function(std::string_view name) {
  return dftracer::is_unprefixed_name(name) && !dftracer::is_hidden_by_front_header(name);
}

// The tree may hold DFTracer itself, or a copy of its headers.
bool is_dftracer_header(const SourceFile& file) {
  return file.is_header() && contains(file.location().native(), "/dftracer/");
}

bool has_main(const Files& files, const CallGraph& graph, LinkGroup group) {
  return std::any_of(files.begin(), files.end(), [&](const auto& file) {
    return graph.link_group_of(*file) == group &&
           std::any_of(file->functions.begin(), file->functions.end(),
                       [](const Function& each) { return each.is_main(); });
  });
}

}  // namespace

Clashes::Clashes(const Files& files, const CallGraph& graph) : graph_(graph) {
  for (const auto& file : files) {
    if (!is_dftracer_header(*file)) add_names_of(*file);
  }
  for (const Function* clash : with_library_) add_groups_reached_by(*clash, files);
}

void Clashes::add_names_of(const SourceFile& file) {
  const auto consider = [&](std::string_view name, Offset offset) {
    if (is_library_function(name)) first_in_file_.emplace(&file, Clash{name, &file, offset});
  };
  for (const DeclaredName& declared : file.parsed->names) {
    if (declared.is_global) consider(declared.name, declared.offset);
  }
  for (const Macro& macro : file.parsed->macros) consider(macro.name, macro.begin);
  for (const Function& function : file.functions) {
    if (!function.owner.empty()) continue;
    consider(function.name, function.name_offset);
    const bool has_c_linkage = !file.is_cpp() && !function.has(is_static);
    if (has_c_linkage && is_library_function(function.name)) with_library_.push_back(&function);
  }
}

void Clashes::add_groups_reached_by(const Function& clash, const Files& files) {
  const SourceFile& home = *clash.file;
  const LinkGroup own_group = graph_.link_group_of(home);
  // A group without a main is linked into some other program, most likely one in its folder.
  const bool is_library = !has_main(files, graph_, own_group);
  for (const auto& file : files) {
    const LinkGroup group = graph_.link_group_of(*file);
    const bool shares_folder = file->location().parent_path() == home.location().parent_path();
    if (group == own_group || (is_library && shares_folder)) reached_groups_.emplace(&clash, group);
  }
}

bool Clashes::may_reach(const Function& clash, const SourceFile& file) const {
  return reached_groups_.count({&clash, graph_.link_group_of(file)}) > 0;
}

std::optional<Clash> Clashes::with_header(const SourceFile& file) const {
  if (first_in_file_.empty()) return std::nullopt;
  for (const SourceFile* seen : include_closure(file)) {
    const auto clash = first_in_file_.find(seen);
    if (clash != first_in_file_.end()) return clash->second;
  }
  return std::nullopt;
}

}  // namespace dft::annotate
