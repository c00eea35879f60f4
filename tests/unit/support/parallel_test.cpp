#include "support/parallel.h"

#include <gtest/gtest.h>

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

}  // namespace dft
