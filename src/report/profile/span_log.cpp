#include "report/profile/span_log.h"

#include <algorithm>
#include <vector>

namespace dft::report {
namespace {

// The low bits of a span's last number; the rest is its label.
enum SpanFlag : std::uint64_t { in_microseconds = 1, has_read = 2, has_written = 4 };
constexpr int span_flag_bits = 3;

}  // namespace

// Seven bits a byte, the high bit meaning that more bytes stand before this one.
void SpanLog::put(std::uint64_t number) {
  int shift = 0;
  while (shift < 63 && number >> (shift + 7) != 0) shift += 7;
  bytes_.push_back(static_cast<std::uint8_t>(number >> shift));
  while (shift != 0) bytes_.push_back(static_cast<std::uint8_t>(number >> (shift -= 7) | 0x80));
}

std::uint64_t SpanLog::Backwards::take() {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const std::uint64_t byte = *at_++;
    number |= (byte & 0x7f) << shift;
    if (byte < 0x80) return number;
  }
}

void SpanLog::append(const Span& span) {
  const Nanoseconds step = span.end() - last_end_;
  in_order_ = in_order_ && span.end() >= last_end_;
  last_end_ = span.end();
  latest_start_ = std::max(latest_start_, span.start);

  const bool coarse = step % 1000 == 0 && span.duration % 1000 == 0;
  std::uint64_t head = std::uint64_t{span.label} << span_flag_bits;
  if (coarse) head |= in_microseconds;
  if (span.bytes_read != 0) {
    head |= has_read;
    put(span.bytes_read);
  }
  if (span.bytes_written != 0) {
    head |= has_written;
    put(span.bytes_written);
  }
  put(coarse ? step / 1000 : step);
  put(coarse ? span.duration / 1000 : span.duration);
  put(head);
}

bool SpanLog::Backwards::next(Span& span) {
  if (at_ == stop_) return false;
  const std::uint64_t head = take();
  const Nanoseconds unit = (head & in_microseconds) != 0 ? 1000 : 1;
  span.label = static_cast<LabelId>(head >> span_flag_bits);
  span.duration = take() * unit;
  span.start = end_ - span.duration;
  end_ -= take() * unit;
  span.bytes_written = (head & has_written) != 0 ? take() : 0;
  span.bytes_read = (head & has_read) != 0 ? take() : 0;
  return true;
}

void SpanLog::put_in_order() {
  if (in_order_) return;
  std::vector<Span> spans;
  Backwards backwards(*this);
  for (Span span; backwards.next(span);) spans.push_back(span);
  std::stable_sort(spans.rbegin(), spans.rend(), [](const Span& a, const Span& b) {
    return a.end() != b.end() ? a.end() < b.end() : a.start > b.start;
  });
  *this = SpanLog();
  std::for_each(spans.rbegin(), spans.rend(), [this](const Span& span) { append(span); });
}

}  // namespace dft::report
