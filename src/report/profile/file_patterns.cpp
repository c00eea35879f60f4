#include "report/profile/file_patterns.h"

#include <algorithm>
#include <unordered_map>

namespace dft::report {
namespace {

// ---- Numbers, hashes and UUIDs

bool is_decimal(char c) { return c >= '0' && c <= '9'; }
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_letter(char c) { return is_capital(c) || (c >= 'a' && c <= 'z'); }
bool is_hex(char c) { return is_decimal(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }

// A pattern's '*' stands for a number too.
bool is_in_number(char c) { return is_decimal(c) || c == '*'; }
bool is_in_word(char c) { return is_in_number(c) || is_letter(c); }

template <typename Test>
std::size_t size_of_run(std::string_view text, Test test) {
  return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), test) - text.begin());
}

constexpr std::string_view uuid_form = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

bool starts_with_uuid(std::string_view text) {
  const auto fits = [](char form, char c) { return form == 'x' ? is_hex(c) : c == form; };
  return text.size() >= uuid_form.size() &&
         std::equal(uuid_form.begin(), uuid_form.end(), text.begin(), fits);
}

// The size of the hash or UUID that begins at this position, or 0.
std::size_t size_of_hash(std::string_view path, std::size_t at) {
  constexpr std::size_t shortest_word = 8;
  constexpr std::size_t shortest_inside_a_word = 16;
  if (at != 0 && is_hex(path[at - 1])) return 0;
  const std::string_view rest = path.substr(at);
  const std::size_t size = size_of_run(rest, is_hex);
  if (size < shortest_word) return 0;
  if (starts_with_uuid(rest)) return uuid_form.size();

  const bool begins_word = at == 0 || !is_in_word(path[at - 1]);
  const bool ends_word = size == rest.size() || !is_in_word(rest[size]);
  if (begins_word && ends_word) return size;
  // The "e" of "file0000000000000001" is no part of a hash.
  const std::string_view run = rest.substr(0, size);
  const std::string_view from_digit = run.substr(size_of_run(run, is_letter));
  const bool is_mixed = std::any_of(from_digit.begin(), from_digit.end(), is_letter);
  return size >= shortest_inside_a_word && is_mixed ? size : 0;
}

// The size of the hash, UUID or number that begins at this position, or 0.
std::size_t size_of_generated(std::string_view path, std::size_t at) {
  if (at == path.size() || !(is_hex(path[at]) || path[at] == '*')) return 0;
  const std::size_t hash = size_of_hash(path, at);
  return hash != 0 ? hash : size_of_run(path.substr(at), is_in_number);
}

// Cuts a path into its fixed and its generated parts, which alternate.
class PathParts {
 public:
  explicit PathParts(std::string_view path) : path_(path) {}

  bool done() const { return at_ == path_.size(); }

  // Both are empty if no such part comes next.
  std::string_view take_fixed() {
    const std::size_t start = at_;
    while (!done() && size_of_generated(path_, at_) == 0) ++at_;
    return path_.substr(start, at_ - start);
  }
  std::string_view take_generated() {
    const std::size_t start = at_;
    for (std::size_t size = 1; size != 0; at_ += size) size = size_of_generated(path_, at_);
    return path_.substr(start, at_ - start);
  }

 private:
  std::string_view path_;
  std::size_t at_ = 0;
};

// ---- Temporary names

bool may_be_random(char c) { return is_decimal(c) || is_letter(c) || c == '_'; }

// A place in a path that could be the random part of a temporary name.
struct Mask {
  std::string masked_path;
  bool looks_random;  // Unlike a word, it has a digit or a capital after its first character.
};

// The random part ends a word in the file's name or in its folder's. The narrowest come first.
std::vector<Mask> masks_of(std::string_view path) {
  // Those of mkstemp, of Python's tempfile and of the command mktemp.
  constexpr std::size_t widths[] = {6, 8, 10};
  const std::size_t folder = path.substr(0, path.rfind('/')).rfind('/') + 1;
  const auto is_unlike_a_word = [](char c) { return is_decimal(c) || is_capital(c); };
  std::vector<Mask> masks;
  for (const std::size_t width : widths) {
    for (std::size_t end = folder + width; end <= path.size(); ++end) {
      if (end != path.size() && may_be_random(path[end])) continue;
      const std::string_view part = path.substr(end - width, width);
      if (!std::all_of(part.begin(), part.end(), may_be_random)) continue;
      masks.push_back({std::string(path).replace(end - width, width, "*"),
                       std::any_of(part.begin() + 1, part.end(), is_unlike_a_word)});
    }
  }
  return masks;
}

// The paths that have the same pattern under some mask.
struct Family {
  std::size_t members = 0;
  std::size_t looking_random = 0;

  bool is_temporary() const {
    constexpr std::size_t least_members = 8;
    return members >= least_members && 2 * looking_random > members;
  }
};

}  // namespace

std::string numbered_pattern(std::string_view path) {
  std::string pattern;
  pattern.reserve(path.size());
  for (PathParts parts(path); !parts.done();) {
    pattern += parts.take_fixed();
    if (!parts.take_generated().empty()) pattern += '*';
  }
  return pattern;
}

std::string common_pattern(std::string_view first, std::string_view second) {
  std::string pattern;
  pattern.reserve(first.size());
  PathParts others(second);
  for (PathParts parts(first); !parts.done();) {
    pattern += parts.take_fixed();
    others.take_fixed();
    const std::string_view generated = parts.take_generated();
    pattern += generated == others.take_generated() ? generated : "*";
  }
  return pattern;
}

void mask_temporary_names(std::vector<std::string>& paths) {
  std::unordered_map<std::string, Family> families;
  for (const std::string& path : paths) {
    for (const Mask& mask : masks_of(path)) {
      Family& family = families[numbered_pattern(mask.masked_path)];
      ++family.members;
      if (mask.looks_random) ++family.looking_random;
    }
  }
  for (std::string& path : paths) {
    std::size_t most_members = 0;
    for (const Mask& mask : masks_of(path)) {
      const Family& family = families.at(numbered_pattern(mask.masked_path));
      if (!family.is_temporary() || family.members <= most_members) continue;
      most_members = family.members;
      path = mask.masked_path;
    }
  }
}

}  // namespace dft::report
