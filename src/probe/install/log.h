// Runs the steps of an install, tells the user which one is under way, and keeps all their output
// in a file.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

#include "probe/base/evidence.h"

namespace dft::probe::installer {

// Ends an install. Unlike an InputError, it is a fault that was found, and not wrong usage.
class InstallError : public InputError {
 public:
  using InputError::InputError;
};

struct Progress {
  std::function<void(const std::string& line)> say;
  std::function<void(const std::string& counter)>
      count;  // Such as "12/40". It is out of date at the next call.
};

class Log {
 public:
  Log(std::filesystem::path file, Progress progress);

  const std::filesystem::path& file() const { return file_; }
  void say(const std::string& line);
  ProcessResult run(Command command);
  // Throws an InstallError if the command fails. `what` is such as "building brahma".
  void must_run(const Command& command, const std::string& what);

 private:
  std::filesystem::path file_;
  std::ofstream stream_;
  Progress progress_;
};

}  // namespace dft::probe::installer
