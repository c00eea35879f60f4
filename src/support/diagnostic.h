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

// The step of a user's work at which a diagnostic arises. The manual has a section for each.
enum class Stage {
  locate,
  install,
  build,
  load,
  binary,
  run,
  trace,
  report,
  vendor,
  annotate,
  rules,
  any
};

enum class DiagnosticId {
#define DFT_DIAGNOSTIC(identifier, name, severity, stage, fix) identifier,
#include "support/diagnostics.def"
#undef DFT_DIAGNOSTIC
};

// One row of diagnostics.def.
struct DiagnosticKind {
  DiagnosticId id;
  std::string_view name;
  Severity severity;
  Stage stage;
  std::string_view fix;
};

const std::vector<DiagnosticKind>& diagnostic_kinds();
const DiagnosticKind& kind_of(DiagnosticId id);
// For a name that arrives as text: from the resolver, a settings file or a comment.
std::optional<DiagnosticId> find_diagnostic(std::string_view name);

struct Diagnostic {
  // The severity is that of the kind, and so is the fix unless `help` gives one.
  Diagnostic(DiagnosticId id, std::string message, std::vector<std::string> evidence = {},
             std::string help = {}, std::optional<Place> place = {});

  const DiagnosticKind& kind() const { return kind_of(id); }
  Diagnostic with_severity(Severity other) const;

  DiagnosticId id;
  Severity severity;
  std::string message;
  std::vector<std::string> evidence;  // One line each.
  std::string help;                   // One fix.
  std::optional<Place> place;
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
  InputError(DiagnosticId id, std::string message, std::string help = {});

  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

}  // namespace dft
