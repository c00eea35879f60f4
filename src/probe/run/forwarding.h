// Gets settings to every rank of a job through the environment alone. The command is never read or
// changed, so this also serves a launcher inside a script. dftracer/launchers.h says which
// launchers need more than inheritance.
#pragma once

#include <filesystem>
#include <string>

#include "support/process.h"

namespace dft::probe {

struct Delivery {
  Environment settings;
  Environment list_items;  // Each goes in front of what its variable holds, with a colon between.
};

// Whether a launcher or a shell would take the path as one word, and LD_PRELOAD as one library.
bool is_plain_path(const std::string& path);

// The environment with the delivery in it, and with the launchers' hooks set to `forwarder`, the
// path of dft-forward. A hook that the user has set still runs, after ours.
Environment deliver(const Delivery& delivery, const std::string& forwarder,
                    Environment environment);

// For a job that stays on this node.
Environment deliver_here(const Delivery& delivery, Environment environment);

}  // namespace dft::probe
