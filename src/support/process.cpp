#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <thread>

namespace dft {
namespace {

using ProcessClock = std::chrono::steady_clock;

// The statuses that a shell, and timeout(1), give in place of a command's own.
constexpr int status_timed_out = 124;
constexpr int status_not_executable = 126;
constexpr int status_not_found = 127;
constexpr int status_first_signal = 128;

// How long a signal or a time limit may go unnoticed.
constexpr std::chrono::milliseconds poll_interval{20};

std::atomic<int> caught_signal{0};

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    }
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(ends_[0]);
    close_writer();
  }
  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void close_writer() {
    if (ends_[1] >= 0) close(ends_[1]);
    ends_[1] = -1;
  }

 private:
  std::array<int, 2> ends_{};
};

std::vector<char*> c_strings(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns the child's pid, or minus the errno that kept it from starting. `prepare` runs in the
// child of a threaded process, so it may only make system calls.
template <typename Prepare>
pid_t start_child(const Command& command, Prepare prepare) {
  if (command.argv.empty()) return -ENOENT;
  std::vector<std::string> words = command.argv;
  std::vector<std::string> settings;
  if (command.environment) {
    for (const auto& [name, value] : *command.environment) {
      settings.emplace_back(name).append("=").append(value);
    }
  }
  const auto argv = c_strings(words);
  const auto envp = c_strings(settings);

  // An inherited SIG_IGN would make the kernel discard the child's status.
  struct sigaction on_child {};
  sigaction(SIGCHLD, nullptr, &on_child);
  if (on_child.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);

  Pipe failure;
  const pid_t child = fork();
  if (child < 0) return -errno;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prepare();
    if (command.directory.empty() || chdir(command.directory.c_str()) == 0) {
      execvpe(argv[0], argv.data(), command.environment ? envp.data() : environ);
    }
    const int error = errno;
    [[maybe_unused]] const ssize_t sent = write(failure.writer(), &error, sizeof error);
    _exit(status_not_found);
  }
  failure.close_writer();
  int error = 0;
  // A successful exec closes the pipe with nothing in it.
  const ssize_t received = TEMP_FAILURE_RETRY(read(failure.reader(), &error, sizeof error));
  if (received <= 0) return child;
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return -error;
}

// Leaves the child a zombie, so that its process group id cannot be reused yet.
bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

void reap(pid_t child, ProcessResult& result) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  result.ending = WIFSIGNALED(status) ? Ending::signalled : Ending::exited;
  result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

// The child's standard output and standard error. A stream at its end has the descriptor -1.
using Streams = std::array<pollfd, 2>;

// Waits up to `wait` and reads what has come. Returns whether anything had.
bool read_streams(const Command& command, Streams& streams, ProcessResult& result,
                  std::chrono::milliseconds wait) {
  constexpr std::size_t most_kept = std::size_t{256} << 20;
  const int ready = poll(streams.data(), streams.size(), static_cast<int>(wait.count()));
  if (ready <= 0) return false;
  std::array<char, 65536> buffer;  // NOLINT(*-member-init): read fills it
  for (auto& stream : streams) {
    if (stream.revents == 0) continue;
    auto& text = &stream == streams.data() ? result.out : result.err;
    const ssize_t size = TEMP_FAILURE_RETRY(read(stream.fd, buffer.data(), buffer.size()));
    if (size <= 0) {
      stream.fd = -1;
      continue;
    }
    const std::string_view piece(buffer.data(), static_cast<std::size_t>(size));
    if (text.size() < most_kept) text.append(piece);
    if (command.on_output) command.on_output(piece);
  }
  return true;
}

