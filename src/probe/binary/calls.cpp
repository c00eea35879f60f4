#include "probe/binary/calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "dftracer/layers.h"
#include "dftracer/names.h"
#include "support/files.h"

namespace dft::probe {
namespace {

// The root and its libraries, without DFTracer's own.
std::vector<const ElfFile*> users_files(const LoadMap& map) {
  std::vector<const ElfFile*> files{&map.root};
  for (const auto& library : map.libraries) {
    if (!library.file.is_core() && !is_dftracer_library(file_name(library.name))) {
      files.push_back(&library.file);
    }
  }
  return files;
}

bool calls_init(const ElfFile& file) {
  return file.imports("initialize_main") || file.imports("initialize_no_bind");
}

// The INIT of the kit's front header also arranges for FINI. It looks DFTracer's functions up in
// the core, so a function of the program's own cannot take those calls.
bool has_front_headers_init(const LoadMap& map) {
  const auto files = users_files(map);
  return std::any_of(files.begin(), files.end(), [](const ElfFile* file) {
    return calls_init(*file) && contains(read_file(file->path), dftracer::library_symbol);
  });
}

// Whether the loader would look a symbol up in `file` before it looks in the core.
bool precedes_core(const ElfFile& file, const LoadMap& map) {
  if (&file == &map.root) return true;
  for (const Library& library : map.libraries) {
    if (library.file.is_core()) break;
    if (&library.file == &file) return true;
  }
  return false;
}

Diagnostic name_clash(const std::string& symbol, const ElfFile& file, const LoadMap& map) {
  const std::string message =
      precedes_core(file, map)
          ? fmt::format("the program's own {}() would be called in place of DFTracer's", symbol)
          : fmt::format("DFTracer's {}() would be called in place of a library's own", symbol);
  return {DiagnosticId::name_clash,
          message,
          {fmt::format("{} defines {}", file.path, symbol)},
          fmt::format("rename that {}, or make it static", symbol)};
}

bool records_hdf5(const ElfFile& core) {
  return std::any_of(
      std::begin(dftracer::layers), std::end(dftracer::layers), [&](const auto& layer) {
        return std::string_view(layer.name) == dftracer::hdf5_layer && core.defines(layer.symbol);
      });
}

}  // namespace

Diagnostics find_name_clashes(const LoadMap& map, const TracerCalls& calls) {
  const Library* core = map.core();
  if (core == nullptr || !map.root.has_symbols) return {};
  // A function that precedes the core captures only the calls that the linker binds to DFTracer.
  const bool has_bound_calls = calls.any() && !has_front_headers_init(map);
  Diagnostics diagnostics;
  for (const ElfFile* file : users_files(map)) {
    if (!has_bound_calls && precedes_core(*file, map)) continue;
    for (const auto& symbol : file->defined) {
      if (!dftracer::is_unprefixed_name(symbol) || !core->file.defines(symbol)) continue;
      diagnostics.push_back(name_clash(symbol, *file, map));
    }
  }
  // With -fvisibility=hidden the linker binds the call, and the dynamic symbols show nothing.
  if (diagnostics.empty() && calls.init && !calls.fini &&
      has_hidden_function(map.root.path, "finalize")) {
    diagnostics.push_back(name_clash("finalize", map.root, map));
  }
  return diagnostics;
}

TracerCalls find_calls(const LoadMap& map) {
  TracerCalls calls;
  for (const ElfFile* file : users_files(map)) {
    const SymbolNames& imported = file->imported;
    if (calls_init(*file)) calls.init = true;
    if (file->imports("finalize")) calls.fini = true;
    if (std::any_of(imported.begin(), imported.end(), starts_annotation)) calls.annotations = true;
  }
  // With no other call to DFTracer, that finalize() is some other library's.
  if (!calls.init && !calls.annotations) calls.fini = false;
  if (has_front_headers_init(map)) calls.fini = true;
  return calls;
}

Diagnostics judge_calls(const LoadMap& map, const TracerCalls& calls) {
  if (map.core() == nullptr || !map.root.has_symbols) return {};
  if (auto clashes = find_name_clashes(map, calls); !clashes.empty()) return clashes;
  // A library leaves INIT and FINI to its program.
  if (map.root.kind != ElfKind::program || calls.starts_and_ends()) return {};
  if (!calls.any()) {
    return {{DiagnosticId::link_only,
             "the program calls nothing in DFTracer, so by itself it starts no trace"}};
  }
  if (!calls.init) {
    return {
        {DiagnosticId::init_missing,
         "the program is annotated but never calls INIT, so only `dft-probe run` can trace its I/O",
         {"neither it nor its libraries call initialize_main(), which the INIT macros use"}}};
  }
  return {{DiagnosticId::fini_missing,
           "the program never calls FINI, "
           "so without `dft-probe run` a return from main loses its trace",
           {"nothing calls DFTracer's finalize(); "
            "if FINI is there, a global finalize() of your own has taken the call"}}};
}

Diagnostics find_untraceable_calls(const LoadMap& map) {
  if (map.core() == nullptr) return {};
  Diagnostics diagnostics;
  const bool holds_hdf5 = map.root.kind == ElfKind::program && map.root.defines("H5open");
  if (holds_hdf5 && records_hdf5(map.core()->file)) {
    diagnostics.push_back(
        {DiagnosticId::static_hdf5,
         "HDF5 is linked statically, so the program's HDF5 calls cannot be recorded",
         {map.root.path + " defines H5open"}});
  }
  for (const ElfFile* file : users_files(map)) {
    if (!file->imports(function_hook) || has_symbol_table(file->path)) continue;
    diagnostics.push_back({DiagnosticId::stripped_program,
                           "Fortran procedures get no spans without their names",
                           {file->path + " has no symbol table"}});
  }
  return diagnostics;
}

}  // namespace dft::probe
