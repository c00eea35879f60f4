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
  std::vector<std::string> words;  // all that dft-cc passed, from which the call can be repeated

  std::vector<std::string> driver;     // launchers such as ccache, then the compiler
  std::vector<std::string> flags;      // DFTracer's
  std::vector<std::string> arguments;  // the user's, with response files expanded
  std::vector<CompilerInput> inputs;
  std::string output;
  bool stops_before_link = false;
  bool is_cached_outside = false;  // a compiler cache runs dft-cc, and keeps what it makes
  bool uses_lto = false;
  bool writes_rules = false;  // -MD, with or without a name for the file
  std::vector<std::string> named_rules_files;
  std::vector<std::string> json_files;  // as from -MJ
  std::vector<std::string> quote_folders;
  std::vector<std::string> include_folders;
  std::vector<std::string> forced_includes;  // from -include
  std::vector<std::string> prefix_maps;      // whole options, such as -ffile-prefix-map=OLD=NEW

  const std::string& name_of(const CompilerInput& input) const { return arguments[input.position]; }
  // The inputs in C or C++. None for a configure test, which must see how the compiler behaves on
  // its own program.
  std::vector<CompilerInput> sources() const;
  std::vector<CompilerInput> fortran_sources() const;
  // Every file that the compiler may write make rules to.
  std::vector<std::filesystem::path> rules_files() const;
  // Empty if it goes on to link.
  std::vector<std::filesystem::path> objects() const;
};

// `words` are --NAME[=VALUE]..., then --, then the arguments. Throws InputError for anything else.
CompilerCall read_compiler_call(std::vector<std::string> words);

}  // namespace dft::annotate
