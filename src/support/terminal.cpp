#include "support/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace dft {

bool is_terminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return isatty(fileno(stream)) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

Style Style::of(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return {is_terminal(stream) && (no_colour == nullptr || *no_colour == '\0')};
}

std::string Style::paint(Colour with, std::string_view text) const {
  static constexpr std::array codes{"1", "2", "1;31", "1;32", "1;33", "1;36"};
  if (!colour) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", codes.at(static_cast<std::size_t>(with)), text);
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  unsigned char previous = 0;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (previous == 0xc2 && byte >= 0x80 && byte < 0xa0) {  // U+0080 to U+009F are controls too.
      shown.pop_back();
      shown += fmt::format("\\xc2\\x{:02x}", byte);
    } else if ((byte < 0x20 && byte != '\t') || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += character;
    }
    previous = byte;
  }
  return shown;
}

}  // namespace dft
