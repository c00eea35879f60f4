// What DFTracer's codes mean. Releases up to 2.1.0 write "ph" as a letter and no "type"; later ones
// write numbers.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "dftracer/format.h"
#include "trace/event.h"

namespace dft::trace {

// The guard's OpenMP records: a region on the thread that opens it, and one thread's share of it.
inline constexpr std::string_view omp_parallel = "omp parallel";
inline constexpr std::string_view omp_thread = "omp thread";

// Whether a number from a record is this one of DFTracer's codes.
template <typename Code>
constexpr bool is_code(std::int64_t number, Code code) {
  return number == static_cast<std::int64_t>(code);
}

constexpr Phase phase_of(std::int64_t number) {
  if (is_code(number, dftracer::Phase::complete)) return Phase::complete;
  if (is_code(number, dftracer::Phase::counter)) return Phase::counter;
  if (is_code(number, dftracer::Phase::aggregated)) return Phase::aggregated;
  return is_code(number, dftracer::Phase::metadata) ? Phase::metadata : Phase::unknown;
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
  using dftracer::RecordType;
  for (const RecordType code :
       {RecordType::c_app, RecordType::cpp_app, RecordType::python, RecordType::compiler_hook}) {
    if (is_code(type, code)) return Layer::application;
  }
  if (is_code(type, RecordType::libc)) return Layer::libc;
  if (is_code(type, RecordType::hdf5)) return Layer::hdf5;
  if (is_code(type, RecordType::mpi)) return category == "MPIIO" ? Layer::mpi_io : Layer::mpi;
  if (!is_code(type, RecordType::unknown)) return Layer::other;

  if (category == "POSIX" || category == "STDIO") return Layer::libc;
  if (category == "MPIIO") return Layer::mpi_io;
  if (category == "MPI") return Layer::mpi;
  // Python programs choose their own categories.
  return category == "HDF5" ? Layer::hdf5 : Layer::application;
}

constexpr bool handles_process(std::string_view function) {
  const std::string_view stem = function.substr(0, 4);
  return stem == "fork" || stem == "exec" || stem == "wait" || stem == "exit" ||
         function == "_exit" || function == "posix_spawn" || function == "popen" ||
         function == "pclose";
}

// Nanoseconds in one unit of the "time_metric" setting.
constexpr Nanoseconds tick_of(std::string_view metric) {
  if (metric == "NS") return 1;
  if (metric == "MS") return 1'000'000;
  return metric == "SEC" ? 1'000'000'000 : 1'000;
}

}  // namespace dft::trace
