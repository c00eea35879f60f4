#include "support/memory.h"

#include <sys/mman.h>

#include <cstdint>
#include <set>

namespace dft {

void prefer_huge_pages_after(const void* block) {
  constexpr std::uintptr_t huge_page = 2 << 20;
  thread_local std::set<std::uintptr_t> advised;
  const std::uintptr_t next = (reinterpret_cast<std::uintptr_t>(block) / huge_page + 1) * huge_page;
  // Advice changes no content, and may fail beyond the end of the heap.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (advised.insert(next).second)
    madvise(reinterpret_cast<void*>(next), 16 * huge_page, MADV_HUGEPAGE);
}

}  // namespace dft
