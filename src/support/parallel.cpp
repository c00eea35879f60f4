#include "support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace dft {

std::size_t worker_count() {
  constexpr int most = 16;
  cpu_set_t cores;
  // The call fails only when the machine has more cores than the mask can hold.
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return most;
  return static_cast<std::size_t>(std::clamp(CPU_COUNT(&cores), 1, most));
}

void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next{0};
  const auto drain = [&](std::size_t worker) {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index, worker);
    } catch (...) {
      next = count;
      throw;
    }
  };
  const std::size_t workers = std::min(count, worker_count());
  std::vector<std::future<void>> others;
  for (std::size_t worker = 1; worker < workers; ++worker) {
    others.push_back(std::async(std::launch::async, drain, worker));
  }
  drain(0);
  for (auto& other : others) other.get();
}

}  // namespace dft
