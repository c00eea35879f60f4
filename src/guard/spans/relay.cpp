#include "guard/spans/relay.h"

#include "guard/spans/annotations.h"
#include "guard/trace/gate.h"

namespace dft::guard {
namespace {

constexpr auto absent = std::string_view::npos;

// The text between two markers; empty if the first is missing.
std::string_view between(std::string_view text, std::string_view opening, std::string_view closing) {
  const std::size_t start = text.find(opening);
  if (start == absent) return {};
  const std::string_view rest = from(text, start + opening.size());
  return before(rest, rest.find(closing));
}

// `key` is such as `"ts":`. 0 if it is missing, or is text.
std::int64_t number_after(std::string_view head, std::string_view key) {
  const std::string_view value = between(head, key, ",");
  std::int64_t number = 0;
  parse_number(value, number);
  return number;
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

// Copies a number, or an object of DFTracer's settings, without the marks that a locale puts between groups of digits.
// Only Python's tags can be real numbers. In any other, a dot is such a mark.
void add_without_grouping(Text& tags, std::string_view value, bool may_be_real) {
  constexpr std::size_t longest_mark = 3;  // A narrow space, in UTF-8.
  bool in_string = false;
  for (std::size_t index = 0; index < value.size(); ++index) {
    tags.add({&value[index], 1});
    if (value[index] == '"') in_string = !in_string;
    if (in_string || !is_digit(value[index])) continue;
    const std::string_view rest = from(value, index + 1);
    const std::string_view mark = before(rest, rest.find_first_of("0123456789"));
    const bool is_part_of_number = may_be_real && (mark == "." || starts_with(mark, "e"));
    if (mark.size() != rest.size() && mark.size() <= longest_mark && !is_part_of_number) index += mark.size();
  }
}

bool is_number(std::string_view value) {
  value = from(value, starts_with(value, "-") ? 1 : 0);
  return !value.empty() && is_digit(value.front()) && !starts_with(value, "0x");
}

// `members` is what stands between the braces of "args".
void rewrite_tags(std::string_view members, bool may_be_real, Text& tags) {
  tags.clear();
  while (starts_with(members, "\"") && contains(members, "\":")) {
    const std::string_view key = between(members, "\"", "\":");
    members = from(members, key.size() + 3);
    const std::string_view value = before(members, end_of_value(members));
    members = from(members, value.size() + 1);

    if (key == "hhash" || key == "num_events" || tags.room() < key.size() + value.size() + 64) continue;
    if (value.size() >= 2 && value.front() == '"') {
      add_user_tag(tags, key, from(before(value, value.size() - 1), 1));
    } else if (is_number(value) || starts_with(value, "{")) {
      add_without_grouping(tags.add(",").add_quoted(key).add(":"), value, may_be_real);
    } else {
      add_user_tag(tags, key, value);
    }
  }
}

void relay_metadata(Thread& thread, std::string_view table, std::string_view members) {
  // DFTracer's header runs from this record to `start`, and the guard has written one of its own.
  if (table == "HH") thread.is_starting_tracer = true;
  if (thread.is_starting_tracer) return;
  const std::string_view name = between(members, "\"name\":\"", "\",\"value\":");
  std::string_view value = between(members, "\",\"value\":", {"\0", 1});
  if (value.size() >= 2 && value.front() == '"') value = from(before(value, value.size() - 1), 1);
  records::write_metadata(table, name, value);
}

// The line is such as {"id":1,"name":"f","cat":"c","pid":2,"tid":3,"ts":4,"dur":5,"ph":"X","args":{"key":6}}
void relay_record(Thread& thread, std::string_view line) {
  constexpr std::string_view args = ",\"args\":{";
  const std::string_view head = before(line, line.find(args));
  const std::string_view members = from(before(line, line.size() - 2), head.size() + args.size());
  const std::string_view name = between(head, "\"name\":\"", "\",\"cat\":\"");
  const std::string_view category = between(head, "\",\"cat\":\"", "\",\"");
  const std::string_view phase = before(between(head, "\"ph\":", ","), 3);
  if (starts_with(phase, "4") || phase == "\"M\"") return relay_metadata(thread, name, members);

  thread.is_starting_tracer = false;
  const auto type = static_cast<RecordType>(number_after(head, "\"type\":"));
  Text& tags = thread.scratch.tags;
  rewrite_tags(members, type == RecordType::python || type == RecordType::unknown, tags);
  if (category != "dftracer") {
    Event event{before(name, 1024),
                before(category, 1024),
                type,
                0,
                number_after(head, "\"ts\":"),
                number_after(head, "\"dur\":"),
                tags.view()};
    if (starts_with(phase, "2") || phase == "\"C\"") event.phase = dftracer::Phase::counter;
    thread.stack.record(event);
  } else if (name == "end") {
    // This is FINI. The guard goes on, and its own closing record takes these tags.
    set_closing_tags(tags.view());
    thread.stack.end_all_spans();
    records::flush();
  }
}

}  // namespace

void relay(std::string_view lines) {
  const Gate gate;
  if (!gate) return;
  const SavedErrno saved;
  // A tag may hold a newline, so a record ends only at one that follows a brace.
  for (lines = from(lines, lines.find('{')); !lines.empty(); lines = from(lines, lines.find('{'))) {
    const std::size_t end = lines.find("}\n");
    if (end == absent) return;
    relay_record(*gate, before(lines, end + 1));
    lines = from(lines, end + 2);
  }
}

}  // namespace dft::guard
