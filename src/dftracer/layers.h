// What a build of DFTracer can record besides the C library's calls and annotations, and how its
// core library shows that. Its headers and its release do not tell. The guard includes this, so it
// holds constants only.
#pragma once

namespace dft::dftracer {

struct LayerSymbol {
  const char* name;
  const char* title;
  // The core defines it only when it was built with the layer.
  const char* symbol;
};

inline constexpr const char* mpi_layer = "mpi";
inline constexpr const char* hdf5_layer = "hdf5";

inline constexpr LayerSymbol layers[] = {
    {mpi_layer, "MPI", "_ZTVN6brahma13MPIIODFTracerE"},
    {hdf5_layer, "HDF5", "_ZTVN6brahma12HDF5DFTracerE"},
    {"hip", "HIP", "_ZTVN8dftracer11HIPFunctionE"},
    {"cuda", "CUDA", "_ZTVN8dftracer12CUDAFunctionE"},
    {"papi", "PAPI", "_ZTVN8dftracer19PAPICounterFunctionE"},
};

}  // namespace dft::dftracer
