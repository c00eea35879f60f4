// The environment variables through which DFTracer and the guard are set up.
#pragma once

namespace dft::dftracer::variable {

// DFTracer's own, whose names all start with this.
inline constexpr const char* prefix = "DFTRACER_";
inline constexpr const char* enable = "DFTRACER_ENABLE";
inline constexpr const char* init = "DFTRACER_INIT";
inline constexpr const char* log_file = "DFTRACER_LOG_FILE";
inline constexpr const char* data_dir = "DFTRACER_DATA_DIR";
inline constexpr const char* metadata = "DFTRACER_INC_METADATA";
inline constexpr const char* aggregation = "DFTRACER_ENABLE_AGGREGATION";
inline constexpr const char* compression = "DFTRACER_TRACE_COMPRESSION";
inline constexpr const char* configuration = "DFTRACER_CONFIGURATION";
inline constexpr const char* disable_io = "DFTRACER_DISABLE_IO";
inline constexpr const char* disable_posix = "DFTRACER_DISABLE_POSIX";
inline constexpr const char* disable_stdio = "DFTRACER_DISABLE_STDIO";
inline constexpr const char* disable_tids = "DFTRACER_DISABLE_TIDS";
inline constexpr const char* bind_signals = "DFTRACER_BIND_SIGNALS";
inline constexpr const char* buffer_size = "DFTRACER_WRITE_BUFFER_SIZE";
inline constexpr const char* time_metric = "DFTRACER_TIME_METRIC";
inline constexpr const char* gotcha_priority = "DFTRACER_GOTCHA_PRIORITY";
// From 2.3: events go to a service through shared memory; times come from the processor's counter.
inline constexpr const char* service_mode = "DFTRACER_ENABLE_PC_MODE";
inline constexpr const char* tsc_clock = "DFTRACER_TSC_CLOCK";

// The rest are the guard's. It sleeps unless `run` and `stem` are set and `enable` is 1. It also
// obeys `data_dir`, `compression` and the three that disable I/O events.

// The run's id.
inline constexpr const char* run = "DFT_GUARD_RUN";
// The absolute path with which each trace's name begins.
inline constexpr const char* stem = "DFT_GUARD_STEM";
// If it is 1, programs that are not linked with DFTracer are traced too.
inline constexpr const char* all = "DFT_GUARD_ALL";
// A core with MPI or HDF5 events, to load into those programs.
inline constexpr const char* core = "DFT_GUARD_CORE";
// The sonames of that core's MPI and HDF5 libraries. The core would crash a program that has
// others.
inline constexpr const char* core_needs = "DFT_GUARD_CORE_NEEDS";
// What that core records, such as "mpi,hdf5". It can record HDF5 without being linked with it.
inline constexpr const char* core_layers = "DFT_GUARD_CORE_LAYERS";
// If it is 1, frequent short calls are recorded one by one, and not only counted.
inline constexpr const char* every_call = "DFT_GUARD_EVERY_CALL";

}  // namespace dft::dftracer::variable
