// Advice to the kernel on the heap.
#pragma once

namespace dft {

// Asks for huge pages for the next megabytes of the calling thread's heap, once a thread. Many systems give them only
// on request, and small pages cost a run that builds a large model a tenth of its time.
void prefer_huge_pages();

}  // namespace dft
