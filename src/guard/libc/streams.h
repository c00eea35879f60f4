// stdio, followed at the four points where glibc's streams meet the kernel.
//
// A stream's calls to read, write, lseek and close are made inside glibc, where no preload library
// sees them. Counting fwrite, fprintf and the rest instead cannot be exact: putc_unlocked is a
// macro, fscanf does not say how much it read, and exit flushes behind everyone's back. So the
// guard replaces those four entries in the streams' table of operations. That also costs nothing
// for a call that stays in the buffer.
#pragma once

namespace dft::guard {

// False if this C library's streams are not glibc's.
bool hook_streams();

}  // namespace dft::guard
