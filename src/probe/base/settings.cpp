#include "probe/base/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "dftracer/names.h"
#include "dftracer/settings.h"

namespace dft::probe {
namespace {

namespace variable = dftracer::variable;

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

// DFTracer reads this key of its YAML file without checking that it is there.
bool lacks_enable_key(const std::string& path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const bool is_top_level = !starts_with_any(line, {" ", "\t"});
    const std::string without_comment = line.substr(0, line.find('#'));
    if (is_top_level && contains(without_comment, "enable")) return false;
  }
  return path_exists(path);
}

bool names_no_file(const std::string& path) { return !path_exists(path); }
bool is_unknown_mode(const std::string& value) { return value != "FUNCTION" && value != "PRELOAD"; }

// The guard gives DFTracer safe values for most settings, whatever the user has set.
enum class Harms { always, without_guard };

struct SettingRule {
  const char* variable;
  bool (*is_harmful)(const std::string& value);
  Harms when;
  const char* effect;
  // The value to advise. Null if the variable is best unset.
  const char* safe_value = nullptr;
};

constexpr SettingRule setting_rules[] = {
    {variable::enable, is_off, Harms::always, "switches tracing off", "1"},
    {variable::data_dir, matches_no_file, Harms::always,
     "names no existing folder, so no I/O call is traced", "all"},
    {variable::disable_io, is_on, Harms::always, "leaves every I/O call out of the trace"},
    {variable::disable_posix, is_on, Harms::always, "leaves POSIX calls out of the trace"},
    {variable::disable_stdio, is_on, Harms::always, "leaves stdio calls out of the trace"},
    {variable::init, is_unknown_mode, Harms::without_guard,
     "leaves every I/O call out of the trace"},
    {variable::log_file, lacks_folder, Harms::without_guard,
     "is in no existing folder, so no trace is written"},
    {variable::metadata, is_off, Harms::without_guard, "drops every tag, byte count and file name",
     "1"},
    {variable::aggregation, is_on, Harms::without_guard,
     "folds events together and drops their tags", "0"},
    {variable::configuration, names_no_file, Harms::without_guard,
     "names no file, so DFTracer aborts the program"},
    {variable::configuration, lacks_enable_key, Harms::without_guard,
     "has no top-level key `enable`, so DFTracer aborts the program"},
};

Diagnostic harmful_setting(const char* name, const std::string& value, const char* effect,
                           const char* safe_value = nullptr) {
  const auto help = safe_value == nullptr ? fmt::format("unset {}", name)
                                          : fmt::format("export {}={}", name, safe_value);
  return {DiagnosticId::harmful_setting,
          fmt::format("{}={} {}", name, shell_quote(value), effect),
          {},
          help};
}

}  // namespace

std::string value_of(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

Environment complete_trace_settings(const std::string& stem) {
  return {{variable::enable, "1"},     {variable::init, "FUNCTION"}, {variable::log_file, stem},
          {variable::data_dir, "all"}, {variable::metadata, "1"},    {variable::aggregation, "0"}};
}

Environment without_settings(const Environment& environment) {
  Environment others;
  for (const auto& [name, value] : environment) {
    if (!starts_with(name, variable::prefix)) others.emplace(name, value);
  }
  return others;
}

bool preloads_dftracer(const Environment& environment) {
  return contains(value_of(environment, "LD_PRELOAD"), dftracer::library_prefix);
}

Diagnostics judge_settings(const Environment& environment, Tracer tracer) {
  Diagnostics diagnostics;
  for (const auto& rule : setting_rules) {
    if (tracer == Tracer::guard && rule.when == Harms::without_guard) continue;
    const auto found = environment.find(rule.variable);
    if (found == environment.end() || !rule.is_harmful(found->second)) continue;
    diagnostics.push_back(
        harmful_setting(rule.variable, found->second, rule.effect, rule.safe_value));
  }
  if (tracer == Tracer::dftracer && value_of(environment, variable::init) == "PRELOAD" &&
      !preloads_dftracer(environment)) {
    diagnostics.push_back(harmful_setting(
        variable::init, "PRELOAD", "traces no I/O call while DFTracer is not in LD_PRELOAD"));
  }
  return diagnostics;
}

}  // namespace dft::probe
