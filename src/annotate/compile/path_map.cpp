#include "annotate/compile/path_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "support/text.h"

namespace dft::annotate {
namespace {

using Prefixes = std::vector<std::pair<std::string, std::string>>;

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string with_c_escapes(const std::string& text) {
  return replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n");
}

std::string as_make_word(const std::string& path) {
  return replace_all(replace_all(replace_all(path, " ", "\\ "), "#", "\\#"), "$", "$$");
}

// Replaces the longest prefixes first. `spell` escapes a path as the text does.
template <typename Spell>
std::string restore_prefixes(std::string text, const Prefixes& prefixes, Spell spell) {
  for (auto prefix = prefixes.rbegin(); prefix != prefixes.rend(); ++prefix) {
    text = replace_all(std::move(text), spell(prefix->first), spell(prefix->second));
  }
  return text;
}

struct PrefixMap {
  std::string from;
  std::string to;
};

// Reads `-ffile-prefix-map=FROM=TO`, or the same with `kind` in place of "file".
std::optional<PrefixMap> read_prefix_map(const std::string& option, std::string_view kind) {
  const std::size_t first = option.find('=');
  const std::size_t last = option.rfind('=');
  const bool is_of_kind = starts_with_any(option, {"-ffile-", fmt::format("-f{}-", kind)});
  if (!is_of_kind || first == last) return std::nullopt;
  return PrefixMap{option.substr(first + 1, last - first - 1), option.substr(last + 1)};
}

// OLD=NEW pairs that take `given` where the user's maps of one kind, such as "debug", take
// `original`. Of the user's maps that fit, the last counts, as in gcc.
std::vector<std::string> through_users_maps(const std::string& given, const std::string& original,
                                            const std::vector<std::string>& users_maps,
                                            std::string_view kind) {
  std::vector<std::string> pairs{given + '=' + original};
  for (const std::string& option : users_maps) {
    const std::optional<PrefixMap> map = read_prefix_map(option, kind);
    if (!map) continue;
    const auto& [from, to] = *map;
    // An empty `original` is the working folder, and stands for relative paths only.
    const bool covers_some_paths =
        original.empty() ? !starts_with(from, "/") : starts_with(from, original);
    const bool covers_all_paths = starts_with(original, from);
    if (covers_all_paths) {
      pairs = {fmt::format("{}={}{}", given, to, original.substr(from.size()))};
    } else if (covers_some_paths) {
      pairs.push_back(fmt::format("{}{}={}", given, from.substr(original.size()), to));
    }
  }
  return pairs;
}

// The first line break that no backslash continues.
std::size_t end_of_first_rule(const std::string& rules) {
  std::size_t end = rules.find('\n');
  while (end != std::string::npos && end > 0 && rules[end - 1] == '\\') {
    end = rules.find('\n', end + 1);
  }
  return end;
}

}  // namespace

void PathMap::add(std::string given, std::string original, Reach reach) {
  if (reach == Reach::outputs_only) kept_from_compiler_.insert(given);
  std::pair prefix(std::move(given), std::move(original));
  if (std::find(prefixes_.begin(), prefixes_.end(), prefix) != prefixes_.end()) return;
  const auto longer = std::find_if(prefixes_.begin(), prefixes_.end(), [&](const auto& each) {
    return each.first.size() > prefix.first.size();
  });
  prefixes_.insert(longer, std::move(prefix));
}

std::vector<std::string> PathMap::compiler_options(
    const std::vector<std::string>& users_maps) const {
  std::vector<std::string> options;
  const auto add_options = [&options](std::string_view kind,
                                      const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      options.push_back(fmt::format("-f{}-prefix-map={}", kind, pair));
    }
  };
  for (const auto& [given, original] : prefixes_) {
    if (kept_from_compiler_.count(given) > 0) continue;
    const std::vector<std::string> debug = through_users_maps(given, original, users_maps, "debug");
    const std::vector<std::string> macro = through_users_maps(given, original, users_maps, "macro");
    if (debug == macro) {
      add_options("file", debug);
    } else {
      add_options("debug", debug);
      add_options("macro", macro);
    }
  }
  return options;
}

std::string PathMap::restore_in_text(std::string text) const {
  return restore_prefixes(std::move(text), prefixes_, [](const std::string& path) { return path; });
}

std::string PathMap::restore_in_depfile(std::string rules) const {
  return restore_prefixes(std::move(rules), prefixes_, as_make_word);
}

std::string PathMap::restore_in_json(std::string json) const {
  return restore_prefixes(std::move(json), prefixes_, with_c_escapes);
}

std::string as_c_string(const std::string& text) { return '"' + with_c_escapes(text) + '"'; }

std::string with_prerequisite(std::string rules, const std::string& path) {
  const std::string word = as_make_word(path);
  const std::size_t end = end_of_first_rule(rules);
  if (end == std::string::npos || contains(rules, word)) return rules;
  rules.insert(end, " \\\n " + word);
  // An empty rule for the file keeps make going if it is deleted.
  return fmt::format("{}\n{}:\n", rules, word);
}

}  // namespace dft::annotate
