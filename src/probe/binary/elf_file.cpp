#include "probe/binary/elf_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <system_error>
#include <unordered_set>

#include "probe/binary/elf_image.h"
#include "probe/binary/symbols.h"

namespace dft::probe {
namespace {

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
    if (entry.d_tag == DT_NULL) break;
    if (entry.d_tag == DT_NEEDED) file.needed.emplace_back(text());
    if (entry.d_tag == DT_SONAME) file.soname = text();
    if (entry.d_tag == DT_AUDIT || entry.d_tag == DT_DEPAUDIT)
      file.audit_modules.emplace_back(text());
    if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE) != 0)
      file.kind = ElfKind::program;
    if (entry.d_tag == DT_RUNPATH || (entry.d_tag == DT_RPATH && file.rpath_tag.empty())) {
      file.rpath_tag = entry.d_tag == DT_RUNPATH ? "RUNPATH" : "RPATH";
      file.rpath = search_path_entries(text());
    }
  }
}

void read_symbols(const ElfImage& image, ElfFile& file) {
  const auto symbols = image.symbols(file.kind == ElfKind::object ? SHT_SYMTAB : SHT_DYNSYM);
  for (const auto& symbol : symbols.entries()) {
    file.has_symbols = true;
    const auto name = symbols.text(symbol.st_name);
    if (is_watched(name))
      (symbol.st_shndx == SHN_UNDEF ? file.imported : file.defined).emplace(name);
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
  file.kind = identity->type == ET_EXEC  ? ElfKind::program
              : identity->type == ET_DYN ? ElfKind::library
                                         : ElfKind::object;
  file.interpreter = image.interpreter();
  read_dynamic_entries(image, file);
  if (!file.interpreter.empty() && file.soname.empty()) file.kind = ElfKind::program;
  if (!is_runtime_library(file.soname)) read_symbols(image, file);
  return file;
}

bool has_hidden_function(const std::string& path, std::string_view name) {
  const ElfImage image(path);
  const auto symbols = image.symbols(SHT_SYMTAB);
  // Linkers list each source file's static symbols after that file's name. Hidden ones come after
  // an empty name, or keep their visibility.
  bool in_source_file = false;
  for (const auto& symbol : symbols.entries()) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE)
      in_source_file = !symbols.text(symbol.st_name).empty();
    const bool is_static = in_source_file && ELF64_ST_BIND(symbol.st_info) == STB_LOCAL &&
                           ELF64_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
    if (!is_static && symbol.st_shndx != SHN_UNDEF && symbols.text(symbol.st_name) == name)
      return true;
  }
  return false;
}

std::vector<MissingSymbol> find_missing_symbols(const Words& paths) {
  std::deque<ElfImage> images;
  std::vector<ElfTable<ElfSymbol>> tables;
  for (const auto& path : paths) {
    tables.push_back(images.emplace_back(path).symbols(SHT_DYNSYM));
    if (tables.back().entries().empty()) return {};
  }
  const auto is_required = [](const ElfSymbol& symbol) {
    return symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL;
  };
  // Imports are far fewer than exports, so they are the ones to keep in a set.
  std::unordered_set<std::string_view> unbound;
  for (const auto& table : tables) {
    for (const auto& symbol : table.entries()) {
      if (is_required(symbol)) unbound.insert(table.text(symbol.st_name));
    }
  }
  for (const auto& table : tables) {
    for (const auto& symbol : table.entries()) {
      if (symbol.st_shndx != SHN_UNDEF) unbound.erase(table.text(symbol.st_name));
    }
  }
  std::vector<MissingSymbol> missing;
  for (std::size_t file = 0; file < tables.size() && !unbound.empty(); ++file) {
    for (const auto& symbol : tables[file].entries()) {
      const auto name = tables[file].text(symbol.st_name);
      if (is_required(symbol) && unbound.count(name) != 0)
        missing.push_back({std::string(name), paths[file]});
    }
  }
  return missing;
}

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

}  // namespace dft::probe
