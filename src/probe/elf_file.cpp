#include "probe/elf_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "probe/symbols.h"

namespace dft::probe {
namespace {

struct OpenElf {
  int descriptor;
  Elf* elf = nullptr;
  std::uint64_t size = 0;
  std::string problem;

  explicit OpenElf(const std::string& path) : descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    [[maybe_unused]] static const auto version = elf_version(EV_CURRENT);
    struct stat info {};
    if (descriptor < 0 || fstat(descriptor, &info) != 0) {
      problem = std::generic_category().message(errno);
    } else if (!S_ISREG(info.st_mode)) {
      problem = S_ISDIR(info.st_mode) ? "it is a folder" : "it is not a regular file";
    } else {
      size = info.st_size;
      elf = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
    }
  }
  OpenElf(const OpenElf&) = delete;
  OpenElf& operator=(const OpenElf&) = delete;
  ~OpenElf() {
    elf_end(elf);
    if (descriptor >= 0) close(descriptor);
  }

  std::string text_at(std::uint64_t offset, std::size_t most) const {
    std::string text(most, '\0');
    text.resize(std::max<ssize_t>(pread(descriptor, text.data(), most, static_cast<off_t>(offset)), 0));
    return text;
  }

  // Calls visit(data, index, name_at) for each entry of each section of this type, until it returns false.
  template <typename Visit>
  void each_entry(GElf_Word type, Visit visit) const {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
      GElf_Shdr header;
      if (gelf_getshdr(section, &header) == nullptr || header.sh_type != type) continue;
      Elf_Data* entries = elf_getdata(section, nullptr);
      const Elf_Data* names = elf_getdata(elf_getscn(elf, header.sh_link), nullptr);
      if (entries == nullptr || names == nullptr || names->d_buf == nullptr) continue;
      const auto name_at = [names](std::size_t offset) {
        if (offset >= names->d_size) return std::string_view();
        const char* name = static_cast<const char*>(names->d_buf) + offset;
        return std::string_view(name, strnlen(name, names->d_size - offset));
      };
      for (int index = 0; visit(entries, index, name_at);) ++index;
    }
  }
};

std::string machine_of(const GElf_Ehdr& header) {
  constexpr std::array<std::pair<int, const char*>, 7> families{{{EM_X86_64, "x86"},
                                                                 {EM_386, "x86"},
                                                                 {EM_AARCH64, "Arm"},
                                                                 {EM_ARM, "Arm"},
                                                                 {EM_PPC64, "POWER"},
                                                                 {EM_RISCV, "RISC-V"},
                                                                 {EM_S390, "IBM Z"}}};
  auto family = fmt::format("machine {}", header.e_machine);
  for (const auto& [number, name] : families) {
    if (number == header.e_machine) family = name;
  }
  return fmt::format("{}-bit {}{}", header.e_ident[EI_CLASS] == ELFCLASS32 ? 32 : 64,
                     header.e_ident[EI_DATA] == ELFDATA2MSB ? "big-endian " : "", family);
}

std::string what_it_is(const std::string& start) {
  if (start.empty()) return "it is empty";
  if (starts_with(start, "#!")) return "it is a script";
  if (starts_with(start, "!<arch>")) return "it is a static archive";
  return "it does not start as an ELF file does";
}

// Returns the size that the headers promise.
std::uint64_t read_segments(const OpenElf& source, const GElf_Ehdr& header, ElfFile& file) {
  std::uint64_t size = std::max(header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize,
                                header.e_phoff + std::uint64_t{header.e_phnum} * header.e_phentsize);
  GElf_Phdr segment;
  for (int index = 0; index < header.e_phnum && gelf_getphdr(source.elf, index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD && segment.p_filesz > 0) size = std::max(size, segment.p_offset + segment.p_filesz);
    if (segment.p_type == PT_INTERP) {
      const auto text = source.text_at(segment.p_offset, PATH_MAX);
      file.interpreter = text.substr(0, text.find('\0'));
    }
  }
  return size;
}

void read_dynamic_section(const OpenElf& source, ElfFile& file) {
  source.each_entry(SHT_DYNAMIC, [&](Elf_Data* data, int index, const auto& name_at) {
    GElf_Dyn entry;
    if (gelf_getdyn(data, index, &entry) == nullptr || entry.d_tag == DT_NULL) return false;
    if (entry.d_tag == DT_NEEDED) file.needed.emplace_back(name_at(entry.d_un.d_val));
    if (entry.d_tag == DT_SONAME) file.soname = name_at(entry.d_un.d_val);
    if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE) != 0) file.kind = ElfKind::program;
    if (entry.d_tag == DT_RUNPATH || (entry.d_tag == DT_RPATH && file.rpath.empty())) {
      file.rpath = split(name_at(entry.d_un.d_val), ':');
    }
    return true;
  });
}

void read_symbols(const OpenElf& source, ElfFile& file) {
  const GElf_Word table = file.kind == ElfKind::object ? SHT_SYMTAB : SHT_DYNSYM;
  source.each_entry(table, [&](Elf_Data* data, int index, const auto& name_at) {
    GElf_Sym symbol;
    if (gelf_getsym(data, index, &symbol) == nullptr) return false;
    file.has_symbols = true;
    const auto name = name_at(symbol.st_name);
    if (is_watched(name)) (symbol.st_shndx == SHN_UNDEF ? file.imported : file.defined).emplace(name);
    return true;
  });
}

}  // namespace

ElfFile read_elf(const std::string& path) {
  ElfFile file;
  file.path = path;
  const OpenElf source(path);
  file.problem = source.problem;
  if (!file.problem.empty()) return file;

  GElf_Ehdr header;
  if (gelf_getehdr(source.elf, &header) == nullptr) {
    const auto start = source.text_at(0, 8);
    file.kind = starts_with(start, ELFMAG) ? ElfKind::cut : ElfKind::not_elf;
    file.problem = file.kind == ElfKind::cut ? "its ELF header is incomplete" : what_it_is(start);
    return file;
  }
  file.machine = machine_of(header);
  if (const auto promised = read_segments(source, header, file); promised > source.size) {
    file.kind = ElfKind::cut;
    file.problem = fmt::format("it has {} bytes, and its headers describe {}", source.size, promised);
    return file;
  }
  file.kind = header.e_type == ET_EXEC  ? ElfKind::program
              : header.e_type == ET_DYN ? ElfKind::library
                                        : ElfKind::object;
  read_dynamic_section(source, file);
  if (!file.interpreter.empty() && file.soname.empty()) file.kind = ElfKind::program;
  if (!is_runtime_library(file.soname)) read_symbols(source, file);
  return file;
}

bool has_hidden_function(const std::string& path, std::string_view name) {
  bool found = false;
  // Linkers list each source file's static symbols after that file's name. Hidden ones come after an empty name, or
  // keep their visibility.
  bool in_source_file = false;
  OpenElf(path).each_entry(SHT_SYMTAB, [&](Elf_Data* data, int index, const auto& name_at) {
    GElf_Sym symbol;
    if (gelf_getsym(data, index, &symbol) == nullptr) return false;
    if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) in_source_file = !name_at(symbol.st_name).empty();
    const bool is_static = in_source_file && GELF_ST_BIND(symbol.st_info) == STB_LOCAL &&
                           GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
    found = !is_static && symbol.st_shndx != SHN_UNDEF && name_at(symbol.st_name) == name;
    return !found;
  });
  return found;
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
