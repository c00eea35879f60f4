#include "report/profile/span_log.h"

#include <algorithm>
#include <array>
#include <vector>

namespace dft::report {
namespace {

// The fields that are stored only if they differ from their default. A mask says which are there;
// the commonest come first, so that it usually fits one byte.
constexpr std::array optional_fields{&Span::bytes_read, &Span::bytes_written, &Span::depth,
                                     &Span::overhead,   &Span::flags,         &Span::calls,
                                     &Span::gaps,       &Span::region,        &Span::thread};

// The mask's low bits.
enum MaskBit : std::uint64_t {
  in_microseconds = 1,
  step_is_back = 2,
  has_file = 4,
  first_optional_field = 8
};

constexpr Span default_span{};

}  // namespace

Totals Span::totals() const {
  Totals totals;
  totals.calls = is(inherited) ? 0 : calls;
  totals.bytes_read = bytes_read;
  totals.bytes_written = bytes_written;
  totals.summed = duration;
  totals.folded_calls = is(folded) ? totals.calls : 0;
  totals.unended_calls = is(unended) ? totals.calls : 0;
  return totals;
}

// Seven bits a byte, the high bit meaning that more bytes stand before this one.
void SpanLog::put(std::uint64_t number) {
  int shift = 0;
  while (shift < 63 && number >> (shift + 7) != 0) shift += 7;
  bytes_.push_back(static_cast<std::uint8_t>(number >> shift));
  for (shift -= 7; shift >= 0; shift -= 7)
    bytes_.push_back(static_cast<std::uint8_t>(number >> shift | 0x80));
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
  std::uint64_t mask = 0;
  for (std::size_t index = optional_fields.size(); index != 0; --index) {
    const auto field = optional_fields[index - 1];
    if (span.*field == default_span.*field) continue;
    mask |= first_optional_field << (index - 1);
    put(span.*field);
  }
  if (span.file != no_file) {
    mask |= has_file;
    put(std::uint64_t{span.file} * operation_count + static_cast<std::uint64_t>(span.operation));
  }
  const Nanoseconds step = std::max(span.start, last_start_) - std::min(span.start, last_start_);
  const bool coarse = step % 1000 == 0 && span.duration % 1000 == 0;
  if (span.start < last_start_) mask |= step_is_back;
  if (coarse) mask |= in_microseconds;
  put(coarse ? step / 1000 : step);
  put(coarse ? span.duration / 1000 : span.duration);
  put(span.label);
  put(mask);

  in_order_ = in_order_ && span.end() >= last_end_;
  last_start_ = span.start;
  last_end_ = span.end();
  latest_start_ = std::max(latest_start_, span.start);
}

Span SpanLog::Backwards::next() {
  Span span;
  const std::uint64_t mask = take();
  const Nanoseconds unit = (mask & in_microseconds) != 0 ? 1000 : 1;
  span.label = static_cast<LabelId>(take());
  span.duration = take() * unit;
  span.start = start_;
  const Nanoseconds step = take() * unit;
  start_ = (mask & step_is_back) != 0 ? start_ + step : start_ - step;
  if ((mask & has_file) != 0) {
    const std::uint64_t file_and_operation = take();
    span.file = static_cast<FileId>(file_and_operation / operation_count);
    span.operation = static_cast<Operation>(file_and_operation % operation_count);
  }
  for (std::uint64_t present = mask / first_optional_field, index = 0; present != 0;
       present >>= 1, ++index) {
    if ((present & 1) != 0) span.*optional_fields[index] = take();
  }
  return span;
}

void SpanLog::put_in_order() {
  if (in_order_) return;
  std::vector<Span> spans;
  for (Backwards backwards(*this); !backwards.done();) spans.push_back(backwards.next());
  std::stable_sort(spans.rbegin(), spans.rend(), [](const Span& a, const Span& b) {
    return a.end() != b.end() ? a.end() < b.end() : a.start > b.start;
  });
  *this = SpanLog();
  std::for_each(spans.rbegin(), spans.rend(), [this](const Span& span) { append(span); });
}

}  // namespace dft::report
