#include "annotate/analysis/clashes.h"

#include <algorithm>

#include "annotate/project/sources.h"
#include "dftracer/names.h"

namespace dft::annotate {
namespace {

// The front header keeps every other name of DFTracer's out of the program's way.
bool is_library_function(std::string_view name) {
  return dftracer::is_unprefixed_name(name) && !dftracer::is_looked_up_name(name);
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
    const auto consider = [&](std::string_view name, Offset offset) {
      if (is_library_function(name))
        candidates_.emplace(file.get(), Clash{name, file.get(), offset});
    };
    // DFTracer's own headers, or a copy of them in the tree.
    if (contains(file->location().native(), "/dftracer/") && file->is_header()) continue;
    for (const DeclaredName& declared : file->parsed->names) {
      if (declared.is_global) consider(declared.name, declared.offset);
    }
    for (const Macro& macro : file->parsed->macros) consider(macro.name, macro.begin);
    for (const Function& function : file->functions) {
      if (!function.owner.empty()) continue;
      consider(function.name, function.name_offset);
      if (!file->is_cpp() && !function.has(is_static) && is_library_function(function.name)) {
        with_library_.push_back(&function);
      }
    }
  }
  for (const Function* clash : with_library_) {
    const SourceFile& home = *clash->file;
    const bool is_loose = !has_main(files, graph, graph.link_group_of(home));
    for (const auto& file : files) {
      if (graph.link_group_of(*file) == graph.link_group_of(home) ||
          (is_loose && file->location().parent_path() == home.location().parent_path()))
        reached_groups_.emplace(clash, graph.link_group_of(*file));
    }
  }
}

bool Clashes::may_reach(const Function& clash, const SourceFile& file) const {
  return reached_groups_.count({&clash, graph_.link_group_of(file)}) > 0;
}

std::optional<Clash> Clashes::with_header(const SourceFile& file) const {
  if (candidates_.empty()) return std::nullopt;
  for (const SourceFile* seen : include_closure(file)) {
    const auto clash = candidates_.find(seen);
    if (clash != candidates_.end()) return clash->second;
  }
  return std::nullopt;
}

}  // namespace dft::annotate
