#include "probe/binary/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "probe/binary/features.h"
#include "probe/binary/relative_paths.h"
#include "support/files.h"

namespace dft::probe {
namespace {

void require_loadable(const ElfFile& file) {
  if (file.loadable()) return;
  if (file.kind == ElfKind::unreadable) {
    throw unreadable(file.path, file.problem, "name a program or a shared library");
  }
  if (file.kind == ElfKind::cut) {
    throw InputError(DiagnosticId::cut_binary,
                     fmt::format("{} is cut short: {}", file.path, file.problem));
  }
  const auto path = std::filesystem::path(file.path);
  const auto real = path.parent_path() / ".libs" / path.filename();
  throw InputError(DiagnosticId::not_a_binary,
                   fmt::format("{} is not a program or shared library: {}", file.path,
                               file.kind == ElfKind::object ? "it is an object file or a core dump"
                                                            : file.problem),
                   read_elf(real.string()).loadable()
                       ? "this is libtool's wrapper; name " + real.string()
                       : "name the linked program itself");
}

// What keeps the loader from being asked at all.
std::optional<Diagnostic> beyond_the_loader(const ElfFile& file) {
  if (file.machine != own_program().machine) {
    return Diagnostic{DiagnosticId::wrong_architecture,
                      fmt::format("{} is for {}, and this machine is {}", file.path, file.machine,
                                  own_program().machine),
                      {},
                      "audit it on the kind of machine that runs it, or build it for this one"};
  }
  if (file.kind == ElfKind::program && file.interpreter.empty()) {
    return Diagnostic{DiagnosticId::static_link,
                      file.path + " is linked statically, so DFTracer cannot trace it"};
  }
  if (file.kind == ElfKind::program && read_elf(file.interpreter).kind == ElfKind::unreadable) {
    return Diagnostic{DiagnosticId::load_failed,
                      "the program's loader does not exist here",
                      {file.interpreter},
                      "build the program on this system"};
  }
  return std::nullopt;
}

// Why asking the loader would run code that the file has chosen.
std::optional<Diagnostic> unsafe_to_ask(const ElfFile& file) {
  if (file.kind == ElfKind::program && !is_glibc_loader(file.interpreter)) {
    return Diagnostic{DiagnosticId::cannot_audit,
                      "the program's loader is not glibc's, and asking it could run the program",
                      {file.interpreter},
                      "build the program with glibc, which DFTracer's wheels need too"};
  }
  if (!file.audit_modules.empty()) {
    return Diagnostic{
        DiagnosticId::cannot_audit,
        file.path + " names an audit module, which the loader would run if it were asked",
        file.audit_modules,
        "audit a build without -Wl,--audit, or try this one with `dft-probe run`"};
  }
  return std::nullopt;
}

Diagnostic not_linked(const LoadMap& map, const Calls& calls) {
  for (const auto& folder : map.root.rpath) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      if (!starts_with(entry.path().filename().string(), "libdftracer")) continue;
      return {DiagnosticId::dftracer_dropped,
              "the rpath leads to DFTracer, but the linker dropped the library as unused",
              {"rpath  " + folder, "needs  " + join(map.root.needed, " ")}};
    }
  }
  return {DiagnosticId::not_linked,
          map.root.path + (calls.any() ? " calls DFTracer, but is not linked with it"
                                       : " is not linked with DFTracer"),
          {"needs  " + join(map.root.needed, " ")},
          calls.any() || map.root.kind == ElfKind::library
              ? "link with the flags of `dft-config --libs`"
              : "link with the flags of `dft-config --libs`, or trace its I/O as it is with "
                "`dft-probe run --preload`"};
}

Audit audit_loaded(const Loading& loading) {
  const auto& map = loading.map;
  Audit audit;
  audit.file = map.root.path;
  audit.is_program = map.root.kind == ElfKind::program;
  audit.resolves = map.resolves();
  audit.resolves_unaided = loading.resolves_unaided;
  audit.core = map.root.is_core()      ? map.root.path
               : map.core() != nullptr ? map.core()->file.path
                                       : "";
  audit.calls = find_calls(map);
  audit.libraries = libraries_of_interest(map);
  audit.diagnostics = loading.diagnostics;
  append(audit.diagnostics, find_relative_paths(map.root));
  for (const auto& library : map.libraries)
    append(audit.diagnostics, find_relative_paths(library.file));
  // A library that is missing may be the one that holds DFTracer, or calls it.
  if (!audit.resolves) return audit;
  append(audit.diagnostics, audit.core.empty() ? Diagnostics{not_linked(map, audit.calls)}
                                               : judge_calls(map, audit.calls));
  if (map.core() != nullptr)
    append(audit.diagnostics, find_static_hdf5(map.core()->file, map.root));
  return audit;
}

}  // namespace

Audit audit_binary(const std::string& path, const Environment& environment) {
  std::error_code ignored;
  const auto file =
      read_elf(std::filesystem::exists(path, ignored) ? path : find_program(path).value_or(path));
  require_loadable(file);
  const auto fault = beyond_the_loader(file);
  const auto danger = fault ? std::nullopt : unsafe_to_ask(file);
  if (fault || danger) {
    Audit audit;
    audit.file = file.path;
    audit.is_program = file.kind == ElfKind::program;
    audit.declined = danger.has_value();
    audit.diagnostics = {fault ? *fault : *danger};
    append(audit.diagnostics, find_relative_paths(file));
    return audit;
  }
  return audit_loaded(examine_loading(file, environment));
}

}  // namespace dft::probe
