#include "probe/binary/symbols.h"

#include <algorithm>

#include "dftracer/layers.h"
#include "dftracer/names.h"
#include "probe/base/words.h"

namespace dft::probe {
namespace {

bool shows_layer(std::string_view symbol) {
  return std::any_of(std::begin(dftracer::layers), std::end(dftracer::layers),
                     [&](const auto& layer) {
                       return symbol == layer.symbol ||
                              (layer.wrapper != nullptr && starts_with(symbol, layer.wrapper));
                     });
}

}  // namespace

bool is_interface(std::string_view symbol) {
  return dftracer::is_unprefixed_name(symbol) || starts_with(symbol, "_ZN8DFTracer");
}

bool starts_annotation(std::string_view symbol) {
  return symbol == "initialize_region" || starts_with(symbol, "_ZN8DFTracerC");
}

bool is_file_function(std::string_view symbol) {
  return is_one_of(symbol, {"open", "open64", "read", "write", "fopen", "fopen64"});
}

bool is_watched(std::string_view symbol) {
  if (starts_with(symbol, "_Z")) return starts_with(symbol, "_ZN8DFTracer") || shows_layer(symbol);
  return dftracer::is_unprefixed_name(symbol) || is_file_function(symbol) ||
         is_one_of(symbol, {"PMPI_Init", "PMPI_Get_version", "ompi_mpi_comm_world", "H5open"});
}

bool is_dftracer_library(std::string_view name) {
  return starts_with_any(name, {"libdftracer", "libbrahma", "libgotcha", "libcpp-logger"});
}

bool is_runtime_library(std::string_view name) {
  return starts_with_any(name, {"libc.", "libm.", "libdl.", "librt.", "libpthread.", "libgcc_s.",
                                "libstdc++.", "ld-", "ld64."});
}

}  // namespace dft::probe
