// Asks the system's dynamic loader what a file would load, as ldd does. None of the file's code
// runs, except for any audit modules that it names. Libraries that the program would open later
// with dlopen are not seen.
#pragma once

#include <string>
#include <vector>

#include "probe/binary/elf_file.h"
#include "support/process.h"

namespace dft::probe {

struct Library {
  std::string name;  // As it was asked for.
  ElfFile file;      // Its path is empty if the loader found none.
};

struct MissingVersion {
  std::string version;
  std::string library;
  std::string needed_by;
};

struct MissingSymbol {
  std::string symbol;
  std::string needed_by;
};

struct LoadMap {
  ElfFile root;
  std::vector<Library> libraries;  // In the order in which symbols are looked up.
  std::vector<MissingVersion> missing_versions;
  std::vector<MissingSymbol> missing_symbols;
  // How the loader was asked, and what it said.
  Command command;
  ProcessResult answer;

  // Whether each library was found, with each version of a symbol that is needed.
  bool resolves() const;
  // Null if DFTracer would not be loaded.
  const Library* core() const;
  // The implementations themselves, without tools that only wrap their functions.
  std::vector<const Library*> mpi_libraries() const;
  std::vector<const Library*> hdf5_libraries() const;
  // "app -> libdftracer_core.so -> NAME": the shortest way from the root to a library.
  std::string chain_to(const std::string& name) const;
  // The first file that asks for a library; null for one that was preloaded.
  const ElfFile* needer_of(const std::string& name) const;
};

// The part of an environment that changes what is loaded.
Environment loader_settings(const Environment& environment);

// Whether `missing_symbols` is filled in, which costs a pass over every library's symbols.
enum class Binding { libraries_only, every_symbol };

LoadMap ask_loader(const ElfFile& root, const Environment& settings,
                   Binding binding = Binding::every_symbol);

// Fills in the libraries and the missing versions from the loader's output. Of each library's file
// it sets only the path.
void parse_loader_output(std::string_view text, LoadMap& map);

}  // namespace dft::probe
