// The environment variables that decide whether DFTracer writes a complete trace.
#pragma once

#include "probe/evidence.h"

namespace dft::probe {

// What gives a complete trace on every release. Files are named `stem`-....pfw.
Environment complete_trace_settings(const std::string& stem);

// The environment without any DFTRACER_ variable.
Environment without_settings(Environment environment);

// A warning for each of the user's settings that would empty or thin a trace.
Diagnostics judge_settings(const Environment& environment);

bool preloads_dftracer(const Environment& environment);

// A batch script may ask for settings once for each step. This variable lists those that we exported and the user did
// not choose, so that the next step does not take them for the user's.
constexpr std::string_view exports_record = "DFT_PROBE_EXPORTED";
Environment without_our_exports(Environment environment);

// What a shell must export to get from `before` to `after`, with the record above; `always` is listed even if
// unchanged.
Environment changes_to(const Environment& after, const Environment& before, const Environment& always);

// Empty if the variable is unset.
std::string value_of(const Environment& environment, std::string_view name);

}  // namespace dft::probe
