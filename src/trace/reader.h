// Streams the events of one trace file in bounded memory. The file may be plain or gzipped, and
// from any release of DFTracer. A line that cannot be read is counted, and the reading goes on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "trace/event.h"

namespace dft::trace {

// A longer line counts as broken. DFTracer 2.2 itself cuts a record at 16 KiB.
constexpr std::size_t line_limit = std::size_t{1} << 20;

struct BrokenLines {
  std::uint64_t count = 0;
  std::uint64_t first_line = 0;
  std::string first_reason{};
  std::string first_text{};  // The beginning of that line.
};

struct FileHealth {
  BrokenLines broken;
  bool damaged_gzip = false;
  bool ends_mid_line = false;
};

using EventHandler = std::function<void(const Event&)>;

// Called from any thread, with how many more bytes were read. It may throw to stop the reading.
using Progress = std::function<void(std::uint64_t)>;

struct ReadOptions {
  std::size_t threads = 1;  // How many may parse at once.
  Progress progress{};
};

// Calls `handle` for each record in the file's order: one at a time, but from any of the threads.
// Throws an InputError if the file cannot be read, or is not a trace at all.
FileHealth read_events(const std::filesystem::path& file, const EventHandler& handle,
                       const ReadOptions& options = {});

}  // namespace dft::trace
