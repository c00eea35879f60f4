#include "probe/run/delivery.h"

#include <fmt/format.h>

#include <algorithm>

#include "dftracer/launchers.h"
#include "probe/base/settings.h"
#include "probe/run/forward/payload.h"

namespace dft::probe {
namespace {

// The record has three shell words for each change: the variable's name, a hash of our value, and
// either "=" with the earlier value or "-" if there was none.
constexpr const char* record_variable = "DFT_PROBE_CHANGES";
constexpr std::size_t words_per_change = 3;

std::string hash_of_value(const std::string& value) {
  return fmt::format("{:x}", std::hash<std::string>()(value));
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char byte : text) {
    const bool plain = contains(payload::plain_bytes, {&byte, 1});
    encoded +=
        plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return encoded;
}

std::string payload_of(const Delivery& delivery) {
  Words entries;
  for (const auto& [name, value] : delivery.settings) {
    entries.push_back(percent_encoded(fmt::format("{}={}", name, value)));
  }
  for (const auto& [name, item] : delivery.list_items) {
    entries.push_back(percent_encoded(fmt::format("{}{}={}", payload::list_mark, name, item)));
  }
  return join(entries, payload::separator);
}

void prepend_item(Environment& environment, const std::string& name, const std::string& item) {
  std::string& list = environment[name];
  if (contains(list, item)) return;
  list = list.empty() ? item : item + ":" + list;
}

}  // namespace

bool is_plain_path(const std::string& path) {
  return std::all_of(path.begin(), path.end(), [](char byte) {
    const bool is_ascii = static_cast<unsigned char>(byte) < 0x80;
    return !is_ascii || byte == '@' || (byte != ':' && contains(payload::plain_bytes, {&byte, 1}));
  });
}

Environment deliver_here(const Delivery& delivery, Environment environment) {
  for (const auto& [name, value] : delivery.settings) environment[name] = value;
  for (const auto& [name, item] : delivery.list_items) prepend_item(environment, name, item);
  return environment;
}

Environment deliver(const Delivery& delivery, const std::string& forwarder,
                    Environment environment) {
  const std::string settings = payload_of(delivery);
  const std::string preload = value_of(delivery.list_items, "LD_PRELOAD");
  for (const auto& launcher : dftracer::launchers) {
    const auto& [kind, variable, daemon] = launcher.hook;
    if (kind == dftracer::HookKind::none) continue;
    const std::string users_hook = value_of(environment, variable);
    if (kind == dftracer::HookKind::launch_agent && is_plain_path(forwarder)) {
      const std::string agent = users_hook.empty() ? daemon : users_hook;
      environment[variable] = fmt::format("{} {} {}", forwarder, settings, agent);
    } else if (kind == dftracer::HookKind::task_prolog) {
      const bool is_ours = file_name(users_hook) == file_name(forwarder);
      if (!users_hook.empty() && !is_ours) environment[payload::users_prolog] = users_hook;
      environment[variable] = forwarder;
      environment[payload::variable] = settings;
    } else if (kind == dftracer::HookKind::preload_list && !preload.empty()) {
      prepend_item(environment, variable, preload);
    }
  }
  return deliver_here(delivery, std::move(environment));
}

Environment with_record_of_changes(Environment changed, const Environment& before) {
  Words record;
  for (const auto& [name, value] : changed) {
    const auto earlier = before.find(name);
    if (earlier != before.end() && earlier->second == value) continue;
    append(record,
           {name, hash_of_value(value), earlier == before.end() ? "-" : "=" + earlier->second});
  }
  changed[record_variable] = shell_join(record);
  return changed;
}

Environment without_recorded_changes(Environment environment) {
  const Words record = split_command(value_of(environment, record_variable));
  environment.erase(record_variable);
  for (std::size_t at = 0; at + words_per_change <= record.size(); at += words_per_change) {
    const std::string& name = record[at];
    const std::string& our_hash = record[at + 1];
    const std::string& earlier = record[at + 2];
    if (hash_of_value(value_of(environment, name)) != our_hash) continue;
    if (starts_with(earlier, "=")) {
      environment[name] = earlier.substr(1);
    } else {
      environment.erase(name);
    }
  }
  return environment;
}

}  // namespace dft::probe
