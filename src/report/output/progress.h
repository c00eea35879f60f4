// A progress bar that appears only on a terminal, and only once the work has proved long.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string_view>

namespace dft::report {

class ProgressBar {
 public:
  ProgressBar(std::FILE* stream, std::string_view verb, std::uint64_t total_bytes);
  // Erases the bar.
  ~ProgressBar();

  // May be called from several threads.
  void advance(std::uint64_t bytes);

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds before_first_drawing{250};

  std::FILE* stream_;
  std::string_view verb_;
  std::uint64_t total_;
  bool wanted_;
  std::mutex mutex_;
  std::uint64_t done_ = 0;
  Clock::time_point next_drawing_ = Clock::now() + before_first_drawing;
  bool drawn_ = false;
};

}  // namespace dft::report
