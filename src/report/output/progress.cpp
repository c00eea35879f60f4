#include "report/output/progress.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/terminal.h"
#include "support/units.h"

namespace dft::report {

ProgressBar::ProgressBar(std::FILE* stream, std::string_view verb, std::uint64_t total_bytes)
    : stream_(stream),
      verb_(verb),
      total_(total_bytes),
      wanted_(total_bytes != 0 && is_terminal(stream)) {}

ProgressBar::~ProgressBar() {
  constexpr const char* erase_line = "\r\033[K";
  if (drawn_) std::fputs(erase_line, stream_);
}

void ProgressBar::advance(std::uint64_t bytes) {
  constexpr std::size_t width = 30;
  constexpr std::chrono::milliseconds between_drawings{100};
  if (!wanted_) return;
  const std::lock_guard lock(mutex_);
  done_ = std::min(done_ + bytes, total_);
  if (Clock::now() < next_drawing_) return;
  next_drawing_ = Clock::now() + between_drawings;
  drawn_ = true;
  const std::string bar(done_ * width / total_, '#');
  const std::string line = fmt::format("\r{} [{:<{}}] {:3}% of {}", verb_, bar, width,
                                       done_ * 100 / total_, bytes_text(total_));
  std::fputs(line.c_str(), stream_);
}

}  // namespace dft::report
