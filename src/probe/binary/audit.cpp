#include "probe/binary/audit.h"

#include <fmt/format.h>

#include <filesystem>

#include "dftracer/names.h"
#include "support/files.h"

namespace dft::probe {
namespace {

// ---- Files that cannot be audited

void require_loadable(const ElfFile& file) {
  if (file.loadable()) return;
  if (file.kind == ElfKind::unreadable) {
    throw unreadable(file.path, file.problem, "name a program or a shared library");
  }
  if (file.kind == ElfKind::cut) {
    throw InputError(DiagnosticId::cut_binary,
                     fmt::format("{} is cut short: {}", file.path, file.problem));
  }
  const std::string cause =
      file.kind == ElfKind::object ? "it is an object file or a core dump" : file.problem;
  Diagnostic refusal(DiagnosticId::not_a_binary,
                     fmt::format("{} is not a program or shared library: {}", file.path, cause));
  const std::filesystem::path path = file.path;
  const std::string wrapped = path.parent_path() / ".libs" / path.filename();
  if (read_elf(wrapped).loadable()) refusal.help = "this is libtool's wrapper; name " + wrapped;
  throw InputError(refusal);
}

// Finds a fault that keeps this system's loader from being asked at all.
std::optional<Diagnostic> unfit_for_loader(const ElfFile& file) {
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

// Finds a reason why asking the loader would run code that the file has chosen.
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

// ---- Paths that depend on the working directory

// The loader replaces $ORIGIN with an absolute folder. Its other variables, such as $LIB, give
// relative ones.
bool is_anchored(const std::string& path) {
  return starts_with_any(path + "/", {"$ORIGIN/", "${ORIGIN}"}) || starts_with(path, "/");
}

Words relative_entries(const ElfFile& file) {
  Words lines;
  if (has_word(file.rpath, "")) {
    lines.push_back(
        fmt::format("{} has an empty entry: [{}]", file.rpath_tag, join(file.rpath, ":")));
  }
  Words relative;
  for (const auto& entry : file.rpath) {
    if (!entry.empty() && !is_anchored(entry)) relative.push_back(entry);
  }
  if (!relative.empty()) {
    lines.push_back(
        fmt::format("{} has relative entries: {}", file.rpath_tag, join(relative, " ")));
  }
  for (const auto& name : file.needed) {
    if (contains(name, "/") && !is_anchored(name)) {
      lines.push_back("it needs a library by a relative path: " + name);
    }
  }
  return lines;
}

Diagnostics find_relative_paths(const ElfFile& file) {
  const auto evidence = relative_entries(file);
  if (evidence.empty()) return {};
  Diagnostic diagnostic(
      DiagnosticId::relative_rpath,
      file.path + " can load libraries from the working directory, where others may have put them",
      evidence);
  // DFTracer's own build always adds such entries after its prefix, and no link line of the user's
  // changes them.
  if (is_dftracer_library(file.soname)) {
    diagnostic.severity = Severity::note;
    diagnostic.help =
        "take them out with `patchelf --set-rpath`, or use a DFTracer wheel, which has none";
  }
  return {diagnostic};
}

// ---- The three stages

Diagnostic not_linked(const LoadMap& map, const TracerCalls& calls) {
  for (const auto& folder : map.root.rpath) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      if (!starts_with(entry.path().filename().string(), dftracer::library_prefix)) continue;
      return {DiagnosticId::dftracer_dropped,
              "the rpath leads to DFTracer, but the linker dropped the library as unused",
              {"rpath  " + folder, "needs  " + join(map.root.needed, " ")}};
    }
  }
  const char* fault =
      calls.any() ? " calls DFTracer, but is not linked with it" : " is not linked with DFTracer";
  Diagnostic error(DiagnosticId::not_linked, map.root.path + fault,
                   {"needs  " + join(map.root.needed, " ")});
  if (!calls.any() && map.root.kind == ElfKind::program) {
    error.help += ", or trace its I/O as it is with `dft-probe run --preload`";
  }
  return error;
}

StageResult link_stage(const Audit& audit) {
  if (!audit.core.empty()) return {StageId::link, Status::ok, audit.core};
  if (audit.resolves) return {StageId::link, Status::failed, ""};
  // A library that is missing may be the one that holds DFTracer.
  return {StageId::link, Status::skipped, "unknown, since it does not load"};
}

StageResult load_stage(const Audit& audit, const Diagnostics& faults) {
  if (has_error(faults)) return {StageId::load, Status::failed, ""};
  return {StageId::load, Status::ok,
          audit.resolves_unaided ? "with an empty environment" : "only with this LD_LIBRARY_PATH"};
}

StageResult calls_stage(const Audit& audit, const Diagnostics& faults) {
  if (!audit.resolves) return {StageId::calls, Status::skipped, "load failed"};
  if (audit.core.empty()) return {StageId::calls, Status::skipped, "link failed"};
  Words found;
  if (audit.calls.init) found.emplace_back("INIT");
  if (audit.calls.annotations) found.emplace_back("annotations");
  if (audit.calls.fini) found.emplace_back("FINI");
  if (found.empty()) found.emplace_back("none");
  return {StageId::calls, status_of(faults), "found: " + join(found, ", ")};
}

std::string core_in(const LoadMap& map) {
  if (map.root.is_core()) return map.root.path;
  return map.core() != nullptr ? map.core()->file.path : "";
}

// Starts an audit with what was found about loading, and with the file's own relative paths.
Audit start_audit(const ElfFile& file, const Diagnostics& load_faults) {
  Audit audit;
  audit.file = file.path;
  audit.is_program = file.kind == ElfKind::program;
  audit.diagnostics = load_faults;
  append(audit.diagnostics, find_relative_paths(file));
  return audit;
}

Audit audit_unfit(const ElfFile& file, const Diagnostic& fault) {
  Audit audit = start_audit(file, {fault});
  audit.stages = {link_stage(audit), load_stage(audit, {fault}), calls_stage(audit, {})};
  return audit;
}

Audit audit_declined(const ElfFile& file, const Diagnostic& danger) {
  Audit audit = start_audit(file, {danger});
  audit.declined = true;
  for (const StageId stage : {StageId::link, StageId::load, StageId::calls}) {
    audit.stages.push_back({stage, Status::skipped, "the loader was not asked"});
  }
  return audit;
}

Audit audit_loaded(const Loading& loading) {
  const LoadMap& map = loading.map;
  Audit audit = start_audit(map.root, loading.diagnostics);
  audit.resolves = map.resolves();
  audit.resolves_unaided = loading.resolves_unaided;
  audit.core = core_in(map);
  audit.calls = find_calls(map);
  audit.libraries = libraries_of_interest(map);
  for (const Library& library : map.libraries) {
    append(audit.diagnostics, find_relative_paths(library.file));
  }

  Diagnostics call_faults;
  if (audit.resolves && audit.core.empty()) {
    audit.diagnostics.push_back(not_linked(map, audit.calls));
  } else if (audit.resolves) {
    call_faults = judge_calls(map, audit.calls);
    append(call_faults, find_untraceable_calls(map));
    append(audit.diagnostics, call_faults);
  }
  audit.stages = {link_stage(audit), load_stage(audit, loading.diagnostics),
                  calls_stage(audit, call_faults)};
  return audit;
}

}  // namespace

Audit audit_binary(const std::string& path, const Environment& environment) {
  std::error_code ignored;
  const bool exists = std::filesystem::exists(path, ignored);
  const ElfFile file = read_elf(exists ? path : find_program(path).value_or(path));
  require_loadable(file);
  if (const auto fault = unfit_for_loader(file)) return audit_unfit(file, *fault);
  if (const auto danger = unsafe_to_ask(file)) return audit_declined(file, *danger);
  return audit_loaded(examine_loading(file, environment));
}

}  // namespace dft::probe
