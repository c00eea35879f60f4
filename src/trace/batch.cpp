#include "trace/batch.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "trace/vocabulary.h"

namespace dft::trace {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;

// The line without what some releases, merging tools and editors put around a record: brackets, a
// comma, a BOM, a CR.
std::string_view unframed(std::string_view line) {
  if (line.size() > 1 && line.front() == '{' && line.back() == '}') return line;
  line.remove_prefix(std::min(line.size(), line.find_first_not_of("[] \t\r\xef\xbb\xbf")));
  return line.substr(0, line.find_last_not_of("[], \t\r") + 1);
}

void add_tag(std::string_view key, element value, std::vector<Tag>& tags) {
  switch (value.type()) {
    case element_type::STRING:
      tags.push_back({key, Tag::Kind::text, value.get_string().value_unsafe()});
      break;
    case element_type::INT64:
      tags.push_back({key, Tag::Kind::integer, {}, value.get_int64().value_unsafe()});
      break;
    case element_type::UINT64:
      tags.push_back({key,
                      Tag::Kind::large_integer,
                      {},
                      static_cast<std::int64_t>(value.get_uint64().value_unsafe())});
      break;
    case element_type::DOUBLE:
      tags.push_back({key, Tag::Kind::real, {}, 0, value.get_double().value_unsafe()});
      break;
    default:
      break;
  }
}

// False if the value is not a DFTracer record. The event's tags are appended to `tags`.
[[gnu::flatten]] bool read_record(element value, Event& event, std::vector<Tag>& tags) {
  simdjson::dom::object record;
  if (value.get(record) != simdjson::SUCCESS) return false;
  const std::size_t earlier_tags = tags.size();
  std::int64_t type = 0;
  int required = 0;
  for (const auto [key, field] : record) {
    auto error = simdjson::SUCCESS;
    if (key == "id") {
      event.has_id = true;
    } else if (key == "name") {
      error = field.get(event.name);
      required |= 1;
    } else if (key == "cat") {
      error = field.get(event.category);
    } else if (key == "type") {
      error = field.get(type);
    } else if (key == "pid") {
      error = field.get(event.pid);
      required |= 2;
    } else if (key == "tid") {
      error = field.get(event.tid);
    } else if (key == "ts") {
      error = field.get(event.start);
    } else if (key == "dur") {
      error = field.get(event.duration);
    } else if (key == "ph") {
      if (field.is_int64()) event.phase = phase_of(field.get_int64().value_unsafe());
      if (field.is_string()) event.phase = phase_of(field.get_string().value_unsafe());
      required |= 4;
    } else if (simdjson::dom::object args; key == "args" && field.get(args) == simdjson::SUCCESS) {
      for (const auto tag : args) add_tag(tag.key, tag.value, tags);
    }
    if (error != simdjson::SUCCESS) return false;
  }
  event.has_type = type != 0;
  event.layer = layer_of(type, event.category);
  if (event.layer == Layer::libc && handles_process(event.name)) event.layer = Layer::process;
  event.tag_count = tags.size() - earlier_tags;
  return required == 7;
}

}  // namespace

// The lines are joined in place into one JSON array, so that one call parses them all and keeps all
// their strings.
class Batch::Parser {
 public:
  char* text() { return buffer_.get() + 1; }
  ParsedLines& parsed() { return parsed_; }

  void parse(std::size_t size) {
    parsed_.events.clear();
    parsed_.line_count = 0;
    parsed_.broken = {};
    parsed_.ends_mid_line = false;
    tags_.clear();
    const std::size_t joined_size = join_lines(size);
    simdjson::dom::array records;
    const auto parse_joined = [&] {
      return json_.parse(buffer_.get(), joined_size, false).get(records) == simdjson::SUCCESS &&
             records.size() == lines_.size() + 1;
    };
    if (!parse_joined()) {
      drop_invalid_lines();
      if (!parse_joined())
        throw std::runtime_error("cannot parse trace lines that are each valid: out of memory?");
    }
    read_records(records);
  }

