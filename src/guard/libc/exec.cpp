// exec, posix_spawn and their relatives. The new program keeps the guard, and one that cannot have
// it is named.
#include <alloca.h>
#include <elf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstring>

#include "dftracer/settings.h"
#include "guard/libc/processes.h"
#include "guard/libc/shapes.h"

namespace dft::guard {
namespace {

// A vector of arguments or of variables, which ends in a null pointer.
using Strings = char* const*;

// This library's path, as LD_PRELOAD gave it.
const char* guard_path = nullptr;

__attribute__((constructor)) void find_guard_path() {
  guard_path = object_holding(&guard_path).path;
}

bool belongs_to_run(Strings environment) {
  return find_variable(environment, dftracer::variable::run) != nullptr;
}

bool preloads_guard(std::string_view libraries) {
  return contains(libraries, file_name(guard_path));
}

// Calls `start(environment)`. A wrapper script that sets LD_PRELOAD for its own ends would drop the
// guard from the rest of the job, so an environment that still belongs to the run gets the guard
// back, in front of the script's libraries.
template <typename Start>
int with_guard_kept(Strings environment, Start start) {
  constexpr std::string_view prefix = "LD_PRELOAD=";
  const char* preloaded = find_variable(environment, "LD_PRELOAD");
  const std::string_view others = preloaded != nullptr ? preloaded : "";
  if (guard_path == nullptr || preloads_guard(others) || !belongs_to_run(environment)) {
    return start(environment);
  }

  // The copies are on the stack, since a child of vfork must not allocate.
  const std::size_t size = prefix.size() + std::strlen(guard_path) + sizeof ":" + others.size();
  Text setting(static_cast<char*>(alloca(size)), size);
  setting.add(prefix).add(guard_path).add(others.empty() ? "" : ":").add(others);

  std::size_t count = 0;
  while (environment[count] != nullptr) ++count;
  // There is room for the new setting and for the final null pointer.
  auto** mended = static_cast<char**>(alloca((count + 2) * sizeof(char*)));
  const auto is_old_setting = [&](const char* entry) { return starts_with(entry, prefix); };
  char** end = std::remove_copy_if(environment, environment + count, mended, is_old_setting);
  end[0] = const_cast<char*>(setting.c_str());
  end[1] = nullptr;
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

// Whether the file is a program that takes no preload library from us: it is linked statically, or
// is not a 64-bit program.
bool is_closed_to_preloading(long fd) {
  Elf64_Ehdr header{};
  raw_syscall(SYS_pread64, fd, &header, sizeof header, 0);
  const bool is_elf = std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
  if (!is_elf) return false;
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return true;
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

bool escapes_guard(const char* path, Strings environment) {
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
  const bool has_guard =
      preloaded != nullptr && (guard_path == nullptr || preloads_guard(preloaded));
  if (has_guard && belongs_to_run(environ)) return;
  constexpr int unknown_pid = 0;
  note_started_program(unknown_pid, "/bin/sh");
}

// Records the program that this process is about to become, or returns it for the trace's ending to
// name. Otherwise it returns nullptr.
const char* note_next_program(const char* path, Strings environment) {
  if (!should_leave_trace(path)) return nullptr;
  const bool has_own_trace = !records::is_vfork_child() && records::is_started();
  if (has_own_trace) return path;
  // A child of vfork has no trace to end. A forked child that has recorded nothing starts one only
  // to name a program that will not have its own, so that a plain fork and exec leaves no file.
  if (escapes_guard(path, environment)) {
    note_started_program(static_cast<int>(raw_syscall(SYS_getpid)), path);
  }
  return nullptr;
}

// The trace is made whole first, since an exec that succeeds does not return.
template <typename Real>
int replace_program(const char* path, Strings environment, Real real) {
  if (!is_tracing()) return with_guard_kept(environment, real);
  record_pending_io();
  const char* next_program = note_next_program(path, environment);
  const TraceEnding ending(ending::exec, TraceEnding::no_signal, next_program);
  return with_guard_kept(environment, real);
}

// Calls `start(arguments, rest)` with the arguments of execl as a vector, and with what follows
// their final null pointer.
template <typename Start>
int with_argument_vector(const char* first, va_list rest, Start start) {
  va_list counting;
  va_copy(counting, rest);
  std::size_t count = 0;
  for (const char* word = first; word != nullptr; word = va_arg(counting, const char*)) ++count;
  va_end(counting);
  auto** arguments = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (std::size_t index = 1; index <= count; ++index) arguments[index] = va_arg(rest, char*);
  return start(arguments, rest);
}

// posix_spawn returns its error, while its record has the child or -1 as its result, like fork's.
template <typename Real>
int spawn_program(pid_t* pid, const char* path, Strings environment, Real real) {
  pid_t child = 0;
  int error = 0;
  const auto spawn = [&] {
    error = with_guard_kept(environment, [&](Strings mended) { return real(&child, mended); });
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

DFT_WRAP(int, execve, (const char* path, Strings arguments, Strings environment)) {
  return replace_program(path, environment,
                         [&](Strings mended) { return DFT_NEXT(execve)(path, arguments, mended); });
}

DFT_WRAP(int, execvpe, (const char* name, Strings arguments, Strings environment)) {
  return replace_program(name, environment, [&](Strings mended) {
    return DFT_NEXT(execvpe)(name, arguments, mended);
  });
}

DFT_WRAP(int, fexecve, (int fd, Strings arguments, Strings environment)) {
  return replace_program(arguments != nullptr ? arguments[0] : nullptr, environment,
                         [&](Strings mended) { return DFT_NEXT(fexecve)(fd, arguments, mended); });
}

DFT_WRAP(int, execveat,
         (int folder, const char* path, Strings arguments, Strings environment, int flags)) {
  return replace_program(path, environment, [&](Strings mended) {
    return DFT_NEXT(execveat)(folder, path, arguments, mended, flags);
  });
}

DFT_EXPORT(int, execv, (const char* path, Strings arguments)) {
  return wrap_execve(path, arguments, environ);
}

DFT_EXPORT(int, execvp, (const char* name, Strings arguments)) {
  return wrap_execvpe(name, arguments, environ);
}

// NOLINTBEGIN(bugprone-macro-parentheses)

// `environment` is an expression, which may read what follows the arguments from `rest`.
#define DFT_EXEC_LIST(name, vector_form, environment)                           \
  DFT_EXPORT(int, name, (const char* path, const char* first, ...)) {           \
    va_list list;                                                               \
    va_start(list, first);                                                      \
    const int result = with_argument_vector(                                    \
        first, list, [path](Strings arguments, [[maybe_unused]] va_list rest) { \
          return vector_form(path, arguments, environment);                     \
        });                                                                     \
    va_end(list);                                                               \
    return result;                                                              \
  }

#define DFT_SPAWN(name)                                                                 \
  DFT_WRAP(int, name,                                                                   \
           (pid_t * pid, const char* path, const void* actions, const void* attributes, \
            Strings arguments, Strings environment)) {                                  \
    return spawn_program(pid, path, environment, [&](pid_t* child, Strings mended) {    \
      return DFT_NEXT(name)(child, path, actions, attributes, arguments, mended);       \
    });                                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

DFT_EXEC_LIST(execl, wrap_execve, environ)
DFT_EXEC_LIST(execlp, wrap_execvpe, environ)
DFT_EXEC_LIST(execle, wrap_execve, va_arg(rest, Strings))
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
