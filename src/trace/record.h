// Turns a record, as JSON, into an Event. All that differs between the formats of DFTracer's
// releases is settled here. Only the reader includes this header.
#pragma once

#include <simdjson.h>

#include <vector>

#include "trace/event.h"

namespace dft::trace {

// Fills in what the record says by itself, and appends its tags to `tags`. The times are left in
// the trace's own unit. Returns false if the value is not a DFTracer record.
bool decode_record(simdjson::dom::element value, Event& event, std::vector<Tag>& tags);

// Completes the decoded events of one file, which it must be given in order: a record can change
// the unit of the times that follow it.
class EventNormalizer {
 public:
  // Sets the number of calls, and converts the times to nanoseconds.
  void normalize(Event& event);

 private:
  Nanoseconds time_unit_ = microsecond;
};

}  // namespace dft::trace
