// Work spread over the cores that this process may use.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace dft {

// The cores in the affinity mask, so that a batch job stays within its share; at most 16, to spare
// login nodes.
std::size_t worker_count();

// Calls work(index, worker) for each index below count, with worker below worker_count().
// The first exception stops further calls and is rethrown here.
void parallel_for(std::size_t count,
                  const std::function<void(std::size_t index, std::size_t worker)>& work);

class ThreadPool;

// While one of these lives, the parallel_for() calls of its thread share one pool of threads, and
// do not each start their own. A new thread can wait milliseconds for a core, which is as long as a
// short step takes, whereas a sleeping one is woken on an idle core.
class SharedThreads {
 public:
  SharedThreads();
  ~SharedThreads();
  SharedThreads(const SharedThreads&) = delete;
  SharedThreads& operator=(const SharedThreads&) = delete;

 private:
  std::unique_ptr<ThreadPool> pool_;
  ThreadPool* outer_;
};

}  // namespace dft
