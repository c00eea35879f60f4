// Calls that are bound straight to the C library, past every preload library.
//
// Python's ctypes.CDLL("libc.so.6") and other foreign function interfaces look a function up in the
// C library itself, and a plug-in that is loaded with RTLD_DEEPBIND prefers its own dependencies.
// Both find the function through the C library's symbol table, so the guard points that table's
// entries, in memory, at its wrappers.
#pragma once

namespace dft::guard {

// A function that another preload library wraps after the guard is left alone: that library may
// still look the C library's up, and would be led back to itself.
void redirect_direct_calls();

}  // namespace dft::guard
