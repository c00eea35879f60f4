// The environment variables that decide whether DFTracer writes a complete trace.
#pragma once

#include "probe/base/evidence.h"

namespace dft::probe {

// What gives a complete trace on every release. Files are named `stem`-....pfw.
Environment complete_trace_settings(const std::string& stem);

// The environment without any DFTRACER_ variable.
Environment without_settings(Environment environment);

// Who records the C library's calls. The guard is immune to most of DFTracer's settings.
enum class Tracer { guard, dftracer };

// A warning for each of the user's settings that would empty or thin a trace.
Diagnostics judge_settings(const Environment& environment, Tracer tracer = Tracer::dftracer);

bool preloads_dftracer(const Environment& environment);

// Empty if the variable is unset.
std::string value_of(const Environment& environment, std::string_view name);

}  // namespace dft::probe
