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
                       style.paint(colour, fmt::format("{}[{}]", severity, diagnostic.name)),
                       printable(diagnostic.message));
  }
  return fmt::format("{} {}: {} [{}]\n", style.paint(Colour::bold, location_of(*diagnostic.place)),
                     style.paint(colour, severity), printable(diagnostic.message), diagnostic.name);
}

}  // namespace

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

InputError::InputError(std::string name, std::string message, std::string help)
    : InputError(
          Diagnostic{Severity::error, std::move(name), std::move(message), {}, std::move(help)}) {}

}  // namespace dft
