// The program that the probe builds and runs. It takes a folder, writes a file there inside an
// annotated function, and, as an MPI program, prints "dft-probe: rank R of N".
#pragma once

#include <string>
#include <string_view>

#include "probe/base/toolchain.h"

namespace dft::probe {

constexpr std::string_view test_event = "dft_probe_write";
constexpr std::string_view test_tag = "comp";
constexpr std::string_view test_tag_value = "io";
constexpr std::string_view rank_line_start = "dft-probe: rank ";

std::string test_program(Language language, bool mpi);

}  // namespace dft::probe
