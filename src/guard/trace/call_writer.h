// The records for one thread's calls, spans and folds, with the tags that docs/traces.md lists.
#pragma once

#include <cstdint>
#include <string_view>

#include "guard/trace/call_tree.h"

namespace dft::guard {

// A call to the C library that has returned.
struct LibcCall {
  static constexpr std::int64_t none = INT64_MIN;

  const dftracer::Call* call;
  Nanoseconds start;
  Nanoseconds end;
  std::int64_t result;
  int error = 0;      // errno, if it failed.
  FileHash file = 0;  // 0 for a call on no file.
  std::int64_t fd = none;
  std::int64_t count = none;
  std::int64_t offset = none;
  bool is_sequential = false;
  const char* label = "";      // Constant tags, which a fold keeps.
  std::string_view tags = {};  // Other tags, which it does not.
};

// One call of a span's function.
struct SpanCall {
  Nanoseconds start;
  Nanoseconds end;
  double overhead;  // The guard's own time inside it.
  bool unended;     // It lacks its END, or the process is ending.
  bool inherited;   // It began in the parent of this process.
  std::string_view tags;
};

// `depth` counts from 1, for a call that no span encloses.
class CallWriter {
 public:
  // In place of a thread, while the guard measures its own costs: nothing is written.
  static constexpr int no_thread = 0;

  void set_thread(int thread) { thread_ = thread; }

  void write_call(const LibcCall& call, std::uint32_t depth) const;
  void write_span(const Node& node, const SpanCall& call, std::uint32_t depth) const;
  void write_relayed(Event event, double overhead, std::uint32_t depth) const;

  // Writes and empties every fold below a node, which is at `depth`.
  void write_folds_under(Node& top, std::uint32_t depth) const;

 private:
  void write_fold(const Node& node, std::uint32_t depth) const;
  void write(const Node& node, std::uint32_t depth, Nanoseconds start, Nanoseconds end,
             std::string_view tags, Text& guard_tags) const;

  int thread_;
};

}  // namespace dft::guard
