#include "probe/run/exports.h"

#include <fmt/format.h>

#include "probe/base/settings.h"

namespace dft::probe {
namespace {

// It holds three shell words for each change: the name, a hash of our value, and "=" with the
// earlier value or "-".
constexpr const char* record_variable = "DFT_PROBE_CHANGES";

std::string hash_of_value(const std::string& value) {
  return fmt::format("{:x}", std::hash<std::string>()(value));
}

}  // namespace

Environment with_record_of_changes(Environment after, const Environment& before) {
  Words record;
  for (const auto& [name, value] : after) {
    const auto earlier = before.find(name);
    if (earlier != before.end() && earlier->second == value) continue;
    append(record,
           {name, hash_of_value(value), earlier == before.end() ? "-" : "=" + earlier->second});
  }
  after[record_variable] = shell_join(record);
  return after;
}

Environment without_recorded_changes(Environment environment) {
  const Words record = split_command(value_of(environment, record_variable));
  environment.erase(record_variable);
  for (std::size_t at = 0; at + 2 < record.size(); at += 3) {
    const std::string& name = record[at];
    const std::string& earlier = record[at + 2];
    if (hash_of_value(value_of(environment, name)) != record[at + 1]) continue;
    if (starts_with(earlier, "=")) {
      environment[name] = earlier.substr(1);
    } else {
      environment.erase(name);
    }
  }
  return environment;
}

}  // namespace dft::probe
