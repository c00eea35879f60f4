#include "probe/binary/calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "dftracer/names.h"
#include "probe/binary/symbols.h"
#include "support/files.h"

namespace dft::probe {
namespace {

std::vector<const ElfFile*> users_files(const LoadMap& map) {
  std::vector<const ElfFile*> files{&map.root};
  for (const auto& library : map.libraries) {
    if (!library.file.is_core() && !is_dftracer_library(file_name(library.name)))
      files.push_back(&library.file);
  }
  return files;
}

bool calls_init(const ElfFile& file) {
  return file.imports("initialize_main") || file.imports("initialize_no_bind");
}

// The front header's INIT arranges for FINI, and neither calls a function of the program's own.
bool has_front_headers_init(const LoadMap& map) {
  const auto files = users_files(map);
  return std::any_of(files.begin(), files.end(), [](const ElfFile* file) {
    return calls_init(*file) && contains(read_file(file->path), dftracer::library_symbol);
  });
}

Diagnostic name_clash(const std::string& symbol, const std::string& file, bool wins) {
  return {
      DiagnosticId::name_clash,
      wins ? fmt::format("the program's own {0}() would be called in place of DFTracer's", symbol)
           : fmt::format("DFTracer's {0}() would be called in place of a library's own", symbol),
      {fmt::format("{} defines {}", file, symbol)},
      fmt::format("rename that {}, or make it static", symbol)};
}

}  // namespace

Diagnostics find_name_clashes(const LoadMap& map, const Calls& calls) {
  const Library* core = map.core();
  if (core == nullptr || !map.root.has_symbols) return {};
  Diagnostics diagnostics;
  const auto position = [&map](const ElfFile* file) {
    return std::find_if(map.libraries.begin(), map.libraries.end(),
                        [file](auto& one) { return &one.file == file; });
  };
  for (const ElfFile* file : users_files(map)) {
    const bool wins = file == &map.root || position(file) < position(&core->file);
    // Where nothing calls DFTracer, a function that comes first captures nothing.
    if (wins && !calls.any()) continue;
    for (const auto& symbol : file->defined) {
      if (!dftracer::is_unprefixed_name(symbol) || !core->file.defines(symbol)) continue;
      if (wins && dftracer::is_looked_up_name(symbol) && has_front_headers_init(map)) continue;
      diagnostics.push_back(name_clash(symbol, file->path, wins));
    }
  }
  // With -fvisibility=hidden the linker binds the call, and the dynamic symbols show nothing.
  if (diagnostics.empty() && calls.init && !calls.fini &&
      has_hidden_function(map.root.path, "finalize")) {
    diagnostics.push_back(name_clash("finalize", map.root.path, true));
  }
  return diagnostics;
}

Calls find_calls(const LoadMap& map) {
  Calls calls;
  for (const ElfFile* file : users_files(map)) {
    calls.init = calls.init || calls_init(*file);
    calls.fini = calls.fini || file->imports("finalize");
    calls.annotations = calls.annotations || std::any_of(file->imported.begin(),
                                                         file->imported.end(), starts_annotation);
  }
  // Anybody's finalize() looks the same.
  calls.fini = calls.fini && (calls.init || calls.annotations);
  calls.fini = calls.fini || has_front_headers_init(map);
  return calls;
}

Diagnostics judge_calls(const LoadMap& map, const Calls& calls) {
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
           "the program never calls FINI, so without `dft-probe run` a return from main loses its "
           "trace",
           {"nothing calls DFTracer's finalize(); if FINI is there, a global finalize() of your "
            "own has taken the call"}}};
}

}  // namespace dft::probe
