#include "probe/symbols.h"

#include "probe/words.h"

namespace dft::probe {

bool is_c_interface(std::string_view symbol) {
  return is_one_of(symbol, {"finalize", "finalize_region", "finalize_region_cleanup", "initialize_main",
                            "initialize_no_bind", "initialize_region", "mark_used", "set_app_metadata_int",
                            "set_app_metadata_string", "update_metadata_int", "update_metadata_int_type",
                            "update_metadata_string", "update_metadata_string_type"});
}

bool is_interface(std::string_view symbol) { return is_c_interface(symbol) || starts_with(symbol, "_ZN8DFTracer"); }

bool starts_annotation(std::string_view symbol) {
  return symbol == "initialize_region" || starts_with(symbol, "_ZN8DFTracerC");
}

bool is_file_function(std::string_view symbol) {
  return is_one_of(symbol, {"open", "open64", "read", "write", "fopen", "fopen64"});
}

bool is_zlib_function(std::string_view symbol) {
  return is_one_of(symbol, {"deflate", "deflateInit2_", "deflateEnd", "deflateReset", "deflateResetKeep", "crc32",
                            "crc32_z", "adler32", "adler32_z", "gzopen", "gzwrite", "gzclose"});
}

bool is_openat(std::string_view symbol) {
  return is_one_of(symbol, {"openat", "openat64", "__openat_2", "__openat64_2"});
}

bool is_execl(std::string_view symbol) { return is_one_of(symbol, {"execl", "execlp"}); }

bool spawns_ranks(std::string_view symbol) { return starts_with_any(symbol, {"MPI_Comm_spawn", "mpi_comm_spawn"}); }

bool is_watched(std::string_view symbol) {
  if (starts_with(symbol, "_Z")) {
    return starts_with_any(
        symbol, {"_ZN8DFTracer", "_ZN6brahma13MPIIODFTracer13MPI_File_openE", "_ZN6brahma12HDF5DFTracer7H5FopenE"});
  }
  return is_c_interface(symbol) || spawns_ranks(symbol) || is_openat(symbol) || is_execl(symbol) ||
         is_file_function(symbol) || is_zlib_function(symbol) ||
         is_one_of(symbol, {"PMPI_Init", "PMPI_Get_version", "ompi_mpi_comm_world", "H5open", "zlibVersion"});
}

bool is_dftracer_library(std::string_view name) {
  return starts_with_any(name, {"libdftracer", "libbrahma", "libgotcha", "libcpp-logger"});
}

bool is_runtime_library(std::string_view name) {
  return starts_with_any(
      name, {"libc.", "libm.", "libdl.", "librt.", "libpthread.", "libgcc_s.", "libstdc++.", "ld-", "ld64."});
}

}  // namespace dft::probe
