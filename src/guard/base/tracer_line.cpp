#include "guard/base/tracer_line.h"

#include "guard/base/tags.h"

namespace dft::guard {
namespace {

constexpr auto absent = std::string_view::npos;

// The text between two markers; empty if the first is missing.
std::string_view between(std::string_view text, std::string_view opening,
                         std::string_view closing) {
  const std::size_t start = text.find(opening);
  if (start == absent) return {};
  const std::string_view rest = from(text, start + opening.size());
  return before(rest, rest.find(closing));
}

// `key` is such as `"ts":`. 0 if it is missing, or is text.
std::int64_t number_after(std::string_view head, std::string_view key) {
  return parse_number(between(head, key, ",")).value_or(0);
}

// Where the first value of a list of tags ends: before `,"`, outside any string or braces.
std::size_t end_of_value(std::string_view tags) {
  if (starts_with(tags, "\"")) {
    const std::size_t closing_quote = tags.find("\",\"", 1);
    return closing_quote != absent ? closing_quote + 1 : tags.size();
  }
  int depth = 0;
  for (std::size_t index = 0; index < tags.size(); ++index) {
    if (tags[index] == '{' || tags[index] == '[') ++depth;
    if (tags[index] == '}' || tags[index] == ']') --depth;
    if (depth == 0 && starts_with(from(tags, index), ",\"")) return index;
  }
  return tags.size();
}

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

// Removes the digits that start the text, and returns them.
std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = before(text, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// Whether `mark`, which follows a digit, is what a locale puts before each group of three. A dot
// usually is a decimal point, but a real number has only one, and no zero at its end.
bool is_grouping_mark(std::string_view mark, std::string_view group, std::string_view value) {
  constexpr std::size_t longest_mark = 3;  // A narrow space, in UTF-8.
  if (group.size() != 3 || mark.size() > longest_mark || starts_with(mark, "e")) return false;
  return mark != "." || group.back() == '0' || value.find('.') != value.rfind('.');
}

// Copies a number, or an object of DFTracer's settings, without such marks.
void add_without_grouping(Text& tags, std::string_view value) {
  bool in_string = false;
  for (std::size_t index = 0; index < value.size(); ++index) {
    tags.add({&value[index], 1});
    if (value[index] == '"') in_string = !in_string;
    if (in_string || !is_digit(value[index])) continue;
    std::string_view rest = from(value, index + 1);
    const std::string_view mark = before(rest, rest.find_first_of("0123456789"));
    rest.remove_prefix(mark.size());
    const std::string_view group = take_digits(rest);
    if (is_grouping_mark(mark, group, value)) index += mark.size();
  }
}

// Such as -12, 0.5 or 1.5e-07.
bool is_json_number(std::string_view text) {
  if (starts_with(text, "-")) text.remove_prefix(1);
  const std::string_view whole = take_digits(text);
  if (whole.empty() || (whole.size() > 1 && whole.front() == '0')) return false;
  for (const std::string_view mark : {".", "e+", "e-"}) {
    if (!starts_with(text, mark)) continue;
    text.remove_prefix(mark.size());
    const std::string_view digits = take_digits(text);
    if (digits.empty()) return false;
    if (mark != ".") break;
  }
  return text.empty();
}

std::string_view unquoted(std::string_view value) {
  return value.size() >= 2 && value.front() == '"' ? from(before(value, value.size() - 1), 1)
                                                   : value;
}

// Releases up to 2.1.0 write a letter, and later ones a number.
dftracer::Phase phase_in(std::string_view head) {
  const std::string_view phase = between(head, "\"ph\":", ",");
  if (starts_with(phase, "4") || starts_with(phase, "\"M")) return dftracer::Phase::metadata;
  return starts_with(phase, "2") || starts_with(phase, "\"C") ? dftracer::Phase::counter
                                                              : dftracer::Phase::complete;
}

constexpr std::string_view value_key = "\",\"value\":";

}  // namespace

void TracerLine::copy_tags(Text& tags) const {
  std::string_view rest = members;
  tags.clear();
  while (starts_with(rest, "\"") && contains(rest, "\":")) {
    const std::string_view key = between(rest, "\"", "\":");
    rest = from(rest, key.size() + 3);
    const std::string_view value = before(rest, end_of_value(rest));
    rest = from(rest, value.size() + 1);

    if (key == tag::host_hash || key == tag::event_count) continue;
    // An escape makes six bytes of one.
    const std::size_t room_needed = 6 * key.size() + value.size() + 64;
    if (tags.room() < room_needed) continue;
    FixedText<64> number;
    add_without_grouping(number, before(value, number.room()));
    if (is_json_number(number.view())) {
      tags.add(",").add_quoted(key).add(":").add(number.view());
    } else if (category == category::tracer && starts_with(value, "{")) {
      add_without_grouping(tags.add(",").add_quoted(key).add(":"), value);
    } else {
      add_user_tag(tags, key, unquoted(value));
    }
  }
}

std::string_view TracerLine::entry_name() const {
  return between(members, "\"name\":\"", value_key);
}

std::string_view TracerLine::entry_value() const {
  return unquoted(from(from(members, members.find(value_key)), value_key.size()));
}

bool take_tracer_line(std::string_view& text, TracerLine& line) {
  // Older releases put brackets around the records. A tag may hold a newline, but hardly one after
  // a brace.
  text = from(text, text.find('{'));
  const std::size_t end = text.find("}\n");
  if (end == absent) return false;
  const std::string_view record = before(text, end);
  text = from(text, end + 2);

  constexpr std::string_view args = ",\"args\":{";
  const std::string_view head = before(record, record.find(args));
  line = {between(head, "\"name\":\"", "\",\"cat\":\""),
          between(head, "\",\"cat\":\"", "\",\""),
          static_cast<dftracer::RecordType>(number_after(head, "\"type\":")),
          phase_in(head),
          number_after(head, "\"ts\":"),
          number_after(head, "\"dur\":"),
          from(before(record, record.size() - 1), head.size() + args.size())};
  return true;
}

}  // namespace dft::guard
