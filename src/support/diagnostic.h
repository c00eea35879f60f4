// The one way in which every command reports a problem.
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/terminal.h"

namespace dft {

enum ExitStatus : int { exit_fine = 0, exit_fault = 1, exit_bad_input = 2 };

enum class Severity { note, warning, error };

// Lines and columns count from 1; 0 means unknown.
struct Place {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
};

struct Diagnostic {
  Severity severity = Severity::error;
  std::string name;  // Stable and kebab-case: users search the docs for it.
  std::string message;
  std::vector<std::string> evidence{};  // One line each.
  std::string help{};                   // One fix.
  std::optional<Place> place{};
};

std::string_view to_string(Severity severity);

// "error[name]: message", or with a place "file:line:column: error: message [name]"; then evidence
// and help. All text passes through printable(). Ends with a newline.
std::string render(const Diagnostic& diagnostic, Style style = {});

bool has_error(const std::vector<Diagnostic>& diagnostics);

// Input that a command cannot work on. Uncaught, it ends the command with exit_bad_input.
class InputError : public std::runtime_error {
 public:
  explicit InputError(Diagnostic diagnostic);
  InputError(std::string name, std::string message, std::string help = {});
  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

}  // namespace dft
