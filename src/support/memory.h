// Advice to the kernel on the heap.
#pragma once

namespace dft {

// Asks for huge pages for the megabytes of heap that follow a block just allocated. Many systems
// give them only on request, and small pages cost a run that builds a large model a tenth of its
// time.
void prefer_huge_pages_after(const void* block);

}  // namespace dft
