// How `dft-cc --annotate` tells the guard about an object that it compiled with the compiler's function hooks: through
// local symbols, which the assembler adds and the linker keeps. The guard includes this, so it holds constants only.
#pragma once

#include <string_view>

namespace dft::dftracer::hook_mark {

// The guard records the hooks of a program or library only if it has this symbol.
inline constexpr std::string_view annotated = "dft.annotated";

// Followed by the main program's name, which gfortran does not keep.
inline constexpr std::string_view program = "dft.program.";

// Each is followed by a shell pattern for `module::procedure`, as two hexadecimal digits for each byte. A procedure is
// left out if it matches any `exclude`, or if there is an `only` and it matches none.
inline constexpr std::string_view exclude = "dft.exclude.";
inline constexpr std::string_view only = "dft.only.";

}  // namespace dft::dftracer::hook_mark
