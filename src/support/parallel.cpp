#include "support/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace dft {

namespace {

// Linux often queues a new thread behind its parent, and takes 10 ms to notice an idle core. This
// moves it at once, and then leaves it free to run anywhere.
void move_off_this_core(std::thread& thread) {
  cpu_set_t allowed;
  const int current = sched_getcpu();
  if (current < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(current, &others);
  for (const cpu_set_t* cores : {&others, &allowed})
    pthread_setaffinity_np(thread.native_handle(), sizeof *cores, cores);
}

}  // namespace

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
  std::mutex placing;  // No work starts while a thread's affinity is narrowed, lest a child process
                       // inherit that.
  const auto start = [&](std::size_t worker) {
    placing.lock();
    placing.unlock();
    drain(worker);
  };
  try {
    const std::lock_guard lock(placing);
    for (std::size_t worker = 1; worker < workers; ++worker)
      move_off_this_core(others.emplace_back(start, worker));
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): at a login node's limit,
                                        // fewer threads do it
  }
  drain(0);
  for (std::thread& other : others) other.join();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace dft
