// One call of a compiler, as dft-cc has read it. The compiler's options are known to scripts/dft-cc
// alone.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dft::annotate {

// An input other than an object or a library.
struct CompilerInput {
  std::size_t position = 0;  // among the arguments
  std::string language;      // from -x; empty if the file's name decides
};

struct CompilerCall {
  // All that dft-cc passed, from which the call can be repeated.
  std::vector<std::string> words;

  // Any launchers such as ccache, then the compiler.
  std::vector<std::string> driver;
  // The flags that DFTracer needs.
  std::vector<std::string> flags;
  // The user's arguments, with response files expanded. The other members say what is in them.
  std::vector<std::string> arguments;
  std::vector<CompilerInput> inputs;
  std::string output;                        // -o
  bool stops_before_link = false;            // -c or -S
  bool uses_lto = false;                     // -flto
  bool writes_depfile = false;               // -MD, with or without a name for the file
  std::vector<std::string> named_depfiles;   // -MF
  std::vector<std::string> json_files;       // -MJ
  std::vector<std::string> quote_folders;    // -iquote
  std::vector<std::string> include_folders;  // -I
  std::vector<std::string> forced_includes;  // -include
  std::vector<std::string> prefix_maps;      // whole options, such as -ffile-prefix-map=OLD=NEW
  // Whether a compiler cache runs dft-cc, and keeps what it makes.
  bool is_cached_outside = false;

  const std::string& name_of(const CompilerInput& input) const { return arguments[input.position]; }
  // These give the inputs in C or C++, and in Fortran. There are none in a configure test, which
  // must see how the compiler behaves on its own program.
  std::vector<CompilerInput> sources() const;
  std::vector<CompilerInput> fortran_sources() const;
  // Every dependency file that the compiler may write.
  std::vector<std::filesystem::path> depfiles() const;
  // The files that it writes. There are none if it goes on to link.
  std::vector<std::filesystem::path> objects() const;
};

// `words` are --NAME[=VALUE]..., then --, then the arguments. Throws InputError for anything else.
CompilerCall read_compiler_call(std::vector<std::string> words);

}  // namespace dft::annotate
