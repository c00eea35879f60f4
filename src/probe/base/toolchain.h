// Chooses the user's compilers and flags from the options and the environment, as make and
// configure would.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "probe/base/words.h"
#include "support/shell.h"

namespace dft::probe {

enum class Language : std::uint8_t { c, cxx };

struct LanguageFacts {
  // As in --lang and in JSON.
  const char* name;
  const char* title;
  // A name that is safe in a path.
  const char* folder;
  const char* suffix;
  const char* compiler_option;
  const char* flags_variable;
  const char* usual_compiler;
  const char* usual_mpi_wrapper;
};

const LanguageFacts& facts_of(Language language);

// `name` is "c" or "c++".
Language language_named(std::string_view name);

struct Toolchain {
  Language language = Language::c;
  Words compiler;
  // Whether the user named the compiler. Otherwise it is a guess.
  bool named = false;
  Words compile_flags;  // CPPFLAGS, and CFLAGS or CXXFLAGS
  Words link_flags;     // LDFLAGS
  Words libraries;      // LIBS and LDLIBS
};

struct CompilerChoice {
  // Command lines that come before CC and CXX.
  std::string cc{};
  std::string cxx{};
  // Whether a compiler that nobody names is MPI's wrapper.
  bool mpi = false;
};

// If no C++ compiler is named, the C compiler's partner is taken, so that both use one MPI.
Toolchain choose_toolchain(Language language, const CompilerChoice& choice,
                           const Environment& environment);

// Returns "mpicxx.mpich" for "mpicc.mpich", and nothing for a name that is not known.
std::string cxx_partner(const std::string& c_compiler);

}  // namespace dft::probe
