// Knows which values of DFTracer's environment variables give a complete trace, and warns of those
// that do not.
#pragma once

#include <string>
#include <string_view>

#include "probe/base/results.h"

namespace dft::probe {

// The settings that give a complete trace on every release. Each trace's path starts with `stem`.
Environment complete_trace_settings(const std::string& stem);

// The environment without any DFTRACER_ variable.
Environment without_settings(const Environment& environment);

// Who records the C library's calls. The guard is immune to most of DFTracer's settings.
enum class Tracer { guard, dftracer };

// A warning for each of the user's settings that would empty or thin a trace.
Diagnostics judge_settings(const Environment& environment, Tracer tracer = Tracer::dftracer);

bool preloads_dftracer(const Environment& environment);

// Empty if the variable is unset.
std::string value_of(const Environment& environment, std::string_view name);

}  // namespace dft::probe
