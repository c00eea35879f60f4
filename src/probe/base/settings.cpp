#include "probe/base/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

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
    if (contains(line.substr(0, line.find('#')), "enable") && !starts_with_any(line, {" ", "\t"}))
      return false;
  }
  return path_exists(path);
}

struct SettingRule {
  const char* variable;
  bool (*harms)(const std::string& value);
  const char* effect;
  const char* help;
  bool under_guard_too;
};

constexpr std::array<SettingRule, 11> setting_rules{{
    {variable::enable, is_off, "switches tracing off", "export DFTRACER_ENABLE=1", true},
    {variable::data_dir, matches_no_file, "names no existing folder, so no I/O call is traced",
     "export DFTRACER_DATA_DIR=all", true},
    {variable::disable_io, is_on, "leaves every I/O call out of the trace",
     "unset DFTRACER_DISABLE_IO", true},
    {variable::disable_posix, is_on, "leaves POSIX calls out of the trace",
     "unset DFTRACER_DISABLE_POSIX", true},
    {variable::disable_stdio, is_on, "leaves stdio calls out of the trace",
     "unset DFTRACER_DISABLE_STDIO", true},
    {variable::init,
     [](const std::string& value) { return value != "FUNCTION" && value != "PRELOAD"; },
     "leaves every I/O call out of the trace", "unset DFTRACER_INIT", false},
    {variable::log_file, lacks_folder, "is in no existing folder, so no trace is written",
     "unset DFTRACER_LOG_FILE", false},
    {variable::metadata, is_off, "drops every tag, byte count and file name",
     "export DFTRACER_INC_METADATA=1", false},
    {variable::aggregation, is_on, "folds events together and drops their tags",
     "export DFTRACER_ENABLE_AGGREGATION=0", false},
    {variable::configuration, [](const std::string& value) { return !path_exists(value); },
     "names no file, so DFTracer aborts the program", "unset DFTRACER_CONFIGURATION", false},
    {variable::configuration, lacks_enable_key,
     "has no top-level key `enable`, so DFTracer aborts the program",
     "unset DFTRACER_CONFIGURATION", false},
}};

Diagnostic harmful_setting(const std::string& name, const std::string& value, const char* effect,
                           const char* help) {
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

Environment without_settings(Environment environment) {
  for (auto entry = environment.begin(); entry != environment.end();) {
    entry = starts_with(entry->first, "DFTRACER_") ? environment.erase(entry) : std::next(entry);
  }
  return environment;
}

bool preloads_dftracer(const Environment& environment) {
  return contains(value_of(environment, "LD_PRELOAD"), "libdftracer");
}

Diagnostics judge_settings(const Environment& environment, Tracer tracer) {
  Diagnostics diagnostics;
  for (const auto& rule : setting_rules) {
    if (tracer == Tracer::guard && !rule.under_guard_too) continue;
    const auto found = environment.find(rule.variable);
    if (found == environment.end() || !rule.harms(found->second)) continue;
    diagnostics.push_back(harmful_setting(found->first, found->second, rule.effect, rule.help));
  }
  if (tracer == Tracer::dftracer && value_of(environment, variable::init) == "PRELOAD" &&
      !preloads_dftracer(environment)) {
    diagnostics.push_back(harmful_setting(variable::init, "PRELOAD",
                                          "traces no I/O call while DFTracer is not in LD_PRELOAD",
                                          "unset DFTRACER_INIT"));
  }
  return diagnostics;
}

}  // namespace dft::probe
