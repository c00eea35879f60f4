// Takes apart a line that DFTracer wrote.
//
// DFTracer escapes nothing, and formats numbers in the program's locale, so a line need not be
// JSON. It is read by the fixed order of its fields instead, which is the same in every release:
//
//   {"id":1,"name":"f","cat":"c","type":2,"pid":3,"tid":4,"ts":5,"dur":6,"ph":1,"args":{"key":7}}
//
// A text that holds `","` is cut there, since nothing tells it from the end of the text.
#pragma once

#include <cstdint>
#include <string_view>

#include "dftracer/format.h"
#include "guard/base/text.h"

namespace dft::guard {

struct TracerLine {
  std::string_view name;
  std::string_view category;
  dftracer::RecordType type;
  dftracer::Phase phase;
  std::int64_t start;
  std::int64_t duration;
  std::string_view members;  // What stands between the braces of "args".

  // Replaces `tags` by the members as well-formed tags, without those that the guard writes itself.
  void copy_tags(Text& tags) const;

  // Of a metadata record.
  std::string_view entry_name() const;
  std::string_view entry_value() const;
};

// Removes the first record from the text. False if there is none.
bool take_tracer_line(std::string_view& text, TracerLine& line);

}  // namespace dft::guard
