// Child processes. Commands are argument vectors and never pass through a shell. Any thread may
// call run_captured, and no signal handler is installed unless main calls catch_interrupts.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/shell.h"

namespace dft {

struct Command {
  // The first word is searched for on our own PATH.
  std::vector<std::string> argv;
  // The whole environment. If it is absent, the child gets ours.
  std::optional<Environment> environment;
  // If it is empty, the child starts in our working directory.
  std::string directory;

  // For run_captured: the time limit, or zero for none.
  std::chrono::milliseconds timeout{0};
  // For run_captured: is given the output of both streams as it comes.
  std::function<void(std::string_view)> on_output;
  // For run_attached: the child's standard output joins our standard error.
  bool output_to_stderr = false;

  Command() = default;
  explicit Command(std::vector<std::string> arguments) : argv(std::move(arguments)) {}
};

enum class Ending { exited, signalled, timed_out, not_started };

struct ProcessResult {
  Ending ending = Ending::not_started;
  int code = 0;  // the exit status, the signal or the errno, as `ending` says
  std::string out;
  std::string err;

  bool ok() const { return ending == Ending::exited && code == 0; }
  // What a shell would put in $?: 128 + a signal, 127 if not found, 126 if not executable.
  int shell_status() const;
  // Completes "the compiler ...": "exited with status 1", "could not be started: ...".
  std::string describe() const;
};

// Runs a command in a process group of its own, with no input, and collects up to 256 MiB of each
// stream. Nothing in that group outlives the call. Throws Interrupted; see catch_interrupts.
ProcessResult run_captured(const Command& command);

// Runs a command on our own streams and in our process group, as a wrapper should. Signals that
// other processes send us go on to it; the terminal's reach it directly. Any other child that ends
// meanwhile is reaped, since an orphan that we adopted must not linger as a zombie.
ProcessResult run_attached(const Command& command);

// Reaps each child that has ended, until it meets `kept`.
void reap_ended_children(int kept = 0);

// Not a std::exception, so that code which reports errors lets it through to main.
struct Interrupted {
  int signal;
};

// From now on SIGINT, SIGTERM and SIGHUP make run_captured stop its child and throw Interrupted,
// so that destructors remove temporary files.
void catch_interrupts();
void catch_interrupt(int signal);  // One more signal, likewise.
void throw_if_interrupted();
// Ends this process by a signal, so that the calling shell sees the true cause.
[[noreturn]] void die_by_signal(int signal);

}  // namespace dft
