// DFTracer itself, inside a guarded process.
//
// It runs with its libc interceptors off, and records what only it can: MPI, HDF5 and GPU events,
// and pydftracer's. The guard answers its getenv calls, so that it hands over each record at once
// whatever the user's settings (relay.h).
#pragma once

namespace dft::guard {

bool is_tracer_loaded();

// Does what INIT asks for.
void start_tracer();

// Starts it before main if it has events of its own to add, loading it first into a program that is
// not linked with it.
void start_tracer_for_its_layers();

// Call it when the program uses MPI-IO or HDF5. If a core that records those was not loaded, this
// records why, so that the report can say what to change.
void note_unused_core();

// Whether a call to unlink is DFTracer's, removing a file that it takes for empty. The guard has
// done that already, and releases 1.0.15 to 2.0.3 pass a name that they have freed.
bool is_tracers_cleanup(const void* caller);

}  // namespace dft::guard
