// Work spread over the cores that this process may use.
#pragma once

#include <cstddef>
#include <functional>

namespace dft {

// The cores in the affinity mask, so that a batch job stays within its share; at most 16, to spare
// login nodes.
std::size_t worker_count();

// Calls work(index, worker) for each index below count, with worker below worker_count().
// The first exception stops further calls and is rethrown here.
void parallel_for(std::size_t count,
                  const std::function<void(std::size_t index, std::size_t worker)>& work);

}  // namespace dft
