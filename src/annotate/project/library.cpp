#include "annotate/project/library.h"

#include <algorithm>
#include <string>

#include "annotate/syntax/words.h"
#include "dftracer/calls.h"

namespace dft::annotate {
namespace {

struct Group {
  Traits traits;
  std::string_view names;  // with spaces between them
};

// Which calls of the C library are I/O is in dftracer/calls.h.
constexpr Group groups[] = {
    {takes_path,
     "open open64 openat openat64 creat creat64 fopen fopen64 freopen "
     "stat stat64 lstat lstat64 fstatat statx access statfs statvfs "
     "unlink unlinkat rename renameat mkdir mkdirat rmdir mknod mkfifo opendir link symlink "
     "truncate chmod chown utime utimes utimensat"},
    // I/O that has no event of its own name.
    {does_io,
     "ftruncate64 fdopen msync aio_read aio_write lio_listio io_submit io_getevents "
     "ifstream ofstream fstream gzopen gzread gzwrite"},
    {does_io | takes_path, "H5Fopen H5Fcreate ncmpi_open ncmpi_create nc_open nc_create"},
    {does_remote_io | takes_path, "MPI_File_open MPI_File_delete"},
    {communicates,
     "socket connect accept listen send recv sendto recvfrom sendmsg recvmsg curl_easy_perform"},
    {moves_memory,
     "mmap mmap64 munmap mremap madvise posix_madvise cudaMemcpy cudaMalloc hipMemcpy"},
    {moves_memory | is_used_by_tracer,
     "malloc calloc posix_memalign aligned_alloc memalign free realloc memcpy memmove memset"},
    {is_used_by_tracer,
     "sprintf snprintf vsprintf vsnprintf strcpy strncpy strcat strncat strlen strcmp memcmp "
     "getenv getpid gettimeofday clock_gettime pthread_mutex_lock fflush"},
    {exits | does_not_return, "exit err errx verr verrx"},
    {waits,
     "sleep usleep nanosleep pthread_join pthread_cond_wait waitpid wait system poll select"},
    {exits_abruptly | does_not_return, "_exit _Exit quick_exit abort"},
    {does_not_return,
     "pthread_exit thrd_exit MPI_Abort __builtin_unreachable __builtin_trap __assert_fail"},
    {jumps_out | does_not_return, "longjmp _longjmp siglongjmp"},
    {jumps_out, "swapcontext setcontext"},
    {detaches_thread, "pthread_detach pthread_attr_setdetachstate thrd_detach"},
    {forks, "fork daemon"},
    {shares_stack, "vfork setjmp _setjmp sigsetjmp"},
    {starts_mpi, "MPI_Init MPI_Init_thread"},
    {stops_mpi, "MPI_Finalize"},
    {registers_signal_handler, "signal sigaction sigset bsd_signal sysv_signal pthread_atfork"},
    {registers_exit_handler, "atexit on_exit at_quick_exit pthread_key_create"},
};

// Mapping a file counts as memory work, and text that is printed is mostly a message.
bool is_io(const dftracer::Call& call) {
  const bool prints = call.stdio && call.effect == dftracer::Effect::write && call.name != "fwrite";
  return call.effect != dftracer::Effect::process && call.name != "mmap" && !prints;
}

// `operation` is what follows MPI_ in a name.
bool is_mpi_message(std::string_view operation) {
  const std::string lower = to_lower(operation);
  for (const std::string_view part :
       {"send", "recv", "cast", "reduce", "gather", "scatter", "alltoall", "barrier", "scan",
        "wait", "probe", "accumulate", "fence"}) {
    if (contains(lower, part)) return true;
  }
  return lower == "put" || lower == "get";
}

}  // namespace

std::vector<std::pair<std::string_view, Traits>> library_functions() {
  std::vector<std::pair<std::string_view, Traits>> functions;
  const auto add_io = [&functions](const auto& calls) {
    for (const dftracer::Call& call : calls) {
      if (is_io(call)) functions.emplace_back(call.name, does_io | is_used_by_tracer);
    }
  };
  add_io(dftracer::calls);
  add_io(dftracer::unguarded_calls);
  for (auto [traits, names] : groups) {
    while (!names.empty()) {
      const std::size_t end = std::min(names.find(' '), names.size());
      functions.emplace_back(names.substr(0, end), traits);
      names.remove_prefix(std::min(end + 1, names.size()));
    }
  }
  return functions;
}

Traits traits_by_prefix(std::string_view name) {
  constexpr std::string_view mpi = "MPI_";
  if (starts_with(name, "MPI_File_")) return does_remote_io;
  if (starts_with(name, mpi)) {
    const bool is_message = !looks_like_macro(name) && is_mpi_message(name.substr(mpi.size()));
    return is_message ? communicates : 0U;
  }
  if (starts_with_any(name, {"S3_", "s3_", "hdfs", "rados_", "dfs_", "ceph_", "daos_"})) {
    return does_remote_io;
  }
  const bool is_of_io_library = starts_with_any(
      name, {"H5F", "H5D", "H5A", "H5G", "ncmpi_", "nc_put", "nc_get", "nc_close", "adios2_",
             "llapi_", "gpfs_", "beegfs_", "lustre_", "io_uring_", "cuFile"});
  return is_of_io_library && !looks_like_macro(name) ? does_io : 0U;
}

bool is_container_method(std::string_view name) {
  static const WordSet methods{"size",         "empty",  "begin",   "end",   "find",
                               "count",        "clear",  "insert",  "erase", "push_back",
                               "emplace_back", "data",   "at",      "get",   "reset",
                               "front",        "back",   "c_str",   "str",   "length",
                               "append",       "resize", "reserve", "swap",  "substr"};
  return methods.contains(name);
}

bool has_vendor_prefix(std::string_view name) {
  return starts_with_any(name, {"gpfs_", "beegfs_", "lustre_", "hdfs_", "ceph_", "daos_"});
}

}  // namespace dft::annotate
