// The names by which DFTracer, its dependencies and its rivals are recognised.
#pragma once

#include <string_view>

namespace dft::probe {

// Any function that DFTracer's macros call, in C or C++.
bool is_interface(std::string_view symbol);
// What every annotation calls first.
bool starts_annotation(std::string_view symbol);
// A file function that I/O tools wrap.
bool is_file_function(std::string_view symbol);
// The only symbols that are kept when an ELF file is read.
bool is_watched(std::string_view symbol);

// DFTracer's own libraries and those that come with it, by file name.
bool is_dftracer_library(std::string_view name);

// The C and C++ runtime, whose many symbols are of no interest.
bool is_runtime_library(std::string_view name);

}  // namespace dft::probe
