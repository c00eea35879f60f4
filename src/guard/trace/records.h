// The process's trace as a sequence of records, in DFTracer's format (docs/traces.md).
// Everything here may be called from any thread that is inside the gate.
#pragma once

#include <cstdint>
#include <string_view>

#include "dftracer/format.h"
#include "guard/base/clock.h"
#include "guard/base/tags.h"

namespace dft::guard {

using dftracer::RecordType;

// A file is known by the hash of its path, as in DFTracer's own traces.
using FileHash = std::uint64_t;

struct Event {
  std::string_view name;
  std::string_view category;
  RecordType type;
  int thread;
  std::int64_t start;  // Microseconds, like `duration`.
  std::int64_t duration;
  std::string_view tags;
  std::string_view guard_tags = {};
  dftracer::Phase phase = dftracer::Phase::complete;
};

// The ways of doing I/O whose bytes the guard cannot count.
namespace unseen {
constexpr const char* mmap = "mmap";
constexpr const char* libaio = "libaio";
constexpr const char* io_uring = "io_uring";
constexpr const char* stdio = "stdio";
}  // namespace unseen

namespace records {

// Starts this process's trace. A forked child's file appears only once it has something to record.
void start(std::string_view kind);
void start_in_forked_child();

// Whether the trace holds anything yet.
bool is_started();

// True in a child of vfork, which runs in its parent's memory, and in any other child that the
// guard did not see being made.
bool is_vfork_child();

void write_event(const Event& event);

// `table` is FH, CM or another of DFTracer's tables.
void write_metadata(std::string_view table, std::string_view name, std::string_view value);
void write_metadata(std::string_view table, std::string_view tags);

// Writes a CM record, unless the same one was written lately.
void write_fact(std::string_view name, std::string_view value);

// Writes the fact that `what`, usually a file, is used in one of the `unseen` ways.
void write_unseen(std::string_view way, std::string_view what);

void write_started_program(int pid, std::string_view path);

// Writes the path's FH record, unless that was done lately.
FileHash name_file(std::string_view path);

void flush();

// Memory from the kernel. If there is none, the trace ends here, with that as its cause.
void* allocate_or_stop(std::size_t size);

// The records between these two calls make the trace whole as it stands. If the process goes on, as
// after a failed exec, the next record replaces them.
void begin_ending();
void finish_ending(Text& tags, std::string_view more_tags);

}  // namespace records
}  // namespace dft::guard
