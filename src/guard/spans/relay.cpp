#include "guard/spans/relay.h"

#include <zlib.h>

#include "guard/base/tracer_line.h"
#include "guard/trace/gate.h"

namespace dft::guard {
namespace {

void relay_metadata(Thread& thread, const TracerLine& line) {
  // The provenance tables have tags of their own in place of a name and a value.
  const bool is_provenance = line.name == "EH" || line.name == "ET" || line.name == "ER";
  if (!is_provenance)
    return records::write_metadata(line.name, line.entry_name(), line.entry_value());
  line.copy_tags(thread.scratch.tags);
  records::write_metadata(line.name, thread.scratch.tags.view());
}

void relay_line(Thread& thread, const TracerLine& line) {
  // DFTracer's header runs from HH to `start`, and the guard has written one of its own.
  if (line.phase == dftracer::Phase::metadata) {
    if (line.name == "HH") thread.is_starting_tracer = true;
    if (!thread.is_starting_tracer) relay_metadata(thread, line);
    return;
  }
  thread.is_starting_tracer = false;

  Text& tags = thread.scratch.tags;
  line.copy_tags(tags);
  if (line.category != "dftracer") {
    constexpr std::size_t longest_text = 1024;
    Event event{before(line.name, longest_text),
                before(line.category, longest_text),
                line.type,
                0,
                line.start,
                line.duration,
                tags.view()};
    event.phase = line.phase;
    thread.stack.record(event);
  } else if (line.name == "end") {
    // This is FINI. The guard goes on, and its own closing record takes these tags.
    set_closing_tags(tags.view());
    thread.stack.end_all_spans();
    records::flush();
  }
}

void relay_lines(Thread& thread, std::string_view lines) {
  for (TracerLine line{}; take_tracer_line(lines, line);) relay_line(thread, line);
}

// The guard has DFTracer write after each record, so a member holds one, which DFTracer cuts at 16
// KiB.
constexpr std::size_t largest_member = 64 * 1024;
z_stream inflater;
Bytef* member_text = nullptr;  // Set once DFTracer has turned out to compress.

void await_member() {
  inflateReset(&inflater);
  inflater.next_out = member_text;
  inflater.avail_out = largest_member;
}

void start_inflating() {
  inflater.zalloc = [](void*, uInt count, uInt size) {
    return allocate_pages(std::size_t{count} * size);
  };
  inflater.zfree = [](void*, void*) {};
  constexpr int window_with_gzip_header = 15 + 16;
  if (inflateInit2(&inflater, window_with_gzip_header) != Z_OK) return;
  member_text = static_cast<Bytef*>(allocate_pages(largest_member));
  await_member();
}

void relay_members(Thread& thread, std::string_view bytes) {
  inflater.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  inflater.avail_in = static_cast<uInt>(bytes.size());
  while (inflater.avail_in != 0) {
    const int status = inflate(&inflater, Z_NO_FLUSH);
    if (status == Z_OK) continue;
    relay_lines(thread, {reinterpret_cast<const char*>(member_text), inflater.total_out});
    await_member();
    if (status != Z_STREAM_END) return;  // The next write begins a new member.
  }
}

}  // namespace

void relay(std::string_view bytes) {
  const Gate gate;
  if (!gate) return;
  const SavedErrno saved;
  if (member_text == nullptr && is_gzip(bytes)) start_inflating();
  if (member_text != nullptr) {
    relay_members(*gate, bytes);
  } else {
    relay_lines(*gate, bytes);
  }
}

}  // namespace dft::guard
