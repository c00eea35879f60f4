// The calls that move bytes through a descriptor, and those that move its position.
#include <sys/uio.h>
#include <unistd.h>

#include "guard/libc/shapes.h"

namespace dft::guard {
namespace {

// In a vectored call only the kernel knows whether the list of buffers can be read, so no `count` is taken from it.
constexpr std::int64_t unknown_count = LibcCall::none;

std::int64_t signed_size(std::size_t size) { return static_cast<std::int64_t>(size); }

// For preadv2 and pwritev2, -1 stands for the descriptor's own position.
std::int64_t offset_if_any(off_t offset) { return offset >= 0 ? offset : LibcCall::none; }

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

#define DFT_TRANSFER(name, event, parameters, arguments, ...)                          \
  DFT_FREQUENT_WRAP(ssize_t, name, parameters) {                                       \
    return transfer(DFT_CALL(event), Request{__VA_ARGS__}, DFT_REAL(name, arguments)); \
  }

#define DFT_PLAIN(name, event) \
  DFT_TRANSFER(name, event, (int fd, void* data, size_t size), (fd, data, size), fd, signed_size(size))
#define DFT_AT_OFFSET(name, event)                                                                         \
  DFT_TRANSFER(name, event, (int fd, void* data, size_t size, off_t offset), (fd, data, size, offset), fd, \
               signed_size(size), offset)
#define DFT_FORTIFIED_AT_OFFSET(name, event)                                                  \
  DFT_TRANSFER(name, event, (int fd, void* data, size_t size, off_t offset, size_t capacity), \
               (fd, data, size, offset, capacity), fd, signed_size(size), offset)
#define DFT_VECTORED(name, event) \
  DFT_TRANSFER(name, event, (int fd, const iovec* parts, int count), (fd, parts, count), fd)
#define DFT_VECTORED_AT_OFFSET(name, event)                                                                        \
  DFT_TRANSFER(name, event, (int fd, const iovec* parts, int count, off_t offset), (fd, parts, count, offset), fd, \
               unknown_count, offset)
#define DFT_VECTORED_WITH_FLAGS(name, event)                                                  \
  DFT_TRANSFER(name, event, (int fd, const iovec* parts, int count, off_t offset, int flags), \
               (fd, parts, count, offset, flags), fd, unknown_count, offset_if_any(offset))

#define DFT_SEND(name)                                                                                              \
  DFT_WRAP(ssize_t, name, (int to, int from, off_t* offset, size_t size)) {                                         \
    return copy_between(DFT_CALL(sendfile), from, to, signed_size(size), DFT_REAL(name, (to, from, offset, size))); \
  }
#define DFT_COPY(name)                                                                                             \
  DFT_WRAP(ssize_t, name, (int from, off_t* from_offset, int to, off_t* to_offset, size_t size, unsigned flags)) { \
    return copy_between(DFT_CALL(name), from, to, signed_size(size),                                               \
                        DFT_REAL(name, (from, from_offset, to, to_offset, size, flags)));                          \
  }

#define DFT_SEEK(name)                                                                        \
  DFT_WRAP(off_t, name, (int fd, off_t offset, int whence)) {                                 \
    return seek_in(DFT_CALL(name), fd, offset, whence, DFT_REAL(name, (fd, offset, whence))); \
  }

// NOLINTEND(bugprone-macro-parentheses)

// Each row names a function, and the event that it is recorded as.
DFT_PLAIN(read, read)
DFT_PLAIN(write, write)
DFT_TRANSFER(__read_chk, read, (int fd, void* data, size_t size, size_t capacity), (fd, data, size, capacity), fd,
             signed_size(size))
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

}  // namespace dft::guard
