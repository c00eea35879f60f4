// A batch is a run of whole lines from a trace, and the events in them. Batches do not depend on
// each other, so several can be parsed at once. Only the reader includes this header.
#pragma once

#include <simdjson.h>

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "trace/event.h"
#include "trace/reader.h"

namespace dft::trace {

struct ParsedLines {
  std::vector<Event> events;  // Their times are still in the trace's own unit.
  std::size_t line_count = 0;
  BrokenLines broken;  // Its line number counts from the batch's start.
  bool ends_mid_line = false;
};

// The lines are joined in place into one JSON array. One call of simdjson then parses them all, and
// the strings of all their events stay valid together.
class Batch {
 public:
  static constexpr std::size_t usual_size = std::size_t{256} << 10;
  static constexpr std::size_t capacity = line_limit + 2 * usual_size;

  Batch();

  // Room for `capacity` bytes.
  char* text() { return buffer_.get() + 1; }

  // Parses, and overwrites, the first `size` bytes of text(). Only a file's last batch may lack a
  // final newline. The result lasts until the next call.
  ParsedLines& parse(std::size_t size);

 private:
  struct Line {
    char* text;
    std::size_t size;  // Without the newline or the comma that follows it.
    std::size_t number;
    bool lacks_newline;

    void erase() const;
  };

  std::size_t join_lines(std::size_t size);
  void add_line(const Line& line);
  bool parse_joined(std::size_t size, simdjson::dom::array& records);
  void erase_invalid_lines();
  void decode(simdjson::dom::array records);
  void note_broken(const Line& line, std::string_view reason);

  std::unique_ptr<char[]> buffer_;
  simdjson::dom::parser parser_;
  std::vector<Line> lines_;  // Those that are elements of the array.
  std::vector<Tag> tags_;
  ParsedLines parsed_;
};

}  // namespace dft::trace
