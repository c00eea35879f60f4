// What a build of DFTracer can record besides the C library's calls and annotations, and how its core library shows
// that. The guard includes this, so it holds constants only.
#pragma once

namespace dft::dftracer {

struct LayerSymbol {
  const char* name;
  const char* symbol;  // The core defines it only when it was built with the layer.
};

inline constexpr LayerSymbol layers[] = {
    {"mpi", "_ZTVN6brahma13MPIIODFTracerE"},          {"hdf5", "_ZTVN6brahma12HDF5DFTracerE"},
    {"hip", "_ZTVN8dftracer11HIPFunctionE"},          {"cuda", "_ZTVN8dftracer12CUDAFunctionE"},
    {"papi", "_ZTVN8dftracer19PAPICounterFunctionE"},
};

}  // namespace dft::dftracer
