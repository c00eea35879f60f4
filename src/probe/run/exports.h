// A script may ask for settings once for each step, and one run may start another. So a run notes
// in the environment what it changed there, and the next run undoes that first, in order not to
// take it for the user's choice.
#pragma once

#include "support/process.h"

namespace dft::probe {

// `after`, with a record of how it differs from `before`.
Environment with_record_of_changes(Environment after, const Environment& before);

// Undoes the recorded changes, but for variables that the user has set again since.
Environment without_recorded_changes(Environment environment);

}  // namespace dft::probe
