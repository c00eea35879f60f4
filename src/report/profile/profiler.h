// Makes the profile of one process from its events.
//
// While the trace is read, each call is packed into the log of its thread. At the end the calls are
// nested and added up, which gives the call tree, the costs of the files and the split of the time.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/profile/call_log.h"
#include "report/profile/file_calls.h"
#include "report/profile/profile.h"
#include "report/profile/tag_overflow.h"
#include "trace/summary.h"

namespace dft::report {

class Profiler {
 public:
  // Takes the events in the order of the trace.
  void add(const trace::Event& event);

  // Call it once, after the last event.
  Profile finish(trace::Process summary);

 private:
  struct ThreadState {
    Thread thread;
    OverflowDetector overflow_detector;
    Nanoseconds longest_annotated_call = 0;
  };

  void add_tracer_record(const trace::Event& event);
  void add_fact(std::string_view name, std::string_view value);
  void read_guards_tags(const trace::Event& event, CallRecord& call);
  void read_openmp_tags(const trace::Event& event, CallRecord& call);
  void add_to_thread(const trace::Event& event, const CallRecord& call);

  void mark_main_thread(const trace::Process& summary);
  void accumulate_calls(Accumulator& accumulator);
  std::string executable_of(const trace::Process& summary) const;

  Profile profile_;
  FileCallReader file_calls_{profile_.files};
  std::map<std::int64_t, ThreadState> threads_;  // By tid.
  CallLog aggregated_;
  CallLog asynchronous_;
  std::unordered_map<std::string, std::uint64_t> region_numbers_;
  bool has_depths_ = false;
  std::string working_folder_;
  std::string executable_;
  IoLibraries uses_;
};

}  // namespace dft::report
