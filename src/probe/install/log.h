// Runs the steps of an install, tells the user which one is under way, and keeps all their output
// in a file.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

#include "probe/base/results.h"

namespace dft::probe::installer {

// Ends an install. Unlike an InputError, it is a fault that was found, and not wrong usage.
class InstallError : public InputError {
 public:
  using InputError::InputError;
};

struct InstallProgress {
  std::function<void(const std::string& line)> say;
  // Is given a counter such as "12/40", which is out of date at the next call of either.
  std::function<void(const std::string& counter)> count;
};

class Log {
 public:
  Log(std::filesystem::path file, InstallProgress progress);

  const std::filesystem::path& file() const { return file_; }
  // The advice after any failure.
  std::string help() const;
  void say(const std::string& line);
  ProcessResult run(Command command);
  // Throws an InstallError if the command fails. `what` is such as "building brahma".
  void must_run(const Command& command, const std::string& what);

 private:
  std::filesystem::path file_;
  std::ofstream stream_;
  InstallProgress progress_;
};

}  // namespace dft::probe::installer
