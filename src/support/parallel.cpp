#include "support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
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
  const std::size_t workers = std::min(count, worker_count());
  std::vector<std::exception_ptr> failures(workers);
  const auto drain = [&](std::size_t worker) {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index, worker);
    } catch (...) {
      next = count;
      failures[worker] = std::current_exception();
    }
  };
  std::vector<std::thread> others;
  others.reserve(workers);
  for (std::size_t worker = 1; worker < workers; ++worker) {
    try {
      others.emplace_back(drain, worker);
    } catch (const std::system_error&) {
      // At a login node's limit on threads, those that have started do all the work.
      break;
    }
  }
  drain(0);
  for (std::thread& other : others) other.join();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace dft
