#include "guard/libc/processes.h"

#include <alloca.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdlib>

#include "dftracer/settings.h"
#include "guard/base/exclusion.h"
#include "guard/libc/async.h"
#include "guard/libc/shapes.h"

namespace dft::guard {
namespace {

using Words = char* const*;

// This library's path, as LD_PRELOAD gave it.
const char* guard_path = nullptr;

bool is_tracing() {
  const State current = state.load();
  return current == State::tracing || current == State::paused;
}

// What can only be recorded once the program is done.
void record_loose_ends() {
  if (!is_tracing() || records::is_borrowed()) return;
  if (const Gate gate; gate) {
    record_abandoned_requests(*gate);
    if (records::is_started()) look_for_io_uring(*gate);
  }
}

// exit() flushes the streams after its last handler. fcloseall is that same step, and closes no descriptor.
void flush_streams_and_end(int, void*) {
  if (!is_tracing() || records::is_borrowed()) return;
  fcloseall();
  end_at_exit();
}

bool preloads_guard(std::string_view libraries) { return contains(libraries, file_name(guard_path)); }

// Calls `start(environment)`. A wrapper script that sets LD_PRELOAD for its own ends would drop the guard from the rest
// of the job, so an environment that still belongs to the run gets the guard back, in front of the script's libraries.
template <typename Start>
int with_guard_kept(Words environment, Start start) {
  constexpr std::string_view prefix = "LD_PRELOAD=";
  const char* preloaded = find_variable(environment, "LD_PRELOAD");
  const std::string_view others = preloaded != nullptr ? preloaded : "";
  if (guard_path == nullptr || preloads_guard(others) ||
      find_variable(environment, dftracer::variable::run) == nullptr) {
    return start(environment);
  }
  const std::size_t size = prefix.size() + std::strlen(guard_path) + others.size() + 2;
  Text setting(static_cast<char*>(alloca(size)), size);
  setting.add(prefix).add(guard_path).add(others.empty() ? "" : ":").add(others);

  Words end = environment;
  while (*end != nullptr) ++end;
  auto** mended = static_cast<char**>(alloca((end - environment + 2) * sizeof(char*)));
  char** next = std::remove_copy_if(environment, end, mended, [&](char* entry) { return starts_with(entry, prefix); });
  next[0] = const_cast<char*>(setting.c_str());
  next[1] = nullptr;
  return start(mended);
}

// Under --preload every program should leave a trace. Naming each lets the verdict see one that did not.
bool should_leave_trace(const char* path) { return settings.trace_unlinked && path != nullptr && !is_launcher(path); }

void note_started_program(int pid, const char* path) {
  if (const Gate gate; gate && should_leave_trace(path)) records::write_started_program(pid, path);
}

// The trace is made whole first, since an exec that succeeds does not return.
template <typename Real>
int replace_program(const char* path, Words environment, Real real) {
  if (!is_tracing()) return with_guard_kept(environment, real);
  record_loose_ends();
  // A child of vfork has no trace to end, and a forked one may have none yet.
  const bool leaves_run = find_variable(environment, dftracer::variable::run) == nullptr;
  if (path != nullptr && (records::is_borrowed() || (leaves_run && !records::is_started()))) {
    const SavedErrno saved;
    const bool may_exist = !contains(path, "/") || kernel(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
    if (may_exist) note_started_program(static_cast<int>(kernel(SYS_getpid)), path);
    path = nullptr;
  }
  const Ending ending("exec", 0, should_leave_trace(path) ? path : nullptr);
  return with_guard_kept(environment, real);
}

// Calls `start(words, rest)` with the arguments of execl as a vector, and with what follows their final null pointer.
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
  record_call(DFT_CALL(posix_spawn), spawn, [&](Thread&, LibcCall& made, Text&) { made.error = error; });
  if (error != 0) return error;
  if (pid != nullptr) *pid = child;
  note_started_program(child, path);
  return 0;
}

// The child records nothing here, so that one that only calls exec leaves no file.
template <typename Real>
pid_t fork_process(Real real) {
  if (!may_trace()) return real();
  const Nanoseconds start = now();
  const pid_t child = real();
  if (child == 0) return 0;
  const LibcCall made = returned(DFT_CALL(fork), start, child);
  if (const Gate gate; gate) record(*gate, made);
  return child;
}

}  // namespace

void watch_process() {
  static std::atomic<bool> is_watching{false};
  if (is_watching.exchange(true)) return;
  guard_path = object_holding(&guard_path).path;
  if (!settings.enabled) return;
  // Handlers run in reverse, and these are registered before the loader's, which runs every library's destructors.
  on_exit(flush_streams_and_end, nullptr);
  at_quick_exit(end_at_exit);
  pthread_atfork(nullptr, nullptr, continue_in_child);
}

void end_at_exit() {
  record_loose_ends();
  Ending("exit").make_final();
}

void continue_in_child() {
  if (!is_tracing()) return;
  const SavedErrno saved;
  const BlockedSignals blocked;
  records::start_in_forked_child();
  forget_open_files();
  forget_requests();
  forget_other_threads();
}

DFT_WRAP(pid_t, fork, ()) { return fork_process(DFT_REAL(fork, ())); }

// This one runs no pthread_atfork handlers.
DFT_WRAP(pid_t, _Fork, ()) {
  const pid_t child = fork_process(DFT_REAL(_Fork, ()));
  if (child == 0) continue_in_child();
  return child;
}

// The parent ends inside glibc, where no wrapper sees it.
DFT_WRAP(int, daemon, (int keep_folder, int keep_streams)) {
  const Ending ending("exit");
  return DFT_NEXT(daemon)(keep_folder, keep_streams);
}

DFT_WRAP(void, _exit, (int status)) {
  end_at_exit();
  DFT_NEXT(_exit)(status);
}

DFT_EXPORT(void, _Exit, (int status)) { wrap__exit(status); }

DFT_WRAP(pid_t, wait, (int* status)) { return record_call(DFT_CALL(wait), DFT_REAL(wait, (status)), NoTags()); }

DFT_WRAP(pid_t, waitpid, (pid_t pid, int* status, int options)) {
  return record_call(DFT_CALL(waitpid), DFT_REAL(waitpid, (pid, status, options)), NoTags());
}

DFT_WRAP(int, execve, (const char* path, Words words, Words environment)) {
  return replace_program(path, environment, [&](Words mended) { return DFT_NEXT(execve)(path, words, mended); });
}

DFT_WRAP(int, execvpe, (const char* name, Words words, Words environment)) {
  return replace_program(name, environment, [&](Words mended) { return DFT_NEXT(execvpe)(name, words, mended); });
}

DFT_WRAP(int, fexecve, (int fd, Words words, Words environment)) {
  return replace_program(words != nullptr ? words[0] : nullptr, environment,
                         [&](Words mended) { return DFT_NEXT(fexecve)(fd, words, mended); });
}

DFT_WRAP(int, execveat, (int folder, const char* path, Words words, Words environment, int flags)) {
  return replace_program(path, environment,
                         [&](Words mended) { return DFT_NEXT(execveat)(folder, path, words, mended, flags); });
}

DFT_EXPORT(int, execv, (const char* path, Words words)) { return wrap_execve(path, words, environ); }

DFT_EXPORT(int, execvp, (const char* name, Words words)) { return wrap_execvpe(name, words, environ); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DFT_EXEC_LIST(name, vector_form, environment)                                                         \
  DFT_EXPORT(int, name, (const char* path, const char* first, ...)) {                                         \
    va_list list;                                                                                             \
    va_start(list, first);                                                                                    \
    const int result = with_argument_vector(first, list, [path](Words words, [[maybe_unused]] va_list rest) { \
      return vector_form(path, words, environment);                                                           \
    });                                                                                                       \
    va_end(list);                                                                                             \
    return result;                                                                                            \
  }

#define DFT_SPAWN(name)                                                                                               \
  DFT_WRAP(                                                                                                           \
      int, name,                                                                                                      \
      (pid_t * pid, const char* path, const void* actions, const void* attributes, Words words, Words environment)) { \
    return spawn_program(pid, path, environment, [&](pid_t* child, Words mended) {                                    \
      return DFT_NEXT(name)(child, path, actions, attributes, words, mended);                                         \
    });                                                                                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

DFT_EXEC_LIST(execl, wrap_execve, environ)
DFT_EXEC_LIST(execlp, wrap_execvpe, environ)
DFT_EXEC_LIST(execle, wrap_execve, va_arg(rest, Words))
DFT_SPAWN(posix_spawn)
DFT_SPAWN(posix_spawnp)

}  // namespace dft::guard
