#include "support/parallel.h"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <vector>

namespace dft {

TEST(Parallel, VisitsEachIndexOnce) {
  std::vector<int> visits(1000);
  parallel_for(visits.size(), [&](std::size_t index, std::size_t) { ++visits[index]; });
  EXPECT_EQ(visits, std::vector<int>(1000, 1));
}

TEST(Parallel, RethrowsAWorkersException) {
  const auto work = [](std::size_t index, std::size_t) {
    if (index == 500) throw std::range_error("500");
  };
  EXPECT_THROW(parallel_for(1000, work), std::range_error);
}

TEST(SharedThreads, ServeRepeatedNestedAndFailingCalls) {
  const SharedThreads threads;
  for (std::size_t count = 0; count < 200; ++count) {
    std::atomic<std::size_t> calls{0};
    parallel_for(count % 5, [&](std::size_t, std::size_t worker) {
      EXPECT_LT(worker, count % 5);
      parallel_for(3, [&](std::size_t, std::size_t) { ++calls; });
    });
    EXPECT_EQ(calls, count % 5 * 3);
    EXPECT_THROW(parallel_for(4, [](std::size_t, std::size_t) { throw std::runtime_error("x"); }),
                 std::runtime_error);
  }
}

}  // namespace dft
