// The C library's calls that appear in traces, and what each one does. The guard includes this, so it holds constants
// only.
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

struct Call {
  std::string_view name;
  Effect effect;
  bool stdio = false;  // Its category is STDIO, not POSIX.
};

// The events that the guard writes.
// clang-format off
inline constexpr Call calls[] = {
    {"read", Effect::read},   {"pread", Effect::read},   {"pread64", Effect::read},
    {"readv", Effect::read},  {"preadv", Effect::read},  {"preadv2", Effect::read},   {"fread", Effect::read, true},
    {"write", Effect::write}, {"pwrite", Effect::write}, {"pwrite64", Effect::write},
    {"writev", Effect::write}, {"pwritev", Effect::write}, {"pwritev2", Effect::write}, {"fwrite", Effect::write, true},
    {"sendfile", Effect::copy}, {"copy_file_range", Effect::copy}, {"splice", Effect::copy},

    {"open", Effect::open}, {"open64", Effect::open}, {"openat", Effect::open}, {"creat", Effect::open},
    {"creat64", Effect::open}, {"mkstemp", Effect::open}, {"opendir", Effect::open},
    {"fopen", Effect::open, true}, {"fopen64", Effect::open, true}, {"freopen", Effect::open, true},
    {"freopen64", Effect::open, true}, {"tmpfile", Effect::open, true},
    {"close", Effect::close}, {"closedir", Effect::close}, {"fclose", Effect::close, true},
    {"lseek", Effect::seek}, {"lseek64", Effect::seek}, {"fseek", Effect::seek, true},
    {"fsync", Effect::sync}, {"fdatasync", Effect::sync}, {"syncfs", Effect::sync}, {"sync_file_range", Effect::sync},
    {"sync", Effect::sync},

    {"stat", Effect::stat}, {"stat64", Effect::stat}, {"lstat", Effect::stat}, {"lstat64", Effect::stat},
    {"fstat", Effect::stat}, {"fstat64", Effect::stat}, {"fstatat", Effect::stat}, {"fstatat64", Effect::stat},
    {"statx", Effect::stat}, {"access", Effect::stat}, {"faccessat", Effect::stat},

    {"statfs", Effect::metadata}, {"fstatfs", Effect::metadata}, {"statvfs", Effect::metadata},
    {"fstatvfs", Effect::metadata}, {"readdir", Effect::metadata}, {"chdir", Effect::metadata},
    {"mkdir", Effect::metadata}, {"mkdirat", Effect::metadata}, {"mkdtemp", Effect::metadata},
    {"rmdir", Effect::metadata}, {"unlink", Effect::metadata}, {"unlinkat", Effect::metadata},
    {"remove", Effect::metadata}, {"rename", Effect::metadata}, {"renameat", Effect::metadata},
    {"link", Effect::metadata}, {"linkat", Effect::metadata}, {"symlink", Effect::metadata},
    {"symlinkat", Effect::metadata}, {"readlink", Effect::metadata}, {"readlinkat", Effect::metadata},
    {"mkfifo", Effect::metadata}, {"mknod", Effect::metadata}, {"chmod", Effect::metadata},
    {"fchmod", Effect::metadata}, {"fchmodat", Effect::metadata}, {"chown", Effect::metadata},
    {"lchown", Effect::metadata}, {"fchown", Effect::metadata}, {"fchownat", Effect::metadata},
    {"utime", Effect::metadata}, {"utimes", Effect::metadata}, {"utimensat", Effect::metadata},
    {"futimens", Effect::metadata}, {"truncate", Effect::metadata}, {"ftruncate", Effect::metadata},
    {"fallocate", Effect::metadata}, {"posix_fallocate", Effect::metadata}, {"posix_fadvise", Effect::metadata},
    {"flock", Effect::metadata}, {"fcntl", Effect::metadata}, {"dup", Effect::metadata}, {"dup2", Effect::metadata},
    {"mmap", Effect::metadata},

    {"fork", Effect::process}, {"posix_spawn", Effect::process}, {"wait", Effect::process},
    {"waitpid", Effect::process},
};
// clang-format on

// The row of `calls` with this name, or nullptr.
constexpr const Call* find_call(std::string_view name) {
  for (const Call& call : calls) {
    if (call.name == name) return &call;
  }
  return nullptr;
}

}  // namespace dft::dftracer
