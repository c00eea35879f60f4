// The calls that open, duplicate and close descriptors.
#include <unistd.h>

#include <cstdarg>

#include "guard/libc/shapes.h"

namespace dft::guard {
namespace {

// The optional last argument of open or fcntl. Reading one that was not passed is harmless, and
// glibc's fcntl does it.
#define DFT_OPTIONAL_ARGUMENT(Type, name, previous) \
  va_list rest;                                     \
  va_start(rest, previous);                         \
  Type name = va_arg(rest, Type);                   \
  va_end(rest)

auto with_open_tags(int flags, mode_t mode) {
  return [flags, mode](Thread&, LibcCall&, Text& tags) {
    add_tag(tags, "flags", flags);
    if ((flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE) add_tag(tags, "mode", mode);
  };
}

auto with_stream_mode(const char* mode) {
  return [mode](Thread& thread, LibcCall& made, Text& tags) {
    add_tag(tags, "mode", mode);
    // With "m", glibc maps the file, and later closes it without passing our hook.
    const std::string_view letters = before(mode, std::string_view(mode).find(','));
    if (made.error == 0 && contains(letters, "m") && starts_with(letters, "r") &&
        !contains(letters, "+")) {
      note_unseen(thread, unseen::mmap, static_cast<int>(made.result));
      note_closed(static_cast<int>(made.result));
    }
  };
}

template <typename Real>
int control(int fd, int command, Real real) {
  if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) return duplicate(DFT_CALL(fcntl), fd, real);
  const bool is_lock = command == F_SETLK || command == F_SETLKW || command == F_GETLK ||
                       command == F_OFD_SETLK || command == F_OFD_SETLKW || command == F_OFD_GETLK;
  // The other commands do not reach the file system.
  if (!is_lock) return real();
  return call_on_descriptor(DFT_CALL(fcntl), fd, real, with_tag("cmd", command));
}

void forget(unsigned first, unsigned last) {
  if (const Gate gate; gate) note_closed(first, last);
}

void forget(int fd) {
  if (fd >= 0) forget(fd, fd);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

#define DFT_OPEN(name)                                                                    \
  DFT_WRAP(int, name, (const char* path, int flags, ...)) {                               \
    DFT_OPTIONAL_ARGUMENT(mode_t, mode, flags);                                           \
    return open_file(DFT_CALL(name), AT_FDCWD, path, DFT_REAL(name, (path, flags, mode)), \
                     with_open_tags(flags, mode));                                        \
  }
#define DFT_OPEN_AT(name)                                                                         \
  DFT_WRAP(int, name, (int folder, const char* path, int flags, ...)) {                           \
    DFT_OPTIONAL_ARGUMENT(mode_t, mode, flags);                                                   \
    return open_file(DFT_CALL(openat), folder, path, DFT_REAL(name, (folder, path, flags, mode)), \
                     with_open_tags(flags, mode));                                                \
  }
#define DFT_OPENER(Result, name, event, folder, path, parameters, arguments, tags)    \
  DFT_WRAP(Result, name, parameters) {                                                \
    return open_file(DFT_CALL(event), folder, path, DFT_REAL(name, arguments), tags); \
  }
#define DFT_FORTIFIED_OPEN(name, event)                                                      \
  DFT_OPENER(int, name, event, AT_FDCWD, path, (const char* path, int flags), (path, flags), \
             with_open_tags(flags, 0))
#define DFT_FORTIFIED_OPEN_AT(name)                                                      \
  DFT_OPENER(int, name, openat, folder, path, (int folder, const char* path, int flags), \
             (folder, path, flags), with_open_tags(flags, 0))
#define DFT_CREATE(name)                                                                     \
  DFT_OPENER(int, name, name, AT_FDCWD, path, (const char* path, mode_t mode), (path, mode), \
             with_tag("mode", mode))
#define DFT_TEMPORARY(name, parameters, arguments)                                \
  DFT_OPENER(int, name, mkstemp, AT_FDCWD, path, parameters, arguments, NoTags()) \
  DFT_OPENER(int, name##64, mkstemp, AT_FDCWD, path, parameters, arguments, NoTags())
#define DFT_OPEN_STREAM(name)                                                         \
  DFT_OPENER(FILE*, name, name, AT_FDCWD, path, (const char* path, const char* mode), \
             (path, mode), with_stream_mode(mode))
#define DFT_REOPEN_STREAM(name)                                                                   \
  DFT_WRAP(FILE*, name, (const char* path, const char* mode, FILE* stream)) {                     \
    const int fd = descriptor_of(stream);                                                         \
    FILE* const result = open_file(DFT_CALL(name), AT_FDCWD, path,                                \
                                   DFT_REAL(name, (path, mode, stream)), with_stream_mode(mode)); \
    if (descriptor_of(result) != fd) forget(fd);                                                  \
    return result;                                                                                \
  }
#define DFT_CONTROL(name)                                                 \
  DFT_WRAP(int, name, (int fd, int command, ...)) {                       \
    DFT_OPTIONAL_ARGUMENT(void*, argument, command);                      \
    return control(fd, command, DFT_REAL(name, (fd, command, argument))); \
  }

// NOLINTEND(bugprone-macro-parentheses)

DFT_OPEN(open)
DFT_OPEN(open64)
DFT_OPEN_AT(openat)
DFT_OPEN_AT(openat64)
DFT_FORTIFIED_OPEN(__open_2, open)
DFT_FORTIFIED_OPEN(__open64_2, open64)
DFT_FORTIFIED_OPEN_AT(__openat_2)
DFT_FORTIFIED_OPEN_AT(__openat64_2)
DFT_CREATE(creat)
DFT_CREATE(creat64)
DFT_TEMPORARY(mkstemp, (char* path), (path))
DFT_TEMPORARY(mkostemp, (char* path, int flags), (path, flags))
DFT_TEMPORARY(mkstemps, (char* path, int suffix), (path, suffix))
DFT_TEMPORARY(mkostemps, (char* path, int suffix, int flags), (path, suffix, flags))
DFT_OPEN_STREAM(fopen)
DFT_OPEN_STREAM(fopen64)
DFT_REOPEN_STREAM(freopen)
DFT_REOPEN_STREAM(freopen64)
DFT_OPENER(FILE*, tmpfile, tmpfile, AT_FDCWD, P_tmpdir, (), (), NoTags())
DFT_OPENER(FILE*, tmpfile64, tmpfile, AT_FDCWD, P_tmpdir, (), (), NoTags())
DFT_OPENER(DIR*, opendir, opendir, AT_FDCWD, path, (const char* path), (path), NoTags())
DFT_CONTROL(fcntl)
DFT_CONTROL(fcntl64)

// Shared memory is not file I/O, though it has a name under /dev/shm.
DFT_WRAP(int, shm_open, (const char* name, int flags, mode_t mode)) {
  const int fd = DFT_NEXT(shm_open)(name, flags, mode);
  if (const Gate gate; gate) note_opened_as_untraced(fd);
  return fd;
}

DFT_WRAP(int, dup, (int fd)) { return duplicate(DFT_CALL(dup), fd, DFT_REAL(dup, (fd))); }

DFT_WRAP(int, dup2, (int fd, int copy)) {
  return duplicate(DFT_CALL(dup2), fd, DFT_REAL(dup2, (fd, copy)));
}

DFT_WRAP(int, dup3, (int fd, int copy, int flags)) {
  return duplicate(DFT_CALL(dup2), fd, DFT_REAL(dup3, (fd, copy, flags)));
}

DFT_WRAP(int, close, (int fd)) { return close_file(DFT_CALL(close), fd, DFT_REAL(close, (fd))); }

DFT_WRAP(int, closedir, (DIR * folder)) {
  return close_file(DFT_CALL(closedir), descriptor_of(folder), DFT_REAL(closedir, (folder)));
}

DFT_WRAP(int, pclose, (FILE * stream)) {
  const int fd = descriptor_of(stream);
  const int status = DFT_NEXT(pclose)(stream);
  // Only now, since pclose flushes the stream first. If another thread has been given the number
  // meanwhile, its file is merely looked up again.
  forget(fd);
  return status;
}

DFT_WRAP(int, login_tty, (int fd)) {
  const int result = DFT_NEXT_FOR(login_tty, DFT_CALLER)(fd);
  forget(STDIN_FILENO, STDERR_FILENO);
  forget(fd);
  return result;
}

DFT_WRAP(int, close_range, (unsigned first, unsigned last, int flags)) {
  forget(first, last);
  return DFT_NEXT(close_range)(first, last, flags);
}

DFT_WRAP(void, closefrom, (int first)) {
  forget(std::max(first, 0), UINT_MAX);
  DFT_NEXT(closefrom)(first);
}

}  // namespace dft::guard
