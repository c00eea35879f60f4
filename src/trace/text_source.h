// Streams the text of a plain or gzipped file in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>

namespace dft::trace {

class TextSource {
 public:
  // Decides by content, not by name. Throws an InputError if the file cannot be read.
  static std::unique_ptr<TextSource> open(const std::filesystem::path& path);
  virtual ~TextSource() = default;

  // Returns the number of bytes written to `into`, which is 0 only at the end.
  virtual std::size_t read(char* into, std::size_t room) = 0;

  // How many of the file's own bytes are used up.
  virtual std::uint64_t position() const = 0;

  // At the end: whether the gzip data stopped early or was damaged.
  virtual bool damaged() const = 0;
};

}  // namespace dft::trace
