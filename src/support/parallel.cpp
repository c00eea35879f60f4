#include "support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace dft {

// Threads that help the calling thread with one job at a time. They start when first needed.
class ThreadPool {
 public:
  // It must not throw.
  using Job = std::function<void(std::size_t worker)>;

  ~ThreadPool() {
    {
      const std::lock_guard lock(mutex_);
      is_stopping_ = true;
    }
    job_offered_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  // Runs the job as worker 0, and as each other worker below `workers` that wakes before that ends.
  void run(std::size_t workers, const Job& job) {
    start_threads(workers);
    std::unique_lock lock(mutex_);
    job_ = &job;
    workers_ = workers;
    ++job_number_;
    lock.unlock();
    job_offered_.notify_all();
    job(0);
    lock.lock();
    job_ = nullptr;
    job_done_.wait(lock, [this] { return busy_threads_ == 0; });
  }

 private:
  void start_threads(std::size_t workers) {
    for (std::size_t worker = threads_.size() + 1; worker < workers; ++worker) {
      try {
        threads_.emplace_back([this, worker] { serve(worker); });
      } catch (const std::system_error&) {
        // At a login node's limit on threads, those that have started do all the work.
        return;
      }
    }
  }

  void serve(std::size_t worker) {
    std::size_t last_job = 0;
    std::unique_lock lock(mutex_);
    while (true) {
      job_offered_.wait(lock, [&] { return is_stopping_ || job_number_ != last_job; });
      if (is_stopping_) return;
      last_job = job_number_;
      if (job_ == nullptr || worker >= workers_) continue;
      const Job& job = *job_;
      ++busy_threads_;
      lock.unlock();
      job(worker);
      lock.lock();
      --busy_threads_;
      job_done_.notify_one();
    }
  }

  std::vector<std::thread> threads_;
  std::mutex mutex_;  // guards all that follows
  std::condition_variable job_offered_;
  std::condition_variable job_done_;
  const Job* job_ = nullptr;
  std::size_t job_number_ = 0;
  std::size_t workers_ = 0;
  std::size_t busy_threads_ = 0;
  bool is_stopping_ = false;
};

namespace {

// The pool of this thread's SharedThreads, unless it has none or that is at work.
thread_local ThreadPool* idle_pool = nullptr;

}  // namespace

SharedThreads::SharedThreads()
    : pool_(std::make_unique<ThreadPool>()), outer_(std::exchange(idle_pool, pool_.get())) {}

SharedThreads::~SharedThreads() { idle_pool = outer_; }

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
  // A call from within `work` must not find the pool that is running it.
  ThreadPool* const shared = std::exchange(idle_pool, nullptr);
  if (shared != nullptr) {
    shared->run(workers, drain);
  } else {
    ThreadPool().run(workers, drain);
  }
  idle_pool = shared;
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace dft
