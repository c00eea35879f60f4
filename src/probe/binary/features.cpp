#include "probe/binary/features.h"

#include <fmt/format.h>

#include <algorithm>

#include "dftracer/layers.h"

namespace dft::probe {

Diagnostics check_features(const ElfFile& core, const Words& required) {
  if (!core.has_symbols) return {};
  Diagnostics diagnostics;
  for (const auto& layer : dftracer::layers) {
    const auto is_wrapper = [&](const std::string& symbol) {
      return starts_with(symbol, layer.wrapper);
    };
    if (layer.wrapper == nullptr ||
        std::any_of(core.defined.begin(), core.defined.end(), is_wrapper))
      continue;
    const bool is_required = std::count(required.begin(), required.end(), layer.name) != 0;
    if (core.defines(layer.symbol)) {
      diagnostics.push_back(
          Diagnostic(DiagnosticId::feature_not_intercepted,
                     fmt::format("this DFTracer was built with {0}, but would record no {0} call",
                                 layer.title),
                     {fmt::format("{} has no wrappers: it does not know that {} release", core.path,
                                  layer.title)})
              .with_severity(is_required ? Severity::error : Severity::warning));
    } else if (is_required) {
      diagnostics.push_back({DiagnosticId::feature_missing,
                             fmt::format("this DFTracer was built without {}", layer.title),
                             {core.path}});
    }
  }
  return diagnostics;
}

Diagnostics find_static_hdf5(const ElfFile& core, const ElfFile& file) {
  const bool records_hdf5 =
      std::any_of(std::begin(dftracer::layers), std::end(dftracer::layers), [&](const auto& layer) {
        return std::string_view(layer.name) == "hdf5" && core.defines(layer.symbol);
      });
  if (!records_hdf5 || file.kind != ElfKind::program || !file.defines("H5open")) return {};
  return {{DiagnosticId::static_hdf5,
           "HDF5 is linked statically, so the program's HDF5 calls cannot be recorded",
           {file.path + " defines H5open"}}};
}

}  // namespace dft::probe
