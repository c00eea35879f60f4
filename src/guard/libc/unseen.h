// I/O that does not pass through the C library: mapped files, io_uring and libaio. The guard cannot
// count its bytes, so it names the files, and the verdict says what may be missing. It also notes
// which I/O libraries the program uses.
#pragma once

#include <linux/aio_abi.h>

namespace dft::guard {

void note_mapping(int fd, int protection, int flags);
void note_kernel_requests(iocb* const* blocks, long count);
void note_new_ring();

}  // namespace dft::guard
