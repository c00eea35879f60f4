#include "probe/binary/elf_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <system_error>

#include "dftracer/layers.h"
#include "dftracer/names.h"
#include "probe/binary/elf_image.h"

namespace dft::probe {
namespace {

// How the mangled names of the class DFTracer begin, and those of its constructors.
constexpr std::string_view tracer_class = "_ZN8DFTracer";
constexpr std::string_view tracer_constructor = "_ZN8DFTracerC";

bool shows_layer(std::string_view symbol) {
  return std::any_of(std::begin(dftracer::layers), std::end(dftracer::layers),
                     [&](const auto& layer) { return symbol == layer.symbol; });
}

// A large C++ library has tens of thousands of symbols, so only these are kept.
bool is_watched(std::string_view symbol) {
  if (starts_with(symbol, "_Z")) return starts_with(symbol, tracer_class) || shows_layer(symbol);
  return dftracer::is_unprefixed_name(symbol) || is_file_function(symbol) ||
         symbol == function_hook ||
         is_one_of(symbol, {"PMPI_Init", "PMPI_Get_version", "ompi_mpi_comm_world", "H5open"});
}

ElfKind kind_of_type(int type) {
  if (type == ET_EXEC) return ElfKind::program;
  return type == ET_DYN ? ElfKind::library : ElfKind::object;
}

std::string machine_of(const ElfIdentity& identity) {
  constexpr std::array<std::pair<int, const char*>, 7> families{{{EM_X86_64, "x86"},
                                                                 {EM_386, "x86"},
                                                                 {EM_AARCH64, "Arm"},
                                                                 {EM_ARM, "Arm"},
                                                                 {EM_PPC64, "POWER"},
                                                                 {EM_RISCV, "RISC-V"},
                                                                 {EM_S390, "IBM Z"}}};
  auto family = fmt::format("machine {}", identity.machine);
  for (const auto& [number, name] : families) {
    if (number == identity.machine) family = name;
  }
  return fmt::format("{}-bit {}{}", identity.bits, identity.big_endian ? "big-endian " : "",
                     family);
}

std::string what_it_is(std::string_view start) {
  if (start.empty()) return "it is empty";
  if (starts_with(start, "#!")) return "it is a script";
  if (starts_with(start, "!<arch>")) return "it is a static archive";
  return "it does not start as an ELF file does";
}

// Unlike split, this keeps empty entries, which the loader reads as the working directory. It
// ignores an empty list.
Words search_path_entries(std::string_view list) {
  Words entries;
  for (std::size_t start = 0; !list.empty() && start <= list.size();) {
    const auto end = std::min(list.find(':', start), list.size());
    entries.emplace_back(list.substr(start, end - start));
    start = end + 1;
  }
  return entries;
}

void read_dynamic_entries(const ElfImage& image, ElfFile& file) {
  const auto dynamic = image.dynamic_entries();
  for (const auto& entry : dynamic.entries()) {
    const auto text = [&] { return dynamic.text(entry.d_un.d_val); };
    switch (entry.d_tag) {
      case DT_NULL:
        return;
      case DT_NEEDED:
        file.needed.emplace_back(text());
        break;
      case DT_SONAME:
        file.soname = text();
        break;
      case DT_AUDIT:
      case DT_DEPAUDIT:
        file.audit_modules.emplace_back(text());
        break;
      case DT_FLAGS_1:
        if ((entry.d_un.d_val & DF_1_PIE) != 0) file.kind = ElfKind::program;
        break;
      case DT_RPATH:
        // The loader ignores an RPATH beside a RUNPATH.
        if (!file.rpath_tag.empty()) break;
        file.rpath_tag = "RPATH";
        file.rpath = search_path_entries(text());
        break;
      case DT_RUNPATH:
        file.rpath_tag = "RUNPATH";
        file.rpath = search_path_entries(text());
        break;
      default:
        break;
    }
  }
}

void read_symbols(const ElfImage& image, ElfFile& file) {
  const auto symbols = image.symbols(file.kind == ElfKind::object ? SHT_SYMTAB : SHT_DYNSYM);
  for (const auto& symbol : symbols.entries()) {
    file.has_symbols = true;
    const auto name = symbols.text(symbol.st_name);
    if (!is_watched(name)) continue;
    SymbolNames& names = symbol.st_shndx == SHN_UNDEF ? file.imported : file.defined;
    names.emplace(name);
  }
}

}  // namespace

ElfFile read_elf(const std::string& path) {
  ElfFile file;
  file.path = path;
  const ElfImage image(path);
  file.problem = image.problem();
  if (!file.problem.empty()) return file;

  const auto identity = image.identity();
  if (!identity) {
    file.kind = starts_with(image.bytes(), ELFMAG) ? ElfKind::cut : ElfKind::not_elf;
    file.problem =
        file.kind == ElfKind::cut ? "its ELF header is incomplete" : what_it_is(image.bytes());
    return file;
  }
  file.machine = machine_of(*identity);
  const auto promised = image.promised_size();
  if (promised > image.bytes().size()) {
    file.kind = ElfKind::cut;
    file.problem =
        fmt::format("it has {} bytes, and its headers describe {}", image.bytes().size(), promised);
    return file;
  }
  file.kind = kind_of_type(identity->type);
  file.interpreter = image.interpreter();
  read_dynamic_entries(image, file);
  // Older linkers do not mark a position-independent program, but only a library has a soname.
  if (!file.interpreter.empty() && file.soname.empty()) file.kind = ElfKind::program;
  if (!is_runtime_library(file.soname)) read_symbols(image, file);
  return file;
}

std::optional<Diagnostic> unusable_library(const ElfFile& library, const std::string& machine) {
  const std::string name = file_name(library.path);
  if (!library.loadable()) {
    const char* fault =
        library.kind == ElfKind::cut ? "is cut short" : "is not a usable shared library";
    const std::string cause = library.problem.empty() ? "it is an object file" : library.problem;
    return Diagnostic(DiagnosticId::damaged_library, name + " " + fault,
                      {library.path + ": " + cause});
  }
  if (library.machine == machine) return std::nullopt;
  return Diagnostic(
      DiagnosticId::wrong_architecture,
      fmt::format("{} is for {}, and the program is for {}", name, library.machine, machine),
      {library.path},
      fmt::format("use an install made for {}, such as one that pip makes on that kind of machine",
                  machine));
}

bool has_symbol_table(const std::string& path) {
  const ElfImage image(path);
  const auto symbols = image.symbols(SHT_SYMTAB);
  return symbols.entries().begin() != symbols.entries().end();
}

bool has_hidden_function(const std::string& path, std::string_view name) {
  const ElfImage image(path);
  const auto symbols = image.symbols(SHT_SYMTAB);
  // Linkers list each source file's static symbols after that file's name. Hidden ones come after
  // an empty name, or keep their visibility.
  bool in_source_file = false;
  for (const auto& symbol : symbols.entries()) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE) {
      in_source_file = !symbols.text(symbol.st_name).empty();
    }
    const bool is_static = in_source_file && ELF64_ST_BIND(symbol.st_info) == STB_LOCAL &&
                           ELF64_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
    if (!is_static && symbol.st_shndx != SHN_UNDEF && symbols.text(symbol.st_name) == name) {
      return true;
    }
  }
  return false;
}

