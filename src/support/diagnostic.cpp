#include "support/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace dft {
namespace {

Colour colour_of(Severity severity) {
  if (severity == Severity::error) return Colour::red;
  return severity == Severity::warning ? Colour::yellow : Colour::cyan;
}

std::string location_of(const Place& place) {
  std::string text = printable(place.file);
  if (place.line != 0) text += fmt::format(":{}", place.line);
  if (place.line != 0 && place.column != 0) text += fmt::format(":{}", place.column);
  return text + ":";
}

std::string headline(const Diagnostic& diagnostic, Style style) {
  const auto severity = to_string(diagnostic.severity);
  const auto colour = colour_of(diagnostic.severity);
  if (!diagnostic.place) {
    return fmt::format("{}: {}\n",
                       style.paint(colour, fmt::format("{}[{}]", severity, diagnostic.kind().name)),
                       printable(diagnostic.message));
  }
  return fmt::format("{} {}: {} [{}]\n", style.paint(Colour::bold, location_of(*diagnostic.place)),
                     style.paint(colour, severity), printable(diagnostic.message),
                     diagnostic.kind().name);
}

}  // namespace

const std::vector<DiagnosticKind>& diagnostic_kinds() {
  static const std::vector<DiagnosticKind> kinds{
#define DFT_DIAGNOSTIC(identifier, name, severity, stage, fix) \
  {DiagnosticId::identifier, name, Severity::severity, Stage::stage, fix},
#include "support/diagnostics.def"
#undef DFT_DIAGNOSTIC
  };
  return kinds;
}

const DiagnosticKind& kind_of(DiagnosticId id) {
  return diagnostic_kinds()[static_cast<std::size_t>(id)];
}

std::optional<DiagnosticId> find_diagnostic(std::string_view name) {
  for (const DiagnosticKind& kind : diagnostic_kinds()) {
    if (kind.name == name) return kind.id;
  }
  return std::nullopt;
}

Diagnostic::Diagnostic(DiagnosticId kind_id, std::string what, std::vector<std::string> lines,
                       std::string fix, std::optional<Place> where)
    : id(kind_id),
      severity(kind().severity),
      message(std::move(what)),
      evidence(std::move(lines)),
      help(fix.empty() ? std::string(kind().fix) : std::move(fix)),
      place(std::move(where)) {}

Diagnostic Diagnostic::with_severity(Severity other) const {
  Diagnostic changed = *this;
  changed.severity = other;
  return changed;
}

std::string_view to_string(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

std::string render(const Diagnostic& diagnostic, Style style) {
  std::string text = headline(diagnostic, style);
  for (const auto& line : diagnostic.evidence) text += fmt::format("  {}\n", printable(line));
  if (!diagnostic.help.empty()) {
    text +=
        fmt::format("  {}: {}\n", style.paint(Colour::green, "help"), printable(diagnostic.help));
  }
  return text;
}

bool has_error(const std::vector<Diagnostic>& diagnostics) {
  return std::any_of(diagnostics.begin(), diagnostics.end(), [](const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::error;
  });
}

InputError::InputError(Diagnostic diagnostic)
    : std::runtime_error(diagnostic.message), diagnostic_(std::move(diagnostic)) {}

InputError::InputError(DiagnosticId id, std::string message, std::string help)
    : InputError(Diagnostic(id, std::move(message), {}, std::move(help))) {}

}  // namespace dft
