// What the probe needs to know about one program or library, and the names by which it recognises
// DFTracer, MPI, HDF5 and other I/O tools in one.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "probe/base/results.h"

namespace dft::probe {

enum class ElfKind { unreadable, not_elf, cut, object, program, library };

using SymbolNames = std::set<std::string, std::less<>>;

// What each Fortran procedure calls first, if `dft-cc --annotate` has compiled it.
inline constexpr std::string_view function_hook = "__cyg_profile_func_enter";

struct ElfFile {
  std::string path;
  ElfKind kind = ElfKind::unreadable;
  // Why it is unreadable, not ELF or cut.
  std::string problem;
  // Such as "64-bit x86". It is equal for files that can be linked together.
  std::string machine;
  std::string interpreter;
  std::string soname;
  Words needed;
  // Libraries that the loader runs before it loads anything else.
  Words audit_modules;
  // The entries of RUNPATH, or else of RPATH, with any empty ones. The tag says which it is.
  Words rpath;
  std::string rpath_tag;
  // False for the C and C++ runtime and for a file without section headers.
  bool has_symbols = false;
  // Only the symbols that the probe asks about are kept; see is_watched in elf_file.cpp.
  SymbolNames defined;
  SymbolNames imported;

  bool loadable() const { return kind == ElfKind::program || kind == ElfKind::library; }
  bool defines(std::string_view symbol) const { return defined.count(symbol) != 0; }
  bool imports(std::string_view symbol) const { return imported.count(symbol) != 0; }
  // The core is the library that holds DFTracer's interface.
  bool is_core() const {
    return kind == ElfKind::library && defines("initialize_main") && defines("initialize_region");
  }
};

// Never throws for a bad file: `kind` says what is wrong.
ElfFile read_elf(const std::string& path);

// The running program, which shows this system's machine and loader.
const ElfFile& own_program();

// The diagnostic for a library that is unreadable, cut, not ELF, or not made for `machine`.
std::optional<Diagnostic> unusable_library(const ElfFile& library, const std::string& machine);

// False for a file that has been stripped.
bool has_symbol_table(const std::string& path);

// Whether the full symbol table, if there is one, has a function of this name that was global in
// its source file.
bool has_hidden_function(const std::string& path, std::string_view name);

bool is_glibc_loader(const std::string& path);

// False if one of the two does not exist.
bool same_file(const std::string& first, const std::string& second);

// Whether DFTracer's macros call this function, in C or in C++.
bool is_interface(std::string_view symbol);
// Whether this is what an annotation calls first.
bool starts_annotation(std::string_view symbol);
// Whether this is one of the file functions that every I/O tool wraps.
bool is_file_function(std::string_view symbol);

// Whether the file name is that of one of DFTracer's libraries, or of one that comes with it.
bool is_dftracer_library(std::string_view name);
// Whether it is that of the C or C++ runtime, whose many symbols are of no interest.
bool is_runtime_library(std::string_view name);

}  // namespace dft::probe
