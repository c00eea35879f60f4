// How `dft-cc --annotate` tells the guard about an object that it compiled with the compiler's
// function hooks: through local symbols, which the assembler adds and the linker keeps. The guard
// includes this, so it holds constants only.
#pragma once

#include <string_view>

namespace dft::dftracer::hook_mark {

// The guard records the hooks of a program or library only if it has this symbol. scripts/dft-cc
// names it too.
inline constexpr std::string_view annotated = "dft.annotated";

// This is followed by the main program's name, which gfortran does not keep.
inline constexpr std::string_view program = "dft.program.";

// This is followed by a shell pattern for the `module::procedure` to leave out, as two hexadecimal
// digits for each byte.
inline constexpr std::string_view exclude = "dft.exclude.";

}  // namespace dft::dftracer::hook_mark