 private:
  struct Line {
    char* text;
    std::size_t size;  // The separator follows.
    std::size_t number;
    bool unfinished;

    void blank() const { std::memset(text, ' ', size + 1); }
  };

  std::size_t join_lines(std::size_t size) {
    lines_.clear();
    char* const end = text() + size;
    char* next = text();
    while (next < end) {
      char* const newline = static_cast<char*>(std::memchr(next, '\n', end - next));
      const Line line{next, static_cast<std::size_t>((newline != nullptr ? newline : end) - next),
                      ++parsed_.line_count, newline == nullptr};
      next += line.size + 1;
      const std::string_view record = unframed({line.text, line.size});
      if (line.size > line_limit) note_broken(line, "longer than the limit of 1 MiB");
      if (line.size > line_limit || record.empty()) {
        line.blank();
        continue;
      }
      char* const first = line.text + (record.data() - line.text);
      std::fill(line.text, first, ' ');
      std::fill(first + record.size(), next, ' ');
      first[record.size()] = ',';
      lines_.push_back({first, record.size(), line.number, line.unfinished});
    }
    buffer_[0] = '[';
    *next++ = '0';  // Something has to follow the last comma.
    *next++ = ']';
    std::memset(next, 0, simdjson::SIMDJSON_PADDING);
    return next - buffer_.get();
  }

  void drop_invalid_lines() {
    simdjson::dom::parser single;
    // Less deep than the joined array may be.
    if (single.allocate(0, simdjson::DEFAULT_MAX_DEPTH / 2) != simdjson::SUCCESS)
      throw std::bad_alloc();
    const auto drop = [&](const Line& line) {
      // DFTracer copies file names as they are, and they need not be UTF-8.
      if (!simdjson::validate_utf8(line.text, line.size)) {
        std::replace_if(
            line.text, line.text + line.size, [](unsigned char byte) { return byte >= 0x80; }, '?');
      }
      if (single.parse(line.text, line.size, false).error() == simdjson::SUCCESS) return false;
      if (line.unfinished && line.text[0] == '{') {
        parsed_.ends_mid_line = true;
      } else {
        note_broken(line, "not JSON");
      }
      line.blank();
      return true;
    };
    lines_.erase(std::remove_if(lines_.begin(), lines_.end(), drop), lines_.end());
  }

  void read_records(simdjson::dom::array records) {
    auto record = records.begin();
    for (const Line& line : lines_) {
      const std::size_t earlier_tags = tags_.size();
      if (!read_record(*record, parsed_.events.emplace_back(), tags_)) {
        parsed_.events.pop_back();
        tags_.resize(earlier_tags);
        note_broken(line, "not a DFTracer record");
      }
      ++record;
    }
    const Tag* next = tags_.data();
    for (Event& event : parsed_.events) {
      event.first_tag = next;
      next += event.tag_count;
    }
  }

  void note_broken(const Line& line, std::string_view reason) {
    constexpr std::size_t shown = 200;
    BrokenLines& broken = parsed_.broken;
    if (broken.count++ != 0 && broken.first_line < line.number) return;
    broken = {broken.count, line.number, std::string(reason),
              std::string(line.text, std::min(line.size, shown))};
  }

  std::unique_ptr<char[]> buffer_{new char[capacity + 4 + simdjson::SIMDJSON_PADDING]};
  simdjson::dom::parser json_;
  std::vector<Line> lines_;
  std::vector<Tag> tags_;
  ParsedLines parsed_;
};

Batch::Batch() : parser_(std::make_unique<Parser>()) {}
Batch::~Batch() = default;
char* Batch::text() { return parser_->text(); }
void Batch::parse(std::size_t size) { parser_->parse(size); }
ParsedLines& Batch::parsed() { return parser_->parsed(); }

}  // namespace dft::trace
