// Gets settings to every rank of a job through the environment alone. The command is never read or
// changed, so this also serves a launcher inside a script. dftracer/launchers.h says which
// launchers need more than inheritance.
//
// A script may ask for settings once for each step, and one run may start another. So a run notes
// in the environment what it changed there. The next run undoes those changes first, and does not
// take them for the user's choice.
#pragma once

#include <string>

#include "support/shell.h"

namespace dft::probe {

struct Delivery {
  Environment settings;
  // Each goes in front of what its variable holds, with a colon between.
  Environment list_items;
};

// Whether a launcher or a shell would take the path as one word, and LD_PRELOAD as one library.
bool is_plain_path(const std::string& path);

// Returns the environment with the delivery in it, and with the launchers' hooks set to
// `forwarder`, the path of dft-forward. A hook that the user has set still runs, after ours.
Environment deliver(const Delivery& delivery, const std::string& forwarder,
                    Environment environment);

// Does the same without the hooks, for a job that stays on this node.
Environment deliver_here(const Delivery& delivery, Environment environment);

// Returns `changed`, with a record of how it differs from `before`.
Environment with_record_of_changes(Environment changed, const Environment& before);

// Undoes the recorded changes, except to variables that the user has set again since.
Environment without_recorded_changes(Environment environment);

}  // namespace dft::probe
