// The numbers in DFTracer's records, from release 2.1.0.post21 on. The guard includes this, so it
// holds constants only.
#pragma once

#include <cstdint>

namespace dft::dftracer {

// A record's "ph".
enum class Phase : std::uint8_t { complete = 1, counter = 2, aggregated = 3, metadata = 4 };

// A record's "type": which layer wrote it.
enum class RecordType : std::uint8_t {
  unknown = 0,
  tracer = 1,
  c_app = 2,
  libc = 3,
  hdf5 = 5,
  python = 6,
  compiler_hook = 8,
  cpp_app = 9,
  mpi = 10,
};

}  // namespace dft::dftracer