// No other loader defines this symbol.
bool is_glibc_loader(const std::string& path) {
  const ElfImage image(path);
  const auto symbols = image.symbols(SHT_DYNSYM);
  return std::any_of(
      symbols.entries().begin(), symbols.entries().end(), [&](const ElfSymbol& symbol) {
        return symbol.st_shndx != SHN_UNDEF && symbols.text(symbol.st_name) == "_rtld_global";
      });
}

const ElfFile& own_program() {
  static const ElfFile program = read_elf("/proc/self/exe");
  return program;
}

bool same_file(const std::string& first, const std::string& second) {
  std::error_code missing;
  return std::filesystem::equivalent(first, second, missing);
}

bool is_interface(std::string_view symbol) {
  return dftracer::is_unprefixed_name(symbol) || starts_with(symbol, tracer_class);
}

bool starts_annotation(std::string_view symbol) {
  return symbol == "initialize_region" || starts_with(symbol, tracer_constructor);
}

bool is_file_function(std::string_view symbol) {
  return is_one_of(symbol, {"open", "open64", "read", "write", "fopen", "fopen64"});
}

bool is_dftracer_library(std::string_view name) {
  return starts_with_any(name,
                         {dftracer::library_prefix, "libbrahma", "libgotcha", "libcpp-logger"});
}

bool is_runtime_library(std::string_view name) {
  return starts_with_any(name, {"libc.", "libm.", "libdl.", "librt.", "libpthread.", "libgcc_s.",
                                "libstdc++.", "ld-", "ld64."});
}

}  // namespace dft::probe
