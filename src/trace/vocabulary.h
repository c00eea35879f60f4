// What DFTracer's codes mean. Releases up to 2.1.0 write "ph" as a letter and no "type"; later ones write numbers.
#pragma once

#include <cstdint>
#include <string_view>

#include "trace/event.h"

namespace dft::trace {

// The guard's OpenMP records: a region on the thread that opens it, and one thread's share of it.
inline constexpr std::string_view omp_parallel = "omp parallel";
inline constexpr std::string_view omp_thread = "omp thread";

constexpr Phase phase_of(std::int64_t number) {
  if (number == 1) return Phase::complete;
  if (number == 2) return Phase::counter;
  if (number == 3) return Phase::aggregated;
  return number == 4 ? Phase::metadata : Phase::unknown;
}

constexpr Phase phase_of(std::string_view letter) {
  if (letter == "X") return Phase::complete;
  if (letter == "C") return Phase::counter;
  if (letter == "A") return Phase::aggregated;
  return letter == "M" ? Phase::metadata : Phase::unknown;
}

constexpr Layer layer_of(std::int64_t type, std::string_view category) {
  if (category == "dftracer") return Layer::tracer;
  if (category == "OPENMP") return Layer::openmp;
  if (category == "FORTRAN_APP") return Layer::application;
  switch (type) {
    case 0:
      break;
    case 2:  // C
    case 6:  // Python
    case 8:  // -finstrument-functions
    case 9:  // C++
      return Layer::application;
    case 3:
      return Layer::libc;
    case 5:
      return Layer::hdf5;
    case 10:
      return category == "MPIIO" ? Layer::mpi_io : Layer::mpi;
    default:
      return Layer::other;
  }
  if (category == "POSIX" || category == "STDIO") return Layer::libc;
  if (category == "MPIIO") return Layer::mpi_io;
  if (category == "MPI") return Layer::mpi;
  // Python programs choose their own categories.
  return category == "HDF5" ? Layer::hdf5 : Layer::application;
}

constexpr bool handles_process(std::string_view function) {
  const std::string_view stem = function.substr(0, 4);
  return stem == "fork" || stem == "exec" || stem == "wait" || stem == "exit" || function == "_exit" ||
         function == "posix_spawn" || function == "popen" || function == "pclose";
}

// Nanoseconds in one unit of the "time_metric" setting.
constexpr Nanoseconds tick_of(std::string_view metric) {
  if (metric == "NS") return 1;
  if (metric == "MS") return 1'000'000;
  return metric == "SEC" ? 1'000'000'000 : 1'000;
}

}  // namespace dft::trace
