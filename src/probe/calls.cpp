#include "probe/calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "probe/symbols.h"
#include "trace/verdict.h"

namespace dft::probe {
namespace {

std::vector<const ElfFile*> users_files(const LoadMap& map) {
  std::vector<const ElfFile*> files{&map.root};
  for (const auto& library : map.libraries) {
    if (!library.file.is_core() && !is_dftracer_library(file_name(library.name))) files.push_back(&library.file);
  }
  return files;
}

Diagnostic name_clash(const std::string& symbol, const std::string& file, bool wins) {
  return {Severity::error,
          "name-clash",
          wins ? fmt::format("the program's own {0}() would be called in place of DFTracer's", symbol)
               : fmt::format("DFTracer's {0}() would be called in place of a library's own", symbol),
          {fmt::format("{} defines {}", file, symbol)},
          fmt::format("rename that {}, or make it static", symbol)};
}

Diagnostics find_clashes(const LoadMap& map, const Library& core, const Calls& calls) {
  Diagnostics diagnostics;
  const auto position = [&map](const ElfFile* file) {
    return std::find_if(map.libraries.begin(), map.libraries.end(), [file](auto& one) { return &one.file == file; });
  };
  for (const ElfFile* file : users_files(map)) {
    const bool wins = file == &map.root || position(file) < position(&core.file);
    // Where nothing calls DFTracer, a function that comes first captures nothing.
    if (wins && !calls.any()) continue;
    for (const auto& symbol : file->defined) {
      if (is_c_interface(symbol) && core.file.defines(symbol))
        diagnostics.push_back(name_clash(symbol, file->path, wins));
    }
  }
  // With -fvisibility=hidden the linker binds the call, and the dynamic symbols show nothing.
  if (diagnostics.empty() && calls.init && !calls.fini && has_hidden_function(map.root.path, "finalize")) {
    diagnostics.push_back(name_clash("finalize", map.root.path, true));
  }
  return diagnostics;
}

}  // namespace

Calls find_calls(const LoadMap& map) {
  Calls calls;
  for (const ElfFile* file : users_files(map)) {
    calls.init = calls.init || file->imports("initialize_main") || file->imports("initialize_no_bind");
    calls.fini = calls.fini || file->imports("finalize");
    calls.annotations =
        calls.annotations || std::any_of(file->imported.begin(), file->imported.end(), starts_annotation);
  }
  // Anybody's finalize() looks the same.
  calls.fini = calls.fini && (calls.init || calls.annotations);
  return calls;
}

std::optional<Diagnostic> find_unseen_files(const ElfFile& program) {
  if (std::none_of(program.imported.begin(), program.imported.end(), is_openat)) return std::nullopt;
  return Diagnostic{Severity::note,
                    "unseen-files",
                    file_name(program.path) + " calls openat(), so a whole trace may still lack its reads and writes",
                    {trace::openat_gap},
                    "compare the report's bytes with the files' sizes; open() and fopen() are recorded"};
}

std::optional<Diagnostic> find_garbled_call(const ElfFile& program) {
  const auto call = std::find_if(program.imported.begin(), program.imported.end(), is_execl);
  if (call == program.imported.end()) return std::nullopt;
  return Diagnostic{
      Severity::warning,
      "garbled-call",
      fmt::format("{} calls {}(), which gets wrong arguments while DFTracer traces", file_name(program.path), *call),
      {},
      "call execv() or execvp() instead, or build with `dft-cc --annotate`, which does so"};
}

Diagnostics judge_calls(const LoadMap& map, const Calls& calls) {
  const Library* core = map.core();
  if (core == nullptr || !map.root.has_symbols) return {};
  if (auto clashes = find_clashes(map, *core, calls); !clashes.empty()) return clashes;
  // A library leaves INIT and FINI to its program.
  if (map.root.kind != ElfKind::program || calls.starts_and_ends()) return {};
  if (!calls.any()) {
    return {{Severity::note,
             "link-only",
             "the program calls nothing in DFTracer, so by itself it starts no trace",
             {},
             "start it with `dft-probe run`, which then preloads what traces its I/O"}};
  }
  if (!calls.init) {
    return {{Severity::error,
             "init-missing",
             "the program is annotated but never calls INIT, so no I/O would be traced",
             {"neither it nor its libraries call initialize_main(), which the INIT macros use"},
             "call DFTRACER_C_INIT(NULL, NULL, NULL) first in main and DFTRACER_C_FINI() last (in C++, "
             "DFTRACER_CPP_...), as `dft-annotate apply` "
             "does"}};
  }
  return {
      {Severity::error,
       "fini-missing",
       "the program never calls FINI, so a return from main would lose its trace",
       {"nothing calls DFTracer's finalize(); if FINI is there, a global finalize() of your own has taken the call"},
       "call DFTRACER_C_FINI() or DFTRACER_CPP_FINI() on every way out of main, as `dft-annotate apply` does"}};
}

}  // namespace dft::probe
