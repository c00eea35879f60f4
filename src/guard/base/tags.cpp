#include "guard/base/tags.h"

namespace dft::guard {
namespace {

// False if there is no room for the tag.
bool begin_user_tag(Text& tags, std::string_view key, std::string_view suffix = "") {
  constexpr std::size_t least_room_for_value = 32;
  FixedText<256> start;
  FixedText<128> full_key;
  full_key.add(key).add(suffix);
  // These would be taken for the record's own.
  if (key == tag::host_hash || starts_with(key, "dft_")) full_key.add("_");
  start.add(",").add_quoted(full_key.view(), 2).add(":");
  if (const std::string_view old = find_tag(tags.view(), start.view()); !old.empty()) {
    const std::size_t position = old.data() - tags.view().data();
    tags.erase(position, position + old.size());
  }
  if (tags.room() < start.size() + least_room_for_value) return false;
  tags.add(start.view());
  return true;
}

}  // namespace

void add_tag(Text& tags, std::string_view key, std::int64_t value) {
  tags.add(",\"").add(key).add("\":").add_number(value);
}

void add_tag(Text& tags, std::string_view key, std::string_view value) {
  tags.add(",\"").add(key).add("\":").add_quoted(value);
}

void add_hash_tag(Text& tags, std::string_view key, std::uint64_t hash) {
  tags.add(",\"").add(key).add("\":\"").add_hash(hash).add("\"");
}

// A quote inside a string is escaped, so `start` cannot match there.
std::string_view find_tag(std::string_view tags, std::string_view start) {
  const std::string_view tag = from(tags, tags.find(start));
  bool in_string = false;
  for (std::size_t index = start.size(); index < tag.size(); ++index) {
    if (tag[index] == ',' && !in_string) return before(tag, index);
    if (tag[index] == '"') in_string = !in_string;
    if (tag[index] == '\\') ++index;
  }
  return tag;
}

void add_user_tag(Text& tags, std::string_view key, std::int64_t value) {
  if (begin_user_tag(tags, key)) tags.add_number(value);
}

void add_user_tag(Text& tags, std::string_view key, std::string_view value) {
  // DFTracer's interface takes only an int, so the kit's header passes a wider number as text,
  // under KEY64.
  const std::optional<std::int64_t> number = parse_number(value);
  if (ends_with(key, "64") && number && (*number > INT32_MAX || *number < INT32_MIN)) {
    add_user_tag(tags, before(key, key.size() - 2), *number);
    return;
  }
  // dftracer_view takes a file with text under `offset` for corrupt.
  if (begin_user_tag(tags, key, key == tag::offset ? "_text" : "")) tags.add_quoted(value, 1);
}

}  // namespace dft::guard
