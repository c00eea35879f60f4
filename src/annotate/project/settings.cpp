#include "annotate/project/settings.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <toml++/toml.h>

#include <algorithm>

#include "annotate/project/source_file.h"
#include "support/files.h"
#include "support/text.h"

namespace dft::annotate {
namespace {

constexpr std::int64_t settings_version = 1;

bool glob_matches(const std::string& pattern, const std::string& text, int flags = 0) {
  return fnmatch(pattern.c_str(), text.c_str(), flags) == 0;
}

class SettingsReader {
 public:
  explicit SettingsReader(std::filesystem::path file) : file_(std::move(file)) {}

  void read(Settings& settings) const {
    toml::table table;
    try {
      constexpr std::uintmax_t largest = 1 << 20;
      table = toml::parse(read_file(file_, largest));
    } catch (const toml::parse_error& error) {
      refuse(error.source(), std::string(error.description()));
    }
    for (const auto& [key, value] : table) read_entry(key, value, settings);
  }

 private:
  [[noreturn]] void refuse(const toml::source_region& at, std::string message) const {
    throw InputError(Diagnostic{DiagnosticId::bad_settings,
                                std::move(message),
                                {},
                                {},
                                Place{file_, at.begin.line, at.begin.column}});
  }

  void read_entry(const toml::key& key, const toml::node& value, Settings& settings) const {
    if (key == "version") {
      if (value.value<std::int64_t>() != settings_version) {
        refuse(value.source(), "this release reads version 1 only");
      }
    } else if (key == "exclude-files") {
      settings.exclude_files = strings(key, value);
    } else if (key == "exclude-functions") {
      settings.exclude_functions = strings(key, value);
    } else if (key == "include-functions") {
      settings.include_functions = strings(key, value);
    } else if (key == "ignore-rules") {
      settings.ignore_rules = strings(key, value);
    } else if (key == "comp" && value.is_table()) {
      read_comps(*value.as_table(), settings);
    } else {
      refuse(key.source(), fmt::format("unknown key '{}'", key.str()));
    }
  }

  void read_comps(const toml::table& table, Settings& settings) const {
    for (const auto& [pattern, comp] : table) {
      const std::string text = comp.value_or("");
      if (!is_valid_comp(text)) {
        refuse(comp.source(), R"(comp must be "io", "comm", "mem" or "cpu")");
      }
      settings.comps.emplace_back(pattern.str(), text);
    }
  }

  std::vector<std::string> strings(const toml::key& key, const toml::node& value) const {
    const toml::array* array = value.as_array();
    const bool is_list_of_strings =
        array != nullptr && (array->empty() || array->is_homogeneous(toml::node_type::string));
    if (!is_list_of_strings) {
      refuse(value.source(), fmt::format("'{}' must be a list of strings", key.str()));
    }
    std::vector<std::string> items;
    for (const toml::node& item : *array) items.emplace_back(item.value_or(""));
    return items;
  }

  std::filesystem::path file_;
};

}  // namespace

bool names_file(std::string_view pattern) {
  const std::size_t colon = pattern.find(':');
  return colon != std::string_view::npos && pattern.substr(colon, 2) != "::";
}

bool path_matches(std::string pattern, const std::filesystem::path& file,
                  const std::filesystem::path& root) {
  if (ends_with(pattern, "/")) pattern.pop_back();
  constexpr std::string_view any_folder = "**/";
  if (starts_with(pattern, any_folder)) pattern.erase(0, any_folder.size());
  const std::string relative = file.lexically_relative(root);
  if (starts_with_any(pattern, {"/", "./"})) {
    return glob_matches(pattern.substr(pattern.find('/') + 1), relative, FNM_LEADING_DIR);
  }
  return glob_matches(pattern, relative, FNM_LEADING_DIR) ||
         glob_matches("*/" + pattern, relative, FNM_LEADING_DIR);
}

bool is_valid_comp(std::string_view value) {
  return is_one_of(value, {"io", "comm", "mem", "cpu"});
}

bool Settings::excludes(const std::filesystem::path& file) const {
  return std::any_of(exclude_files.begin(), exclude_files.end(),
                     [&](const std::string& pattern) { return path_matches(pattern, file, root); });
}

bool Settings::matches(const FunctionPatterns& patterns, const Function& function) const {
  return !patterns.empty() &&
         matches(patterns, {function.file->location(), function.name, function.qualified_name()});
}

bool Settings::matches(const FunctionPatterns& patterns, const FunctionName& function) const {
  return std::any_of(patterns.begin(), patterns.end(), [&](std::string pattern) {
    if (names_file(pattern)) {
      const std::size_t colon = pattern.find(':');
      if (!path_matches(pattern.substr(0, colon), function.location, root)) return false;
      pattern.erase(0, colon + 1);
    }
    const std::string name =
        contains(pattern, "::") ? function.qualified_name : std::string(function.name);
    return glob_matches(pattern, name, function.ignores_case ? FNM_CASEFOLD : 0);
  });
}

std::optional<std::string_view> Settings::comp_of(const Function& function) const {
  std::optional<std::string_view> comp;
  std::size_t longest = 0;
  for (const auto& [pattern, value] : comps) {
    if (pattern.size() <= longest || !matches({pattern}, function)) continue;
    longest = pattern.size();
    comp = value;
  }
  return comp;
}

Settings read_settings(const std::filesystem::path& root) {
  Settings settings;
  settings.root = root;
  const std::filesystem::path file = root / settings_file_name;
  if (std::filesystem::exists(file)) SettingsReader(file).read(settings);
  return settings;
}

}  // namespace dft::annotate
