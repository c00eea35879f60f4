// Colours text for a terminal, and makes text from elsewhere safe to show there.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace dft {

enum class Colour { bold, dim, red, green, yellow, cyan };

struct Style {
  bool colour = false;

  // Colour only on a terminal, and never under NO_COLOR.
  static Style of(std::FILE* stream);
  std::string paint(Colour with, std::string_view text) const;
};

// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(std::FILE* stream);

// Writes each control character other than tab as \xNN, so that a name from a file cannot drive
// the terminal.
std::string printable(std::string_view text);

}  // namespace dft
