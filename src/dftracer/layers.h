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
  // How the name of one of the layer's wrappers begins; its parameters follow. A build for an MPI
  // or HDF5 release that DFTracer does not know has `symbol`, and no wrappers. dft-config looks for
  // the same names.
  const char* wrapper;
};

inline constexpr const char* mpi_layer = "mpi";
inline constexpr const char* hdf5_layer = "hdf5";

inline constexpr LayerSymbol layers[] = {
    {mpi_layer, "MPI", "_ZTVN6brahma13MPIIODFTracerE", "_ZN6brahma13MPIIODFTracer13MPI_File_openE"},
    {hdf5_layer, "HDF5", "_ZTVN6brahma12HDF5DFTracerE", "_ZN6brahma12HDF5DFTracer7H5FopenE"},
    {"hip", "HIP", "_ZTVN8dftracer11HIPFunctionE", nullptr},
    {"cuda", "CUDA", "_ZTVN8dftracer12CUDAFunctionE", nullptr},
    {"papi", "PAPI", "_ZTVN8dftracer19PAPICounterFunctionE", nullptr},
};

}  // namespace dft::dftracer
