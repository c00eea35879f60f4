// How many bytes a POSIX or stdio call moved.
// MPI-IO and HDF5 events lack the size of their elements; the POSIX calls beneath them carry the bytes.
#pragma once

#include <cstdint>
#include <string_view>

#include "trace/event.h"

namespace dft::report {

struct Transfer {
  enum class Size : std::uint8_t { none, result, result_times_size, one_byte, text_written, text_read };

  Size size = Size::none;
  bool reads = false;
  bool writes = false;

  static Transfer of(std::string_view function);
  std::uint64_t bytes(const trace::Event& event) const;
};

}  // namespace dft::report
