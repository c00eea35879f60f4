// A call is stored as a row of numbers. In the order of reading, which is backwards, they are: a
// mask, the label, the duration, the step from the previous call's start, the file with its
// operation, and the optional fields. The mask says which of the last two kinds are present.
#include "report/profile/call_log.h"

#include <array>
#include <vector>

namespace dft::report {
namespace {

// These are stored only if they differ from their default. The commonest come first, so that the
// mask usually fits one byte.
constexpr std::array optional_fields{
    &CallRecord::bytes_read, &CallRecord::bytes_written, &CallRecord::depth,
    &CallRecord::overhead,   &CallRecord::flags,         &CallRecord::calls,
    &CallRecord::gaps,       &CallRecord::region,        &CallRecord::thread};

constexpr CallRecord default_call{};

// The mask's low bits. Each optional field has one of the bits above them.
enum MaskBit : std::uint64_t {
  in_microseconds = 1,
  step_is_back = 2,
  has_file = 4,
  first_optional_field = 8
};

// A number is in LEB128, written back to front: each byte holds seven bits, and its high bit says
// that another byte stands before it.
constexpr int bits_in_a_group = 7;
constexpr std::uint64_t more_bytes = 0x80;

}  // namespace

Totals CallRecord::totals() const {
  Totals totals;
  totals.calls = is(inherited) ? 0 : calls;
  totals.bytes_read = bytes_read;
  totals.bytes_written = bytes_written;
  totals.summed = duration;
  totals.folded_calls = is(folded) ? totals.calls : 0;
  totals.unended_calls = is(unended) ? totals.calls : 0;
  return totals;
}

void CallLog::put(std::uint64_t number) {
  int shift = 0;
  while (number >> shift >= more_bytes) shift += bits_in_a_group;
  bytes_.push_back(static_cast<std::uint8_t>(number >> shift));
  while (shift != 0) {
    shift -= bits_in_a_group;
    bytes_.push_back(static_cast<std::uint8_t>(number >> shift | more_bytes));
  }
}

std::uint64_t CallLog::Backwards::take() {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += bits_in_a_group) {
    const std::uint64_t byte = *next_byte_++;
    number |= (byte & ~more_bytes) << shift;
    if (byte < more_bytes) return number;
  }
}

void CallLog::append(const CallRecord& call) {
  std::uint64_t mask = 0;
  for (std::size_t index = optional_fields.size(); index != 0; --index) {
    const auto field = optional_fields[index - 1];
    if (call.*field == default_call.*field) continue;
    mask |= first_optional_field << (index - 1);
    put(call.*field);
  }
  if (call.file != no_file) {
    mask |= has_file;
    put(std::uint64_t{call.file} * operation_count + static_cast<std::uint64_t>(call.operation));
  }
  Nanoseconds step = std::max(call.start, last_start_) - std::min(call.start, last_start_);
  Nanoseconds duration = call.duration;
  if (call.start < last_start_) mask |= step_is_back;
  if (step % trace::microsecond == 0 && duration % trace::microsecond == 0) {
    mask |= in_microseconds;
    step /= trace::microsecond;
    duration /= trace::microsecond;
  }
  put(step);
  put(duration);
  put(call.label);
  put(mask);

  if (call.end() < last_end_) is_sorted_ = false;
  last_start_ = call.start;
  last_end_ = call.end();
  latest_start_ = std::max(latest_start_, call.start);
}

CallRecord CallLog::Backwards::next() {
  CallRecord call;
  const std::uint64_t mask = take();
  const Nanoseconds unit = (mask & in_microseconds) != 0 ? trace::microsecond : 1;
  call.label = static_cast<LabelId>(take());
  call.duration = take() * unit;
  call.start = next_start_;
  const Nanoseconds step = take() * unit;
  next_start_ = (mask & step_is_back) != 0 ? call.start + step : call.start - step;
  if ((mask & has_file) != 0) {
    const std::uint64_t file_and_operation = take();
    call.file = static_cast<FileId>(file_and_operation / operation_count);
    call.operation = static_cast<Operation>(file_and_operation % operation_count);
  }
  for (std::size_t index = 0; index < optional_fields.size(); ++index) {
    if ((mask & first_optional_field << index) != 0) call.*optional_fields[index] = take();
  }
  return call;
}

void CallLog::sort_by_end() {
  if (is_sorted_) return;
  std::vector<CallRecord> calls;
  for (Backwards backwards(*this); !backwards.done();) calls.push_back(backwards.next());
  std::reverse(calls.begin(), calls.end());
  // Of two calls that end together, the one that started later is the callee, and comes first.
  std::stable_sort(calls.begin(), calls.end(), [](const CallRecord& a, const CallRecord& b) {
    return a.end() != b.end() ? a.end() < b.end() : a.start > b.start;
  });
  *this = CallLog();
  for (const CallRecord& call : calls) append(call);
}

}  // namespace dft::report
