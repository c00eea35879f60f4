#include "probe/run/forwarding.h"

#include <fmt/format.h>

#include <algorithm>

#include "dftracer/launchers.h"
#include "probe/base/settings.h"
#include "probe/run/forward/payload.h"

namespace dft::probe {
namespace {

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
    const std::string users = value_of(environment, variable);
    if (kind == dftracer::HookKind::launch_agent && is_plain_path(forwarder)) {
      environment[variable] =
          fmt::format("{} {} {}", forwarder, settings, users.empty() ? daemon : users);
    } else if (kind == dftracer::HookKind::task_prolog) {
      if (!users.empty() && file_name(users) != file_name(forwarder))
        environment[payload::users_prolog] = users;
      environment[variable] = forwarder;
      environment[payload::variable] = settings;
    } else if (kind == dftracer::HookKind::preload_list && !preload.empty()) {
      prepend_item(environment, variable, preload);
    }
  }
  return deliver_here(delivery, std::move(environment));
}

}  // namespace dft::probe
