// The calls that ask about files and folders or change them, without moving their bytes.
#include <sys/stat.h>
#include <unistd.h>

#include "guard/libc/shapes.h"
#include "guard/spans/tracer.h"

namespace dft::guard {
namespace {

// Adds the path that a link or a rename makes.
auto with_new_path(int folder, const char* path) {
  return [folder, path](Thread& thread, LibcCall& made, Text& tags) {
    const FileHash file = file_at(thread, folder, path);
    if (is_traced(file)) add_hash_tag(tags, "newpath_hash", file);
    if (!is_traced(made.file)) made.file = file;
    note_namespace_change();
  };
}

void as_new_link(Thread&, LibcCall&, Text&) { note_namespace_change(); }

// For the calls that return their error.
void with_error_from_result(Thread&, LibcCall& made, Text&) {
  made.error = static_cast<int>(made.result);
  if (made.error != 0) made.result = -1;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

// Each row has the result's type, the function, the event that it is recorded as, its parameters,
// the same as arguments, and what to add to the record. The parameters that name the file are `fd`,
// `path`, or `folder` and `path`.
#define DFT_ON_DESCRIPTOR(Result, name, event, parameters, arguments, tags)          \
  DFT_WRAP(Result, name, parameters) {                                               \
    return call_on_descriptor(DFT_CALL(event), fd, DFT_REAL(name, arguments), tags); \
  }
#define DFT_ON_PATH_AT(Result, name, event, parameters, arguments, tags)                 \
  DFT_WRAP(Result, name, parameters) {                                                   \
    return call_on_path(DFT_CALL(event), folder, path, DFT_REAL(name, arguments), tags); \
  }
#define DFT_ON_PATH(Result, name, event, parameters, arguments, tags)                      \
  DFT_WRAP(Result, name, parameters) {                                                     \
    return call_on_path(DFT_CALL(event), AT_FDCWD, path, DFT_REAL(name, arguments), tags); \
  }

// The stat family under one suffix. Programs that were built before glibc 2.33 call the forms with
// a version.
#define DFT_STAT_FAMILY(suffix)                                                                 \
  DFT_ON_PATH(int, stat##suffix, stat##suffix, (Path path, void* out), (path, out), no_tags)    \
  DFT_ON_PATH(int, lstat##suffix, lstat##suffix, (Path path, void* out), (path, out), no_tags)  \
  DFT_ON_DESCRIPTOR(int, fstat##suffix, fstat##suffix, (int fd, void* out), (fd, out), no_tags) \
  DFT_ON_PATH_AT(int, fstatat##suffix, fstatat##suffix,                                         \
                 (int folder, Path path, void* out, int flags), (folder, path, out, flags),     \
                 no_tags)                                                                       \
  DFT_ON_PATH(int, __xstat##suffix, stat##suffix, (int version, Path path, void* out),          \
              (version, path, out), no_tags)                                                    \
  DFT_ON_PATH(int, __lxstat##suffix, lstat##suffix, (int version, Path path, void* out),        \
              (version, path, out), no_tags)                                                    \
  DFT_ON_DESCRIPTOR(int, __fxstat##suffix, fstat##suffix, (int version, int fd, void* out),     \
                    (version, fd, out), no_tags)                                                \
  DFT_ON_PATH_AT(int, __fxstatat##suffix, fstatat##suffix,                                      \
                 (int version, int folder, Path path, void* out, int flags),                    \
                 (version, folder, path, out, flags), no_tags)                                  \
  DFT_ON_PATH(int, statfs##suffix, statfs, (Path path, void* out), (path, out), no_tags)        \
  DFT_ON_PATH(int, statvfs##suffix, statvfs, (Path path, void* out), (path, out), no_tags)      \
  DFT_ON_DESCRIPTOR(int, fstatfs##suffix, fstatfs, (int fd, void* out), (fd, out), no_tags)     \
  DFT_ON_DESCRIPTOR(int, fstatvfs##suffix, fstatvfs, (int fd, void* out), (fd, out), no_tags)

#define DFT_SIZE_FAMILY(suffix)                                                                 \
  DFT_ON_PATH(int, truncate##suffix, truncate, (Path path, off_t size), (path, size),           \
              with_tag("length", size))                                                         \
  DFT_ON_DESCRIPTOR(int, ftruncate##suffix, ftruncate, (int fd, off_t size), (fd, size),        \
                    with_tag("length", size))                                                   \
  DFT_ON_DESCRIPTOR(int, fallocate##suffix, fallocate,                                          \
                    (int fd, int mode, off_t offset, off_t size), (fd, mode, offset, size),     \
                    with_tag("len", size))                                                      \
  DFT_ON_DESCRIPTOR(int, posix_fallocate##suffix, posix_fallocate,                              \
                    (int fd, off_t offset, off_t size), (fd, offset, size),                     \
                    with_error_from_result)                                                     \
  DFT_ON_DESCRIPTOR(int, posix_fadvise##suffix, posix_fadvise,                                  \
                    (int fd, off_t offset, off_t size, int advice), (fd, offset, size, advice), \
                    with_error_from_result)

// The end of a folder is no error, and leaves errno alone.
#define DFT_READ_FOLDER(name)                                          \
  DFT_WRAP(void*, name, (DIR * folder)) {                              \
    void* entry = nullptr;                                             \
    call_on_descriptor(DFT_CALL(readdir), descriptor_of(folder), [&] { \
      entry = DFT_NEXT(name)(folder);                                  \
      return entry != nullptr ? 1 : 0;                                 \
    });                                                                \
    return entry;                                                      \
  }

// NOLINTEND(bugprone-macro-parentheses)

using Path = const char*;
constexpr NoTags no_tags;

DFT_STAT_FAMILY()
DFT_STAT_FAMILY(64)
DFT_ON_PATH_AT(int, statx, statx, (int folder, Path path, int flags, unsigned mask, void* out),
               (folder, path, flags, mask, out), no_tags)
DFT_ON_PATH(int, access, access, (Path path, int mode), (path, mode), no_tags)
DFT_ON_PATH_AT(int, faccessat, faccessat, (int folder, Path path, int mode, int flags),
               (folder, path, mode, flags), no_tags)
DFT_ON_PATH(ssize_t, readlink, readlink, (Path path, char* out, size_t size), (path, out, size),
            no_tags)
DFT_ON_PATH(ssize_t, __readlink_chk, readlink, (Path path, char* out, size_t size, size_t capacity),
            (path, out, size, capacity), no_tags)
DFT_ON_PATH_AT(ssize_t, readlinkat, readlinkat, (int folder, Path path, char* out, size_t size),
               (folder, path, out, size), no_tags)

DFT_ON_PATH(int, mkdir, mkdir, (Path path, mode_t mode), (path, mode), with_tag("mode", mode))
DFT_ON_PATH_AT(int, mkdirat, mkdirat, (int folder, Path path, mode_t mode), (folder, path, mode),
               with_tag("mode", mode))
DFT_ON_PATH(char*, mkdtemp, mkdtemp, (char* path), (path), no_tags)
DFT_ON_PATH(int, rmdir, rmdir, (Path path), (path), no_tags)
DFT_READ_FOLDER(readdir)
DFT_READ_FOLDER(readdir64)

DFT_WRAP(int, chdir, (Path path)) {
  return record_call(DFT_CALL(chdir), DFT_REAL(chdir, (path)),
                     [path](Thread& thread, LibcCall& made, Text&) {
                       made.file = file_at(thread, AT_FDCWD, made.error == 0 ? "." : path);
                     });
}

DFT_WRAP(int, unlink, (Path path)) {
  if (is_tracers_cleanup(DFT_CALLER)) return 0;
  return call_on_path(DFT_CALL(unlink), AT_FDCWD, path, DFT_REAL(unlink, (path)));
}

DFT_ON_PATH_AT(int, unlinkat, unlinkat, (int folder, Path path, int flags), (folder, path, flags),
               no_tags)
DFT_ON_PATH(int, remove, remove, (Path path), (path), no_tags)
DFT_ON_PATH(int, rename, rename, (Path path, Path to), (path, to), with_new_path(AT_FDCWD, to))
DFT_ON_PATH_AT(int, renameat, renameat, (int folder, Path path, int to_folder, Path to),
               (folder, path, to_folder, to), with_new_path(to_folder, to))
DFT_ON_PATH_AT(int, renameat2, renameat,
               (int folder, Path path, int to_folder, Path to, unsigned flags),
               (folder, path, to_folder, to, flags), with_new_path(to_folder, to))
DFT_ON_PATH(int, link, link, (Path path, Path to), (path, to), with_new_path(AT_FDCWD, to))
DFT_ON_PATH_AT(int, linkat, linkat, (int folder, Path path, int to_folder, Path to, int flags),
               (folder, path, to_folder, to, flags), with_new_path(to_folder, to))
DFT_ON_PATH(int, symlink, symlink, (Path target, Path path), (target, path), as_new_link)
DFT_ON_PATH_AT(int, symlinkat, symlinkat, (Path target, int folder, Path path),
               (target, folder, path), as_new_link)
DFT_ON_PATH(int, mkfifo, mkfifo, (Path path, mode_t mode), (path, mode), with_tag("mode", mode))
DFT_ON_PATH(int, mknod, mknod, (Path path, mode_t mode, dev_t device), (path, mode, device),
            with_tag("mode", mode))

DFT_ON_PATH(int, chmod, chmod, (Path path, mode_t mode), (path, mode), with_tag("mode", mode))
DFT_ON_DESCRIPTOR(int, fchmod, fchmod, (int fd, mode_t mode), (fd, mode), with_tag("mode", mode))
DFT_ON_PATH_AT(int, fchmodat, fchmodat, (int folder, Path path, mode_t mode, int flags),
               (folder, path, mode, flags), with_tag("mode", mode))
DFT_ON_PATH(int, chown, chown, (Path path, uid_t owner, gid_t group), (path, owner, group), no_tags)
DFT_ON_PATH(int, lchown, lchown, (Path path, uid_t owner, gid_t group), (path, owner, group),
            no_tags)
DFT_ON_DESCRIPTOR(int, fchown, fchown, (int fd, uid_t owner, gid_t group), (fd, owner, group),
                  no_tags)
DFT_ON_PATH_AT(int, fchownat, fchownat,
               (int folder, Path path, uid_t owner, gid_t group, int flags),
               (folder, path, owner, group, flags), no_tags)
DFT_ON_PATH(int, utime, utime, (Path path, const void* times), (path, times), no_tags)
DFT_ON_PATH(int, utimes, utimes, (Path path, const void* times), (path, times), no_tags)
DFT_ON_PATH_AT(int, utimensat, utimensat, (int folder, Path path, const void* times, int flags),
               (folder, path, times, flags), no_tags)
DFT_ON_DESCRIPTOR(int, futimens, futimens, (int fd, const void* times), (fd, times), no_tags)

DFT_SIZE_FAMILY()
DFT_SIZE_FAMILY(64)
DFT_ON_DESCRIPTOR(int, flock, flock, (int fd, int operation), (fd, operation),
                  with_tag("operation", operation))

DFT_ON_DESCRIPTOR(int, fsync, fsync, (int fd), (fd), no_tags)
DFT_ON_DESCRIPTOR(int, fdatasync, fdatasync, (int fd), (fd), no_tags)
DFT_ON_DESCRIPTOR(int, syncfs, syncfs, (int fd), (fd), no_tags)
DFT_ON_DESCRIPTOR(int, sync_file_range, sync_file_range,
                  (int fd, off_t offset, off_t size, unsigned flags), (fd, offset, size, flags),
                  no_tags)

DFT_WRAP(void, sync, ()) {
  const auto real = [] {
    DFT_NEXT(sync)();
    return 0;
  };
  record_call(DFT_CALL(sync), real, no_tags);
}

}  // namespace dft::guard
