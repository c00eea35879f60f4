// The Trace Event Format, which Perfetto and chrome://tracing open.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "report/report.h"

namespace dft::report {

// Reads the report's traces once more, and streams their events to `file`: a track for each process and thread, times
// from the run's start, and names in place of hashes.
void write_chrome_trace(const Report& report, const std::filesystem::path& file,
                        const std::function<void(std::uint64_t)>& progress = {});

}  // namespace dft::report
