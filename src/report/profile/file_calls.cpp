#include "report/profile/file_calls.h"

#include <algorithm>

#include "support/text.h"

namespace dft::report {
namespace {

using dftracer::Effect;
using dftracer::Size;

// DFTracer's hash of a path is a number in the oldest releases, and text later.
std::size_t key_of(const trace::Tag& hash) {
  if (hash.kind != trace::Tag::Kind::text) return static_cast<std::size_t>(hash.integer);
  return std::hash<std::string_view>()(hash.text);
}

// Of a read, a write or a copy that succeeded.
std::uint64_t bytes_moved(const trace::Event& event, Size size) {
  switch (size) {
    case Size::result:
      return event.total("ret");
    case Size::result_times_size: {
      // Aggregated calls of several sizes give only a lower bound. The guard's elements are bytes.
      const auto element =
          event.integer("size_min").value_or(event.integer("size").value_or(event.folded ? 1 : 0));
      return event.total("ret") * static_cast<std::uint64_t>(std::max<std::int64_t>(element, 0));
    }
    case Size::one_byte:
      return event.tag_count != 0 ? event.calls : 0;
    case Size::text_read:
      return event.total("ret_len");
    case Size::text_written:
      return event.total("str_len");
  }
  return 0;
}

Operation metadata_operation(Effect effect) {
  switch (effect) {
    case Effect::open:
      return Operation::open;
    case Effect::close:
      return Operation::close;
    case Effect::stat:
      return Operation::stat;
    case Effect::sync:
      return Operation::sync;
    default:
      return Operation::other;
  }
}

// Whether the call read the file that its event names, rather than wrote it.
bool reads_its_file(const trace::Event& event, Effect effect) {
  if (effect != Effect::copy) return effect == Effect::read;
  const std::string_view direction = event.text("direction");
  // DFTracer's own record of a copy names the file of the call's first argument.
  return direction.empty() ? !starts_with(event.name, "sendfile") : direction == "read";
}

}  // namespace

void FileCalls::add_name(const trace::Event& record) {
  const trace::Tag* hash = record.tag("value");
  if (hash == nullptr) return;
  const auto [entry, added] = files_by_hash_.try_emplace(key_of(*hash));
  if (added) entry->second = files_.add(record.text("name"));
}

std::string FileCalls::path_of(const trace::Tag* hash) const {
  const auto entry = hash != nullptr ? files_by_hash_.find(key_of(*hash)) : files_by_hash_.end();
  return entry != files_by_hash_.end() ? files_[entry->second].path : "";
}

const dftracer::Call& FileCalls::call_of(const trace::Event& event, LabelId label) {
  static constexpr dftracer::Call unlisted{"", Effect::metadata};
  if (label >= calls_by_label_.size()) calls_by_label_.resize(label + 1);
  const dftracer::Call*& call = calls_by_label_[label];
  if (call == nullptr) call = dftracer::find_traced_call(event.name);
  if (call == nullptr) call = &unlisted;
  return *call;
}

FileId FileCalls::file_of(const trace::Event& event) {
  const trace::Tag* hash = event.tag("fhash");
  if (hash == nullptr) return no_file;
  const auto [entry, added] = files_by_hash_.try_emplace(key_of(*hash));
  // Without the guard, a forked child does not name again the files that it inherits.
  if (added) entry->second = files_.add("(unnamed " + hash->to_string() + ")");
  return entry->second;
}

void FileCalls::add_call(const trace::Event& event, Span& span) {
  const dftracer::Call& call = call_of(event, span.label);
  span.file = file_of(event);
  const bool transfers =
      call.effect == Effect::read || call.effect == Effect::write || call.effect == Effect::copy;
  if (!transfers || event.integer("ret").value_or(0) < 0) {
    span.operation = metadata_operation(call.effect);
    return;
  }

  const std::uint64_t bytes = bytes_moved(event, call.size);
  // Folded calls all lie in one bucket, so their mean, rounded up, does too.
  const std::uint64_t bytes_each = bytes / event.calls + (bytes % event.calls != 0 ? 1 : 0);
  const bool reads = reads_its_file(event, call.effect);
  const bool both_sides = call.effect == Effect::copy && event.tag("direction") == nullptr;
  if (reads || both_sides) span.bytes_read = bytes;
  if (!reads || both_sides) span.bytes_written = bytes;
  if (bytes_each < small_request) {
    span.operation = reads ? Operation::small_read : Operation::small_write;
  } else {
    span.operation = reads ? Operation::read : Operation::write;
  }
  if (span.file == no_file) return;

  Requests& requests = reads ? files_[span.file].reads : files_[span.file].writes;
  requests.add(event.calls, bytes_each);
  if (span.depth != 0) {
    requests.of_known_order += event.calls;
    requests.sequential += event.total("dft_seq");
  }
}

}  // namespace dft::report
