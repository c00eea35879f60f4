#include "probe/install/log.h"

#include "support/files.h"

namespace dft::probe::installer {
namespace {

// "12/40" from Ninja's "[12/40] Building", or " 30%" from make's "[ 30%] Building".
std::string last_counter(std::string_view output) {
  std::string counter;
  for (const auto& line : split(output, '\n')) {
    const auto inside = between(line, "[", "]");
    const bool is_counter =
        !inside.empty() && inside.find_first_not_of("0123456789/% ") == std::string::npos;
    if (line.front() == '[' && is_counter) counter = inside;
  }
  return counter;
}

}  // namespace

Log::Log(std::filesystem::path file, InstallProgress progress)
    : file_(std::move(file)), progress_(std::move(progress)) {
  std::error_code seen_below;
  std::filesystem::create_directories(file_.parent_path(), seen_below);
  stream_.open(file_);
  if (!stream_) throw unwritable(file_, {}, "set XDG_CACHE_HOME to a folder that you may write");
}

std::string Log::help() const {
  return "nothing was installed; the commands and all their output are in " + file_.string();
}

void Log::say(const std::string& line) {
  stream_ << "== " << line << std::endl;
  progress_.say(line);
}

ProcessResult Log::run(Command command) {
  stream_ << "$ " << shell_join(command.argv) << std::endl;
  command.on_output = [this](std::string_view output) {
    stream_ << output << std::flush;
    const auto counter = last_counter(output);
    if (!counter.empty()) progress_.count(counter);
  };
  return run_captured(command);
}

void Log::must_run(const Command& command, const std::string& what) {
  const auto result = run(command);
  if (result.ok()) return;
  // The command line is left out: it has thousands of letters, and it is in the log.
  auto evidence = command_evidence(command, result);
  evidence.erase(evidence.begin());
  throw InstallError(
      Diagnostic(DiagnosticId::build_failed,
                 what + " failed: " + file_name(command.argv.front()) + " " + result.describe(),
                 evidence, help()));
}

}  // namespace dft::probe::installer
