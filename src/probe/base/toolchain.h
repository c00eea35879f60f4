// The user's compilers and flags, taken as make and configure take them.
#pragma once

#include <cstdint>

#include "probe/base/words.h"
#include "support/process.h"

namespace dft::probe {

enum class Language : std::uint8_t { c, cxx };

inline std::string title_of(Language language) { return language == Language::c ? "C" : "C++"; }

struct Toolchain {
  Language language = Language::c;
  Words compiler;
  bool named = false;   // By the user, rather than guessed.
  Words compile_flags;  // CPPFLAGS, and CFLAGS or CXXFLAGS
  Words link_flags;     // LDFLAGS
  Words libraries;      // LIBS and LDLIBS
};

// `cc` and `cxx` come before CC and CXX. Without a C++ compiler, the C compiler's partner is taken,
// so that both languages use one MPI.
Toolchain choose_toolchain(Language language, const std::string& cc, const std::string& cxx,
                           bool for_mpi, const Environment& environment);

// "mpicxx.mpich" for "mpicc.mpich"; empty for a name that is not known.
std::string cxx_partner(const std::string& c_compiler);

}  // namespace dft::probe
