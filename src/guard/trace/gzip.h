// gzip members, written and read with zlib but without malloc, which may be a wrapper's caller.
#pragma once

#include <zlib.h>

#include <cstddef>
#include <string_view>

namespace dft::guard {

constexpr std::size_t largest_gzip_input = 640 * 1024;

inline bool is_gzip(std::string_view bytes) {
  return bytes.size() >= 2 && bytes[0] == '\x1f' && bytes[1] == '\x8b';
}

// Returns one member, which lasts until the next call; or nothing, if there is no memory. Only one
// thread may call it at a time.
std::string_view gzip(std::string_view text);

// Reads a stream of small members that arrives in pieces. All zero is its state before start().
class GzipReader {
 public:
  void start();
  bool is_started() const { return text_ != nullptr; }

  // Takes bytes up to the end of a member, and returns its text, which lasts until the next call.
  // It returns nothing if the bytes run out first. After a damaged member the rest is dropped.
  std::string_view take_member(std::string_view& bytes);

 private:
  void await_member();

  z_stream stream_;
  Bytef* text_;
};

}  // namespace dft::guard
