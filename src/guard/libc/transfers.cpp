// The calls that move bytes through a descriptor, and those that move its position.
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdarg>

#include "guard/libc/shapes.h"

namespace dft::guard {
namespace {

// In a vectored call only the kernel knows whether the list of buffers can be read, so no `count`
// is taken from it.
constexpr std::int64_t unknown_count = LibcCall::none;

std::int64_t signed_size(std::size_t size) { return static_cast<std::int64_t>(size); }

// For preadv2 and pwritev2, -1 stands for the descriptor's own position.
std::int64_t offset_if_any(off_t offset) { return offset >= 0 ? offset : LibcCall::none; }

long position_of_next_write(int fd) {
  const SavedErrno saved;
  struct stat status {};
  const bool appends = (raw_syscall(SYS_fcntl, fd, F_GETFL) & O_APPEND) != 0 &&
                       raw_syscall(SYS_fstat, fd, &status) == 0;
  return appends ? status.st_size : raw_syscall(SYS_lseek, fd, 0, SEEK_CUR);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

#define DFT_TRANSFER(name, event, parameters, arguments, ...)                          \
  DFT_FREQUENT_WRAP(ssize_t, name, parameters) {                                       \
    return transfer(DFT_CALL(event), Request{__VA_ARGS__}, DFT_REAL(name, arguments)); \
  }

#define DFT_PLAIN(name, event)                                                       \
  DFT_TRANSFER(name, event, (int fd, void* data, size_t size), (fd, data, size), fd, \
               signed_size(size))
#define DFT_AT_OFFSET(name, event)                                           \
  DFT_TRANSFER(name, event, (int fd, void* data, size_t size, off_t offset), \
               (fd, data, size, offset), fd, signed_size(size), offset)
#define DFT_FORTIFIED_AT_OFFSET(name, event)                                                  \
  DFT_TRANSFER(name, event, (int fd, void* data, size_t size, off_t offset, size_t capacity), \
               (fd, data, size, offset, capacity), fd, signed_size(size), offset)
#define DFT_VECTORED(name, event) \
  DFT_TRANSFER(name, event, (int fd, const iovec* parts, int count), (fd, parts, count), fd)
#define DFT_VECTORED_AT_OFFSET(name, event)                                        \
  DFT_TRANSFER(name, event, (int fd, const iovec* parts, int count, off_t offset), \
               (fd, parts, count, offset), fd, unknown_count, offset)
#define DFT_VECTORED_WITH_FLAGS(name, event)                                                  \
  DFT_TRANSFER(name, event, (int fd, const iovec* parts, int count, off_t offset, int flags), \
               (fd, parts, count, offset, flags), fd, unknown_count, offset_if_any(offset))

#define DFT_SEND(name)                                                      \
  DFT_WRAP(ssize_t, name, (int to, int from, off_t* offset, size_t size)) { \
    return copy_between(DFT_CALL(sendfile), from, to, signed_size(size),    \
                        DFT_REAL(name, (to, from, offset, size)));          \
  }
#define DFT_COPY(name)                                                                         \
  DFT_WRAP(                                                                                    \
      ssize_t, name,                                                                           \
      (int from, off_t* from_offset, int to, off_t* to_offset, size_t size, unsigned flags)) { \
    return copy_between(DFT_CALL(name), from, to, signed_size(size),                           \
                        DFT_REAL(name, (from, from_offset, to, to_offset, size, flags)));      \
  }

#define DFT_SEEK(name)                                                                        \
  DFT_FREQUENT_WRAP(off_t, name, (int fd, off_t offset, int whence)) {                        \
    return seek_in(DFT_CALL(name), fd, offset, whence, DFT_REAL(name, (fd, offset, whence))); \
  }

// NOLINTEND(bugprone-macro-parentheses)

// Each row names a function, and the event that it is recorded as.
DFT_PLAIN(read, read)
DFT_PLAIN(write, write)
DFT_PLAIN(__read, read)
DFT_PLAIN(__write, write)
DFT_TRANSFER(__read_chk, read, (int fd, void* data, size_t size, size_t capacity),
             (fd, data, size, capacity), fd, signed_size(size))
DFT_AT_OFFSET(pread, pread)
DFT_AT_OFFSET(pread64, pread64)
DFT_AT_OFFSET(pwrite, pwrite)
DFT_AT_OFFSET(pwrite64, pwrite64)
DFT_FORTIFIED_AT_OFFSET(__pread_chk, pread)
DFT_FORTIFIED_AT_OFFSET(__pread64_chk, pread64)
DFT_VECTORED(readv, readv)
DFT_VECTORED(writev, writev)
DFT_VECTORED_AT_OFFSET(preadv, preadv)
DFT_VECTORED_AT_OFFSET(preadv64, preadv)
DFT_VECTORED_AT_OFFSET(pwritev, pwritev)
DFT_VECTORED_AT_OFFSET(pwritev64, pwritev)
DFT_VECTORED_WITH_FLAGS(preadv2, preadv2)
DFT_VECTORED_WITH_FLAGS(preadv64v2, preadv2)
DFT_VECTORED_WITH_FLAGS(pwritev2, pwritev2)
DFT_VECTORED_WITH_FLAGS(pwritev64v2, pwritev2)
DFT_SEND(sendfile)
DFT_SEND(sendfile64)
DFT_COPY(copy_file_range)
DFT_COPY(splice)
DFT_SEEK(lseek)
DFT_SEEK(lseek64)

// These write to a descriptor from inside glibc, and from 2.37 on without a stream.
DFT_WRAP(int, vdprintf, (int fd, const char* format, va_list values)) {
  return transfer(DFT_CALL(write), {fd}, DFT_REAL(vdprintf, (fd, format, values)));
}

DFT_WRAP(int, __vdprintf_chk, (int fd, int flag, const char* format, va_list values)) {
  return transfer(DFT_CALL(write), {fd}, DFT_REAL(__vdprintf_chk, (fd, flag, format, values)));
}

// These never call glibc's, but DFT_WRAP also redirects direct calls of it (direct_calls.h).
DFT_WRAP(int, dprintf, (int fd, const char* format, ...)) {
  va_list values;
  va_start(values, format);
  const int written = wrap_vdprintf(fd, format, values);
  va_end(values);
  return written;
}

DFT_WRAP(int, __dprintf_chk, (int fd, int flag, const char* format, ...)) {
  va_list values;
  va_start(values, format);
  const int written = wrap___vdprintf_chk(fd, flag, format, values);
  va_end(values);
  return written;
}

// This one does not say how much it wrote, so the descriptor's position has to.
DFT_WRAP(void, backtrace_symbols_fd, (void* const* frames, int count, int fd)) {
  transfer(DFT_CALL(writev), {fd}, [&] {
    const long start = position_of_next_write(fd);
    DFT_NEXT(backtrace_symbols_fd)(frames, count, fd);
    return position_of_next_write(fd) - start;
  });
}

}  // namespace dft::guard
