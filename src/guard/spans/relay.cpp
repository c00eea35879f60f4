#include "guard/spans/relay.h"

#include "guard/base/tracer_line.h"
#include "guard/trace/gate.h"

namespace dft::guard {
namespace {

void relay_line(Thread& thread, const TracerLine& line) {
  // DFTracer's header runs from HH to `start`, and the guard has written one of its own.
  if (line.phase == dftracer::Phase::metadata) {
    if (line.name == "HH") thread.is_starting_tracer = true;
    if (!thread.is_starting_tracer) records::write_metadata(line.name, line.entry_name(), line.entry_value());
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

}  // namespace

void relay(std::string_view lines) {
  const Gate gate;
  if (!gate) return;
  const SavedErrno saved;
  for (TracerLine line{}; take_tracer_line(lines, line);) relay_line(*gate, line);
}

}  // namespace dft::guard
