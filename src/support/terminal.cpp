#include "support/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

namespace dft {
namespace {

// The parameters of ECMA-48's "select graphic rendition". The colours are bold too.
std::string_view escape_code_of(Colour colour) {
  switch (colour) {
    case Colour::bold:
      return "1";
    case Colour::dim:
      return "2";
    case Colour::red:
      return "1;31";
    case Colour::green:
      return "1;32";
    case Colour::yellow:
      return "1;33";
    case Colour::cyan:
      return "1;36";
  }
  return "0";
}

bool is_ascii_control(unsigned char byte) { return byte < 0x20 || byte == 0x7f; }

// Whether the two bytes are one of the control characters U+0080 to U+009F in UTF-8.
bool is_c1_control(unsigned char first, unsigned char second) {
  return first == 0xc2 && second >= 0x80 && second < 0xa0;
}

}  // namespace

bool is_terminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return isatty(fileno(stream)) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

Style Style::of(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return {is_terminal(stream) && (no_colour == nullptr || *no_colour == '\0')};
}

std::string Style::paint(Colour with, std::string_view text) const {
  if (!colour) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", escape_code_of(with), text);
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  unsigned char previous = 0;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (is_c1_control(previous, byte)) {
      // Its first byte was already copied.
      shown.pop_back();
      shown += fmt::format("\\x{:02x}\\x{:02x}", previous, byte);
    } else if (is_ascii_control(byte) && byte != '\t') {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += character;
    }
    previous = byte;
  }
  return shown;
}

}  // namespace dft