// SIGTERM comes first because a launcher needs it to stop ranks that left our process group.
void ask_to_stop(pid_t child) {
  kill(-child, SIGTERM);
  const auto patience = ProcessClock::now() + std::chrono::seconds(3);
  while (!has_ended(child) && ProcessClock::now() < patience) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

// Collects the child's output until it ends. Returns false if it had to be stopped instead.
bool follow_child(pid_t child, const Command& command, Streams& streams, ProcessResult& result) {
  const auto deadline = command.timeout.count() > 0 ? ProcessClock::now() + command.timeout
                                                    : ProcessClock::time_point::max();
  std::chrono::microseconds pause{20};
  while (!has_ended(child)) {
    if (caught_signal != 0 || ProcessClock::now() >= deadline) {
      ask_to_stop(child);
      return false;
    }
    if (streams[0].fd >= 0 || streams[1].fd >= 0) {
      read_streams(command, streams, result, poll_interval);
    } else {
      // The streams usually close only a moment before the status is ready.
      std::this_thread::sleep_for(pause);
      pause = std::min<std::chrono::microseconds>(pause * 2, poll_interval);
    }
  }
  return true;
}

// Reads what is left in the pipes. There is a limit, since a daemon that the child started may keep
// writing.
void drain_streams(const Command& command, Streams& streams, ProcessResult& result) {
  constexpr int most_reads = 64;
  for (int count = 0; count < most_reads; ++count) {
    const bool had_more = read_streams(command, streams, result, std::chrono::milliseconds(0));
    if (!had_more) return;
  }
}

}  // namespace

int ProcessResult::shell_status() const {
  switch (ending) {
    case Ending::exited:
      return code;
    case Ending::signalled:
      return status_first_signal + code;
    case Ending::timed_out:
      return status_timed_out;
    case Ending::not_started:
      break;
  }
  return code == ENOENT ? status_not_found : status_not_executable;
}

std::string ProcessResult::describe() const {
  switch (ending) {
    case Ending::exited:
      return "exited with status " + std::to_string(code);
    case Ending::signalled:
      return "was killed by signal " + std::to_string(code) + " (" + strsignal(code) + ")";
    case Ending::timed_out:
      return "did not finish in time";
    case Ending::not_started:
      break;
  }
  return "could not be started: " + std::generic_category().message(code);
}

ProcessResult run_captured(const Command& command) {
  throw_if_interrupted();
  ProcessResult result;
  Pipe out;
  Pipe err;
  const pid_t child = start_child(command, [&] {
    setpgid(0, 0);
    dup2(out.writer(), STDOUT_FILENO);
    dup2(err.writer(), STDERR_FILENO);
    close(STDIN_FILENO);
    open("/dev/null", O_RDONLY);
  });
  if (child < 0) {
    result.code = -child;
    return result;
  }
  out.close_writer();
  err.close_writer();

  Streams streams{{{out.reader(), POLLIN, 0}, {err.reader(), POLLIN, 0}}};
  const bool ended_by_itself = follow_child(child, command, streams, result);
  kill(-child, SIGKILL);
  drain_streams(command, streams, result);
  reap(child, result);
  throw_if_interrupted();
  if (!ended_by_itself) result.ending = Ending::timed_out;
  return result;
}

void reap_ended_children(int kept) {
  for (;;) {
    siginfo_t info{};
    waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid == 0 || info.si_pid == kept) return;
    waitpid(info.si_pid, nullptr, 0);
  }
}

ProcessResult run_attached(const Command& command) {
  sigset_t watched;
  sigset_t before;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM}) {
    sigaddset(&watched, signal);
  }
  pthread_sigmask(SIG_BLOCK, &watched, &before);
  ProcessResult result;
  const pid_t child = start_child(command, [&] {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    if (command.output_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
  });
  if (child < 0) {
    result.code = -child;
  } else {
    while (!has_ended(child)) {
      const timespec tick{0, 100'000'000};  // Another thread may be the one to get SIGCHLD.
      siginfo_t info{};
      const int signal = sigtimedwait(&watched, &info, &tick);
      const bool from_terminal = info.si_code == SI_KERNEL && signal != SIGHUP;
      if (signal > 0 && signal != SIGCHLD && !from_terminal) kill(child, signal);
      reap_ended_children(child);
    }
    reap(child, result);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return result;
}

void catch_interrupt(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;  // nohup, or a background job
  action.sa_handler = [](int caught) { caught_signal = caught; };
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) catch_interrupt(signal);
}

void throw_if_interrupted() {
  const int signal = caught_signal;
  if (signal != 0) throw Interrupted{signal};
}

void die_by_signal(int signal) {
  const rlimit no_core{0, 0};  // A core of ours would overwrite the child's.
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  _exit(status_first_signal + signal);
}

}  // namespace dft
