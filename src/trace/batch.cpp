#include "trace/batch.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>

#include "trace/record.h"

namespace dft::trace {
namespace {

// Every line of the array ends in a comma, so one more element has to follow the last.
constexpr std::string_view array_end = "0]";

// The opening bracket, the comma after a last line that lacks its newline, and the array's end.
constexpr std::size_t array_framing = 2 + array_end.size();

// The buffer has simdjson's padding, so simdjson need not copy it.
constexpr bool copy_to_pad = false;

// The line without what some releases, merging tools and editors put around a record: brackets, a
// comma, a BOM or a CR.
std::string_view without_framing(std::string_view line) {
  if (line.size() > 1 && line.front() == '{' && line.back() == '}') return line;
  line.remove_prefix(std::min(line.size(), line.find_first_not_of("[] \t\r\xef\xbb\xbf")));
  return line.substr(0, line.find_last_not_of("[], \t\r") + 1);
}

// DFTracer copies file names as they are, and they need not be UTF-8.
void make_valid_utf8(char* text, std::size_t size) {
  if (simdjson::validate_utf8(text, size)) return;
  const auto is_not_ascii = [](unsigned char byte) { return byte >= 0x80; };
  std::replace_if(text, text + size, is_not_ascii, '?');
}

}  // namespace

void Batch::Line::erase() const { std::memset(text, ' ', size + 1); }

Batch::Batch() : buffer_(new char[capacity + array_framing + simdjson::SIMDJSON_PADDING]) {}

ParsedLines& Batch::parse(std::size_t size) {
  parsed_.events.clear();
  parsed_.line_count = 0;
  parsed_.broken = {};
  parsed_.ends_mid_line = false;
  lines_.clear();
  tags_.clear();

  const std::size_t joined_size = join_lines(size);
  simdjson::dom::array records;
  bool is_valid = parse_joined(joined_size, records);
  if (!is_valid) {
    erase_invalid_lines();
    is_valid = parse_joined(joined_size, records);
  }
  if (!is_valid) {
    throw std::runtime_error("cannot parse trace lines that are each valid: out of memory?");
  }
  decode(records);
  return parsed_;
}

// Returns the size of the array, which begins one byte before the text.
std::size_t Batch::join_lines(std::size_t size) {
  char* const end = text() + size;
  char* next = text();
  while (next < end) {
    char* const newline = static_cast<char*>(std::memchr(next, '\n', end - next));
    const bool lacks_newline = newline == nullptr;
    const std::size_t line_size = (lacks_newline ? end : newline) - next;
    ++parsed_.line_count;
    add_line({next, line_size, parsed_.line_count, lacks_newline});
    next += line_size + 1;
  }
  buffer_[0] = '[';
  next = std::copy(array_end.begin(), array_end.end(), next);
  std::memset(next, 0, simdjson::SIMDJSON_PADDING);
  return next - buffer_.get();
}

// Leaves of the line only its record and a comma, between spaces.
void Batch::add_line(const Line& line) {
  const std::string_view record = without_framing({line.text, line.size});
  const bool too_long = line.size > line_limit;
  if (too_long) note_broken(line, "longer than the limit of 1 MiB");
  if (too_long || record.empty()) {
    line.erase();
    return;
  }
  char* const record_start = line.text + (record.data() - line.text);
  char* const record_end = record_start + record.size();
  std::fill(line.text, record_start, ' ');
  std::fill(record_end, line.text + line.size + 1, ' ');
  *record_end = ',';
  lines_.push_back({record_start, record.size(), line.number, line.lacks_newline});
}

// Returns false unless each line is exactly one JSON value.
bool Batch::parse_joined(std::size_t size, simdjson::dom::array& records) {
  const auto error = parser_.parse(buffer_.get(), size, copy_to_pad).get(records);
  return error == simdjson::SUCCESS && records.size() == lines_.size() + 1;
}

// Parses the lines one by one, which is slow, to find those that broke the array.
void Batch::erase_invalid_lines() {
  // A line that passes here must not be too deep as an element of the array.
  simdjson::dom::parser line_parser;
  const auto no_memory = line_parser.allocate(0, simdjson::DEFAULT_MAX_DEPTH / 2);
  if (no_memory != simdjson::SUCCESS) throw std::bad_alloc();

  std::vector<Line> valid;
  for (const Line& line : lines_) {
    make_valid_utf8(line.text, line.size);
    const auto error = line_parser.parse(line.text, line.size, copy_to_pad).error();
    if (error == simdjson::SUCCESS) {
      valid.push_back(line);
      continue;
    }
    if (line.lacks_newline && line.text[0] == '{') {
      parsed_.ends_mid_line = true;
    } else {
      note_broken(line, "not JSON");
    }
    line.erase();
  }
  lines_ = std::move(valid);
}

void Batch::decode(simdjson::dom::array records) {
  auto record = records.begin();
  for (const Line& line : lines_) {
    const std::size_t earlier_tags = tags_.size();
    Event& event = parsed_.events.emplace_back();
    const bool is_record = decode_record(*record, event, tags_);
    if (!is_record) {
      parsed_.events.pop_back();
      tags_.resize(earlier_tags);
      note_broken(line, "not a DFTracer record");
    }
    ++record;
  }
  // Only now has the list of tags stopped moving.
  const Tag* next_tag = tags_.data();
  for (Event& event : parsed_.events) {
    event.first_tag = next_tag;
    next_tag += event.tag_count;
  }
}

// Each step of parsing finds other broken lines, so they do not come in order.
void Batch::note_broken(const Line& line, std::string_view reason) {
  constexpr std::size_t most_bytes_kept = 200;
  BrokenLines& broken = parsed_.broken;
  ++broken.count;
  if (broken.count > 1 && broken.first_line < line.number) return;
  broken.first_line = line.number;
  broken.first_reason = reason;
  broken.first_text.assign(line.text, std::min(line.size, most_bytes_kept));
}

}  // namespace dft::trace
