// Why a program would not start.
#pragma once

#include "probe/base/evidence.h"
#include "probe/binary/loader.h"

namespace dft::probe {

// The root cause alone: a missing library also leaves symbols undefined, and those are not
// reported.
Diagnostics explain_unresolved(const LoadMap& map);

}  // namespace dft::probe
