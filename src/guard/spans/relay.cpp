#include "guard/spans/relay.h"

#include <algorithm>
#include <iterator>

#include "dftracer/format.h"
#include "guard/base/tracer_line.h"
#include "guard/trace/gate.h"
#include "guard/trace/gzip.h"

namespace dft::guard {
namespace {

bool is_provenance(std::string_view name) {
  const auto& names = dftracer::record::provenance;
  return std::find(std::begin(names), std::end(names), name) != std::end(names);
}

void relay_metadata(Thread& thread, const TracerLine& line) {
  if (is_provenance(line.name)) {
    line.copy_tags(thread.scratch.tags);
    records::write_metadata(line.name, thread.scratch.tags.view());
  } else {
    records::write_metadata(line.name, line.entry_name(), line.entry_value());
  }
}

void relay_line(Thread& thread, const TracerLine& line) {
  // DFTracer's header runs from HH to `start`, and the guard has written one of its own.
  if (line.phase == dftracer::Phase::metadata) {
    if (line.name == dftracer::record::host_name) thread.is_starting_tracer = true;
    if (!thread.is_starting_tracer) relay_metadata(thread, line);
    return;
  }
  thread.is_starting_tracer = false;

  Text& tags = thread.scratch.tags;
  line.copy_tags(tags);
  if (line.category != category::tracer) {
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
  } else if (line.name == dftracer::record::end) {
    // This is FINI. The guard goes on, and its own closing record takes these tags.
    set_closing_tags(tags.view());
    thread.stack.end_all_spans();
    records::flush();
  }
}

void relay_lines(Thread& thread, std::string_view lines) {
  TracerLine line{};
  while (take_tracer_line(lines, line)) relay_line(thread, line);
}

GzipReader gzip_reader;  // Started once DFTracer has turned out to compress.

}  // namespace

void relay(std::string_view bytes) {
  const Gate gate;
  if (!gate) return;
  const SavedErrno saved;
  if (!gzip_reader.is_started() && is_gzip(bytes)) gzip_reader.start();
  if (gzip_reader.is_started()) {
    while (!bytes.empty()) relay_lines(*gate, gzip_reader.take_member(bytes));
  } else {
    relay_lines(*gate, bytes);
  }
}

}  // namespace dft::guard
