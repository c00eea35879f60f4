#include "annotate/model/clashes.h"

#include "annotate/model/includes.h"
#include "dftracer/names.h"

namespace dft::annotate {
namespace {

// The front header keeps every other name of DFTracer's out of the program's way.
bool is_library_function(std::string_view name) {
  return dftracer::is_unprefixed_name(name) && !dftracer::is_looked_up_name(name);
}

}  // namespace

Clashes::Clashes(const Files& files) {
  for (const auto& file : files) {
    const auto consider = [&](std::string_view name, Offset offset) {
      if (is_library_function(name)) candidates_.emplace(file.get(), Clash{name, file.get(), offset});
    };
    // DFTracer's own headers, or a copy of them in the tree.
    if (contains(file->location.native(), "/dftracer/") && file->is_header) continue;
    for (const DeclaredName& declared : file->names) {
      if (declared.is_global) consider(declared.name, declared.offset);
    }
    for (const Macro& macro : file->macros) consider(macro.name, macro.begin);
    for (const Function& function : file->functions) {
      if (!function.owner.empty()) continue;
      consider(function.name, function.name_offset);
      if (!file->is_cpp && !function.has(is_static) && is_library_function(function.name)) {
        with_library_.push_back(&function);
      }
    }
  }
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
