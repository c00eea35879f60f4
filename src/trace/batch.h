// A run of whole lines, and the events in them. Batches are independent, so that several are parsed
// at once.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "trace/event.h"
#include "trace/reader.h"

namespace dft::trace {

struct ParsedLines {
  std::vector<Event> events;  // Times are still in the trace's own unit.
  std::size_t line_count = 0;
  BrokenLines broken;  // Its line number counts from the batch's start.
  bool ends_mid_line = false;
};

class Batch {
 public:
  static constexpr std::size_t usual_size = std::size_t{256} << 10;
  static constexpr std::size_t capacity = line_limit + 2 * usual_size;

  Batch();
  ~Batch();

  // Room for `capacity` bytes.
  char* text();

  // Parses, and overwrites, the first `size` bytes of text(). Only a file's last batch may lack a
  // final newline.
  void parse(std::size_t size);

  ParsedLines& parsed();

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace dft::trace
