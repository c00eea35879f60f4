// dlopen, where DFTracer has bound GOTCHA for its MPI and HDF5 events.
//
// GOTCHA wraps dlopen in order to patch each new library. The loader then takes GOTCHA for the
// caller, and no longer searches the real caller's RUNPATH or expands $ORIGIN for it. The guard
// does that part, above GOTCHA's wrapper.
#pragma once

namespace dft::guard {

// `core` is the handle of DFTracer's library, which GOTCHA is found through.
void mend_dlopen(void* core);

}  // namespace dft::guard
