#include "probe/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace dft::probe {
namespace {

bool path_exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// DFTracer compares a file's name, as the program spells it, with each entry as a prefix.
bool matches_no_file(const std::string& folders) {
  const auto entries = split(folders, ':');
  return folders != "all" && std::none_of(entries.begin(), entries.end(), path_exists);
}

bool lacks_folder(const std::string& stem) {
  return stem.empty() || (contains(stem, "/") && !path_exists(stem.substr(0, stem.rfind('/') + 1)));
}

// DFTracer takes "1" for on, and everything else, even "true", for off.
bool is_on(const std::string& value) { return value == "1"; }
bool is_off(const std::string& value) { return value != "1"; }

struct SettingRule {
  const char* variable;
  bool (*harms)(const std::string& value);
  const char* effect;
  const char* help;
};

constexpr std::array<SettingRule, 9> setting_rules{{
    {"DFTRACER_ENABLE", is_off, "switches tracing off", "export DFTRACER_ENABLE=1"},
    {"DFTRACER_INIT", [](const std::string& value) { return value != "FUNCTION" && value != "PRELOAD"; },
     "leaves every I/O call out of the trace", "unset DFTRACER_INIT"},
    {"DFTRACER_LOG_FILE", lacks_folder, "is in no existing folder, so no trace is written", "unset DFTRACER_LOG_FILE"},
    {"DFTRACER_DATA_DIR", matches_no_file, "names no existing folder, so no I/O call is traced",
     "export DFTRACER_DATA_DIR=all"},
    {"DFTRACER_INC_METADATA", is_off, "drops every tag, byte count and file name", "export DFTRACER_INC_METADATA=1"},
    {"DFTRACER_ENABLE_AGGREGATION", is_on, "folds events together and drops their tags",
     "export DFTRACER_ENABLE_AGGREGATION=0"},
    {"DFTRACER_DISABLE_IO", is_on, "leaves every I/O call out of the trace", "unset DFTRACER_DISABLE_IO"},
    {"DFTRACER_DISABLE_POSIX", is_on, "leaves POSIX calls out of the trace", "unset DFTRACER_DISABLE_POSIX"},
    {"DFTRACER_CONFIGURATION", [](const std::string& value) { return !path_exists(value); },
     "names no file, so DFTracer aborts the program", "unset DFTRACER_CONFIGURATION"},
}};

Diagnostic harmful_setting(const std::string& variable, const std::string& value, const char* effect,
                           const char* help) {
  return {
      Severity::warning, "harmful-setting", fmt::format("{}={} {}", variable, shell_quote(value), effect), {}, help};
}

}  // namespace

std::string value_of(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

Environment complete_trace_settings(const std::string& stem) {
  return {{"DFTRACER_ENABLE", "1"},     {"DFTRACER_INIT", "FUNCTION"},  {"DFTRACER_LOG_FILE", stem},
          {"DFTRACER_DATA_DIR", "all"}, {"DFTRACER_INC_METADATA", "1"}, {"DFTRACER_ENABLE_AGGREGATION", "0"}};
}

Environment without_settings(Environment environment) {
  for (auto entry = environment.begin(); entry != environment.end();) {
    entry = starts_with(entry->first, "DFTRACER_") ? environment.erase(entry) : std::next(entry);
  }
  return environment;
}

Environment without_our_exports(Environment environment) {
  for (const auto& setting : split_command(value_of(environment, exports_record))) {
    const auto name = setting.substr(0, setting.find('='));
    if (value_of(environment, name) == between(setting, "=")) environment.erase(name);
  }
  environment.erase(std::string(exports_record));
  return environment;
}

Environment changes_to(const Environment& after, const Environment& before, const Environment& always) {
  Environment changes;
  Words ours;
  for (const auto& [name, value] : after) {
    if (always.count(name) != 0 || value_of(before, name) != value) changes[name] = value;
    // The others are the same for every step.
    const bool varies = name == "DFTRACER_INIT" || name == "DFTRACER_LOG_FILE" ||
                        name == "DFTRACER_TRACE_COMPRESSION" || !starts_with(name, "DFTRACER_");
    if (varies && before.count(name) == 0) ours.emplace_back(name).append("=").append(value);
  }
  changes[std::string(exports_record)] = shell_join(ours);
  return changes;
}

bool preloads_dftracer(const Environment& environment) {
  return contains(value_of(environment, "LD_PRELOAD"), "libdftracer");
}

Diagnostics judge_settings(const Environment& environment) {
  Diagnostics diagnostics;
  for (const auto& rule : setting_rules) {
    const auto found = environment.find(rule.variable);
    if (found == environment.end() || !rule.harms(found->second)) continue;
    diagnostics.push_back(harmful_setting(found->first, found->second, rule.effect, rule.help));
  }
  if (value_of(environment, "DFTRACER_INIT") == "PRELOAD" && !preloads_dftracer(environment)) {
    diagnostics.push_back(harmful_setting(
        "DFTRACER_INIT", "PRELOAD", "traces no I/O call while DFTracer is not in LD_PRELOAD", "unset DFTRACER_INIT"));
  }
  return diagnostics;
}

}  // namespace dft::probe
