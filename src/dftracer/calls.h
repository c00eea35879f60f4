// The C library's calls that appear in traces, and what each one does. The guard includes this, so
// it holds constants only.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace dft::dftracer {

enum class Effect : std::uint8_t {
  read,
  write,
  copy,  // Reads one descriptor and writes another.
  open,
  close,
  seek,
  sync,
  stat,
  metadata,  // Any other call on a file or a folder.
  process,   // Starts, replaces or waits for a process.
};

// Which tags of a read's or a write's event hold its bytes.
enum class Size : std::uint8_t {
  result,             // `ret`.
  result_times_size,  // `ret` elements of `size` bytes.
  one_byte,           // None: it moves one character, unless `ret` is negative.
  text_read,          // `ret_len`.
  text_written,       // `str_len`.
};

constexpr bool moves_bytes(Effect effect) {
  return effect == Effect::read || effect == Effect::write || effect == Effect::copy;
}

struct Call {
  std::string_view name;
  Effect effect;
  bool stdio = false;  // Its category is STDIO, not POSIX.
  Size size = Size::result;
};

inline constexpr bool in_stdio = true;

// The events that the guard writes.
inline constexpr Call calls[] = {
    {"read", Effect::read},
    {"pread", Effect::read},
    {"pread64", Effect::read},
    {"readv", Effect::read},
    {"preadv", Effect::read},
    {"preadv2", Effect::read},
    {"fread", Effect::read, in_stdio, Size::result_times_size},
    {"write", Effect::write},
    {"pwrite", Effect::write},
    {"pwrite64", Effect::write},
    {"writev", Effect::write},
    {"pwritev", Effect::write},
    {"pwritev2", Effect::write},
    {"fwrite", Effect::write, in_stdio, Size::result_times_size},
    {"sendfile", Effect::copy},
    {"copy_file_range", Effect::copy},
    {"splice", Effect::copy},

    {"open", Effect::open},
    {"open64", Effect::open},
    {"openat", Effect::open},
    {"creat", Effect::open},
    {"creat64", Effect::open},
    {"mkstemp", Effect::open},
    {"opendir", Effect::open},
    {"fopen", Effect::open, in_stdio},
    {"fopen64", Effect::open, in_stdio},
    {"freopen", Effect::open, in_stdio},
    {"freopen64", Effect::open, in_stdio},
    {"tmpfile", Effect::open, in_stdio},
    {"close", Effect::close},
    {"closedir", Effect::close},
    {"fclose", Effect::close, in_stdio},
    {"lseek", Effect::seek},
    {"lseek64", Effect::seek},
    {"fseek", Effect::seek, in_stdio},
    {"fsync", Effect::sync},
    {"fdatasync", Effect::sync},
    {"syncfs", Effect::sync},
    {"sync_file_range", Effect::sync},
    {"sync", Effect::sync},

    {"stat", Effect::stat},
    {"stat64", Effect::stat},
    {"lstat", Effect::stat},
    {"lstat64", Effect::stat},
    {"fstat", Effect::stat},
    {"fstat64", Effect::stat},
    {"fstatat", Effect::stat},
    {"fstatat64", Effect::stat},
    {"statx", Effect::stat},
    {"access", Effect::stat},
    {"faccessat", Effect::stat},

    {"statfs", Effect::metadata},
    {"fstatfs", Effect::metadata},
    {"statvfs", Effect::metadata},
    {"fstatvfs", Effect::metadata},
    {"readdir", Effect::metadata},
    {"chdir", Effect::metadata},
    {"mkdir", Effect::metadata},
    {"mkdirat", Effect::metadata},
    {"mkdtemp", Effect::metadata},
    {"rmdir", Effect::metadata},
    {"unlink", Effect::metadata},
    {"unlinkat", Effect::metadata},
    {"remove", Effect::metadata},
    {"rename", Effect::metadata},
    {"renameat", Effect::metadata},
    {"link", Effect::metadata},
    {"linkat", Effect::metadata},
    {"symlink", Effect::metadata},
    {"symlinkat", Effect::metadata},
    {"readlink", Effect::metadata},
    {"readlinkat", Effect::metadata},
    {"mkfifo", Effect::metadata},
    {"mknod", Effect::metadata},
    {"chmod", Effect::metadata},
    {"fchmod", Effect::metadata},
    {"fchmodat", Effect::metadata},
    {"chown", Effect::metadata},
    {"lchown", Effect::metadata},
    {"fchown", Effect::metadata},
    {"fchownat", Effect::metadata},
    {"utime", Effect::metadata},
    {"utimes", Effect::metadata},
    {"utimensat", Effect::metadata},
    {"futimens", Effect::metadata},
    {"truncate", Effect::metadata},
    {"ftruncate", Effect::metadata},
    {"fallocate", Effect::metadata},
    {"posix_fallocate", Effect::metadata},
    {"posix_fadvise", Effect::metadata},
    {"flock", Effect::metadata},
    {"fcntl", Effect::metadata},
    {"dup", Effect::metadata},
    {"dup2", Effect::metadata},
    {"mmap", Effect::metadata},

    {"fork", Effect::process},
    {"posix_spawn", Effect::process},
    {"wait", Effect::process},
    {"waitpid", Effect::process},
};

