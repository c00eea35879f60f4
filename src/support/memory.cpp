#include "support/memory.h"

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <utility>

namespace dft {

void prefer_huge_pages() {
  constexpr std::size_t huge_page = 2 << 20;
  thread_local bool has_asked = false;
  if (std::exchange(has_asked, true)) return;
  // The block shows where the heap grows. Advice on what lies beyond it changes no content, and may fail.
  void* const block = std::aligned_alloc(huge_page, huge_page);
  if (block != nullptr) madvise(block, 8 * huge_page, MADV_HUGEPAGE);
  std::free(block);
}

}  // namespace dft
