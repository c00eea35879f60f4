// exec, posix_spawn and their relatives. The new program keeps the guard, and one that cannot have
// it is named.
#include <alloca.h>
#include <elf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>

#include "dftracer/settings.h"
#include "guard/libc/processes.h"
#include "guard/libc/shapes.h"

namespace dft::guard {
namespace {

using Words = char* const*;

// This library's path, as LD_PRELOAD gave it.
const char* guard_path = nullptr;

__attribute__((constructor)) void find_guard_path() {
  guard_path = object_holding(&guard_path).path;
}

bool belongs_to_run(Words environment) {
  return find_variable(environment, dftracer::variable::run) != nullptr;
}

bool preloads_guard(std::string_view libraries) {
  return contains(libraries, file_name(guard_path));
}

// Calls `start(environment)`. A wrapper script that sets LD_PRELOAD for its own ends would drop the
// guard from the rest of the job, so an environment that still belongs to the run gets the guard
// back, in front of the script's libraries.
template <typename Start>
int with_guard_kept(Words environment, Start start) {
  constexpr std::string_view prefix = "LD_PRELOAD=";
  const char* preloaded = find_variable(environment, "LD_PRELOAD");
  const std::string_view others = preloaded != nullptr ? preloaded : "";
  if (guard_path == nullptr || preloads_guard(others) || !belongs_to_run(environment)) {
    return start(environment);
  }
  const std::size_t size = prefix.size() + std::strlen(guard_path) + others.size() + 2;
  Text setting(static_cast<char*>(alloca(size)), size);
  setting.add(prefix).add(guard_path).add(others.empty() ? "" : ":").add(others);

  Words end = environment;
  while (*end != nullptr) ++end;
  auto** mended = static_cast<char**>(alloca((end - environment + 2) * sizeof(char*)));
  char** next = std::remove_copy_if(environment, end, mended,
                                    [&](char* entry) { return starts_with(entry, prefix); });
  next[0] = const_cast<char*>(setting.c_str());
  next[1] = nullptr;
  return start(mended);
}

// Under --preload every program should leave a trace. Naming each lets the verdict see one that did
// not.
bool should_leave_trace(const char* path) {
  return settings.trace_unlinked && path != nullptr && !is_launcher(path);
}

void note_started_program(int pid, const char* path) {
  if (const Gate gate; gate && should_leave_trace(path)) records::write_started_program(pid, path);
}

// Whether the file is a program that takes no preload library from us: it has no loader, or is for
// another machine.
bool is_closed_to_preloading(long fd) {
  Elf64_Ehdr header{};
  const bool is_elf = raw_syscall(SYS_pread64, fd, &header, sizeof header, 0) > 0 &&
                      std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
  if (!is_elf || header.e_ident[EI_CLASS] != ELFCLASS64) return is_elf;
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    raw_syscall(SYS_pread64, fd, &segment, sizeof segment, header.e_phoff + index * sizeof segment);
    if (segment.p_type == PT_INTERP) return false;
  }
  return true;
}

// Opens the program that exec would start, searching PATH for a bare name. -1 if there is none.
long open_program(std::string_view name) {
  const char* search_path = contains(name, "/") ? nullptr : find_variable(environ, "PATH");
  std::string_view folders = search_path != nullptr ? search_path : "";
  do {
    FixedText<PATH_MAX> path;
    const std::string_view folder = take_item(folders, ':');
    path.add(folder).add(folder.empty() ? "" : "/").add(name);
    if (raw_syscall(SYS_faccessat, AT_FDCWD, path.c_str(), X_OK) == 0) {
      return raw_syscall(SYS_openat, AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
  } while (!folders.empty());
  return -1;
}

bool escapes_guard(const char* path, Words environment) {
  const SavedErrno saved;
  const long fd = open_program(path);
  if (fd < 0) return false;
  const bool escapes = !belongs_to_run(environment) || is_closed_to_preloading(fd);
  raw_syscall(SYS_close, fd);
  return escapes;
}

// system and popen start the shell inside glibc, with the environment as the program has left it.
void note_shell_if_untraced() {
  const char* preloaded = find_variable(environ, "LD_PRELOAD");
  const bool is_kept = preloaded != nullptr &&
                       (guard_path == nullptr || preloads_guard(preloaded)) &&
                       belongs_to_run(environ);
  constexpr int unknown_pid = 0;
  if (!is_kept) note_started_program(unknown_pid, "/bin/sh");
}

// The trace is made whole first, since an exec that succeeds does not return.
template <typename Real>
int replace_program(const char* path, Words environment, Real real) {
  if (!is_tracing()) return with_guard_kept(environment, real);
  record_pending_io();
  // A child of vfork has no trace to end. A forked one may have none yet, and starts one only to
  // name a program that will not have its own.
  if (should_leave_trace(path) && (records::is_vfork_child() || !records::is_started())) {
    if (escapes_guard(path, environment))
      note_started_program(static_cast<int>(raw_syscall(SYS_getpid)), path);
    path = nullptr;
  }
  const TraceEnding ending(ending::exec, 0, should_leave_trace(path) ? path : nullptr);
  return with_guard_kept(environment, real);
}

// Calls `start(words, rest)` with the arguments of execl as a vector, and with what follows their
// final null pointer.
template <typename Start>
int with_argument_vector(const char* first, va_list rest, Start start) {
  va_list counting;
  va_copy(counting, rest);
  std::size_t count = 0;
  for (const char* word = first; word != nullptr; word = va_arg(counting, const char*)) ++count;
  va_end(counting);
  auto** words = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
  words[0] = const_cast<char*>(first);
  for (std::size_t index = 1; index <= count; ++index) words[index] = va_arg(rest, char*);
  return start(words, rest);
}

template <typename Real>
int spawn_program(pid_t* pid, const char* path, Words environment, Real real) {
  pid_t child = 0;
  int error = 0;
  const auto spawn = [&] {
    error = with_guard_kept(environment, [&](Words mended) { return real(&child, mended); });
    return error == 0 ? child : -1;
  };
  record_call(DFT_CALL(posix_spawn), spawn,
              [&](Thread&, LibcCall& made, Text&) { made.error = error; });
  if (error != 0) return error;
  if (pid != nullptr) *pid = child;
  note_started_program(child, path);
  return 0;
}

}  // namespace

DFT_WRAP(int, execve, (const char* path, Words words, Words environment)) {
  return replace_program(path, environment,
                         [&](Words mended) { return DFT_NEXT(execve)(path, words, mended); });
}

DFT_WRAP(int, execvpe, (const char* name, Words words, Words environment)) {
  return replace_program(name, environment,
                         [&](Words mended) { return DFT_NEXT(execvpe)(name, words, mended); });
}

DFT_WRAP(int, fexecve, (int fd, Words words, Words environment)) {
  return replace_program(words != nullptr ? words[0] : nullptr, environment,
                         [&](Words mended) { return DFT_NEXT(fexecve)(fd, words, mended); });
}

DFT_WRAP(int, execveat, (int folder, const char* path, Words words, Words environment, int flags)) {
  return replace_program(path, environment, [&](Words mended) {
    return DFT_NEXT(execveat)(folder, path, words, mended, flags);
  });
}

DFT_EXPORT(int, execv, (const char* path, Words words)) {
  return wrap_execve(path, words, environ);
}

DFT_EXPORT(int, execvp, (const char* name, Words words)) {
  return wrap_execvpe(name, words, environ);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DFT_EXEC_LIST(name, vector_form, environment)                                          \
  DFT_EXPORT(int, name, (const char* path, const char* first, ...)) {                          \
    va_list list;                                                                              \
    va_start(list, first);                                                                     \
    const int result =                                                                         \
        with_argument_vector(first, list, [path](Words words, [[maybe_unused]] va_list rest) { \
          return vector_form(path, words, environment);                                        \
        });                                                                                    \
    va_end(list);                                                                              \
    return result;                                                                             \
  }

#define DFT_SPAWN(name)                                                                 \
  DFT_WRAP(int, name,                                                                   \
           (pid_t * pid, const char* path, const void* actions, const void* attributes, \
            Words words, Words environment)) {                                          \
    return spawn_program(pid, path, environment, [&](pid_t* child, Words mended) {      \
      return DFT_NEXT(name)(child, path, actions, attributes, words, mended);           \
    });                                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

DFT_EXEC_LIST(execl, wrap_execve, environ)
DFT_EXEC_LIST(execlp, wrap_execvpe, environ)
DFT_EXEC_LIST(execle, wrap_execve, va_arg(rest, Words))
DFT_SPAWN(posix_spawn)
DFT_SPAWN(posix_spawnp)

DFT_WRAP(int, system, (const char* command)) {
  note_shell_if_untraced();
  return DFT_NEXT(system)(command);
}

DFT_WRAP(FILE*, popen, (const char* command, const char* mode)) {
  note_shell_if_untraced();
  return DFT_NEXT(popen)(command, mode);
}

}  // namespace dft::guard
