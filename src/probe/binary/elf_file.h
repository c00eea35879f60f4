// What the probe needs to know about one program or library.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "probe/base/words.h"

namespace dft::probe {

enum class ElfKind { unreadable, not_elf, cut, object, program, library };

struct ElfFile {
  std::string path;
  ElfKind kind = ElfKind::unreadable;
  std::string problem;  // Why it is unreadable, not ELF or cut.
  std::string machine;  // Such as "64-bit x86"; equal for files that can be linked together.
  std::string interpreter;
  std::string soname;
  Words needed;
  Words audit_modules;    // Libraries that the loader runs before it loads anything else.
  Words rpath;            // RUNPATH, or else RPATH, with any empty entries.
  std::string rpath_tag;  // Which of the two it is.
  bool has_symbols =
      false;  // False for the runtime, and without section headers; the sets are then empty.
  std::set<std::string, std::less<>> defined;   // Exported symbols for which is_watched holds.
  std::set<std::string, std::less<>> imported;  // The same, undefined.

  bool loadable() const { return kind == ElfKind::program || kind == ElfKind::library; }
  bool defines(std::string_view symbol) const { return defined.count(symbol) != 0; }
  bool imports(std::string_view symbol) const { return imported.count(symbol) != 0; }
  bool is_core() const {
    return kind == ElfKind::library && defines("initialize_main") && defines("initialize_region");
  }
};

// Never throws for a bad file: `kind` says what is wrong.
ElfFile read_elf(const std::string& path);

// Whether the full symbol table, if there is one, has a function of this name that was global in
// its source file.
bool has_hidden_function(const std::string& path, std::string_view name);

struct MissingSymbol {
  std::string symbol;
  std::string needed_by;
};

// What some of these files import and none exports, whatever its version. Empty if a file has no
// section headers.
std::vector<MissingSymbol> find_missing_symbols(const Words& paths);

bool is_glibc_loader(const std::string& path);

// The running program, which shows this system's machine and loader.
const ElfFile& own_program();

bool same_file(const std::string& first, const std::string& second);

}  // namespace dft::probe
