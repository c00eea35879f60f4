#include "guard/trace/trace_file.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cerrno>

#include "dftracer/format.h"
#include "guard/base/exclusion.h"
#include "guard/base/interpose.h"

// glibc has the first from 2.32. The second is clone under a name that the sanitizers leave alone.
extern "C" __attribute__((weak)) char __libc_single_threaded;
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace dft::guard {
namespace {

struct Write {
  const char* path;
  std::string_view bytes;
  std::int64_t offset;
  bool cuts_file;  // Nothing may follow these bytes.
};

// Returns 0 or an errno. A failed write leaves the file ending at the write's offset.
int perform(const Write& write) {
  const long fd =
      raw_syscall(SYS_openat, AT_FDCWD, write.path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (fd < 0) return errno;
  // The program's umask must not keep us from opening the file again.
  struct stat status {};
  if (write.offset == 0 && raw_syscall(SYS_fstat, fd, &status) == 0 &&
      (status.st_mode & 0600) != 0600) {
    raw_syscall(SYS_fchmod, fd, status.st_mode | 0600);
  }
  int error = 0;
  std::int64_t offset = write.offset;
  for (std::string_view rest = write.bytes; !rest.empty() && error == 0;) {
    const long written = raw_syscall(SYS_pwrite64, fd, rest.data(), rest.size(), offset);
    if (written > 0) {
      rest.remove_prefix(written);
      offset += written;
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (error != 0 || write.cuts_file) {
    raw_syscall(SYS_ftruncate, fd, error != 0 ? write.offset : offset);
  }
  // A network file system reports a full disk only now.
  if (raw_syscall(SYS_close, fd) != 0 && error == 0 && errno != EINTR) error = errno;
  return error;
}

// Does the write in a task that shares our memory but has a copy of our descriptor table. It sends
// no SIGCHLD, and the program's wait() does not see it. Returns 0, an errno, or -1 if there can be
// no such task.
int perform_with_own_descriptors(const Write& write) {
  constexpr std::size_t stack_size = 64 * 1024;
  alignas(16) static char stack[stack_size];
  const auto task = [](void* argument) {
    raw_syscall(SYS_close, 0);  // In case the program has used up its descriptors.
    return perform(*static_cast<const Write*>(argument));
  };

  // The task must not run the program's signal handlers.
  const BlockedSignals blocked;
  const int child =
      __clone(task, stack + stack_size, CLONE_VM | CLONE_VFORK, const_cast<Write*>(&write));
  if (child < 0) return -1;
  int status = 0;
  raw_syscall(SYS_wait4, child, &status, __WCLONE, nullptr);
  return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

// Another thread could close or replace the descriptor during a write, or be given a higher number
// because of it.
int perform_unnoticed(const Write& write) {
  const bool is_only_thread = &__libc_single_threaded != nullptr && __libc_single_threaded != 0;
  if (is_only_thread) {
    const int error = perform(write);
    if (error != EMFILE) return error;
  }
  const int error = perform_with_own_descriptors(write);
  return error >= 0 ? error : perform(write);
}

// A write past the limit would raise SIGXFSZ, which ends the program.
bool is_within_size_limit(std::int64_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || static_cast<rlim_t>(size) <= limit.rlim_cur;
}

}  // namespace

void TraceFile::set_name(std::string_view stem, std::uint64_t hash, std::string_view kind,
                         bool compress) {
  path_.add(stem).add("-").add_hash(hash).add("-").add(kind).add(dftracer::trace_file::extension);
  if (compress) path_.add(dftracer::trace_file::gzip_extension);
  compress_ = compress;
}

void TraceFile::append(std::string_view lines) {
  if (failed_ || lines.empty()) return;
  const SavedErrno saved;
  const std::string_view bytes = compress_ ? gzip(lines) : lines;
  const auto end = size_ + static_cast<std::int64_t>(bytes.size());
  int error = bytes.empty() ? ENOMEM : 0;
  if (!is_within_size_limit(end)) error = EFBIG;
  if (error == 0) error = perform_unnoticed({path_.c_str(), bytes, size_, rewound_});
  if (error != 0) {
    fail(error);
    return;
  }
  size_ = end;
  rewound_ = false;
}

void TraceFile::rewind(std::int64_t size) {
  size_ = size;
  rewound_ = true;
}

// An empty file needs no space, and is within any size limit.
void TraceFile::fail(int error) {
  if (failed_) return;
  failed_ = true;
  path_.add(dftracer::trace_file::error_extension).add_number(error);
  perform_unnoticed({path_.c_str(), {}, 0, false});
}

}  // namespace dft::guard