// The events that only DFTracer's own interceptors write, in traces made without the guard. Each
// release writes another subset. Those that say nothing about a file's bytes or its opens, such as
// feof, are left out.
inline constexpr Call unguarded_calls[] = {
    {"preadv64", Effect::read},
    {"__read_chk", Effect::read},
    {"__pread_chk", Effect::read},
    {"__pread64_chk", Effect::read},
    {"getline", Effect::read, in_stdio},
    {"getdelim", Effect::read, in_stdio},
    {"__fread_chk", Effect::read, in_stdio, Size::result_times_size},
    {"__fread_unlocked_chk", Effect::read, in_stdio, Size::result_times_size},
    {"fgetc", Effect::read, in_stdio, Size::one_byte},
    {"getc", Effect::read, in_stdio, Size::one_byte},
    {"getc_unlocked", Effect::read, in_stdio, Size::one_byte},
    {"fgets", Effect::read, in_stdio, Size::text_read},
    {"__fgets_chk", Effect::read, in_stdio, Size::text_read},
    {"__fgets_unlocked_chk", Effect::read, in_stdio, Size::text_read},

    {"pwritev64", Effect::write},
    {"fprintf", Effect::write, in_stdio},
    {"vfprintf", Effect::write, in_stdio},
    {"fputc", Effect::write, in_stdio, Size::one_byte},
    {"putc", Effect::write, in_stdio, Size::one_byte},
    {"putc_unlocked", Effect::write, in_stdio, Size::one_byte},
    {"fputs", Effect::write, in_stdio, Size::text_written},
    {"sendfile64", Effect::copy},

    {"openat64", Effect::open},
    {"__open_2", Effect::open},
    {"__open64_2", Effect::open},
    {"__openat_2", Effect::open},
    {"__openat64_2", Effect::open},
    {"tmpfile64", Effect::open, in_stdio},
    {"fseeko", Effect::seek, in_stdio},
    {"fseeko64", Effect::seek, in_stdio},
    {"rewind", Effect::seek, in_stdio},
    {"__xstat", Effect::stat},
    {"__xstat64", Effect::stat},
    {"__lxstat", Effect::stat},
    {"__lxstat64", Effect::stat},
    {"__fxstat", Effect::stat},
    {"__fxstat64", Effect::stat},
    {"__fxstatat", Effect::stat},
    {"__fxstatat64", Effect::stat},
};

// The row of `calls` with this name, or nullptr.
constexpr const Call* find_call(std::string_view name) {
  for (const Call& call : calls) {
    if (call.name == name) return &call;
  }
  return nullptr;
}

// The row of either table with this name, or nullptr.
constexpr const Call* find_traced_call(std::string_view name) {
  for (const Call& call : unguarded_calls) {
    if (call.name == name) return &call;
  }
  return find_call(name);
}

}  // namespace dft::dftracer
