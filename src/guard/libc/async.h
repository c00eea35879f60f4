// POSIX AIO, which both MPI libraries use for collective and non-blocking I/O.
//
// glibc does the work on threads of its own, with calls that no preload library sees. So a request
// is noted when it is submitted, and recorded when the program learns how it ended. Its time is the
// time that the program waited for it.
#pragma once

#include "guard/trace/gate.h"

namespace dft::guard {

// Records the requests whose end the program never asked about, as if they had succeeded.
void record_abandoned_requests(Thread& thread);

void forget_requests();

}  // namespace dft::guard
