// Converts a run to the Trace Event Format, which Perfetto and chrome://tracing open.
#pragma once

#include <filesystem>

#include "report/analysis/report.h"

namespace dft::report {

// Reads the report's traces once more, and streams their events to `file`: a track for each process
// and thread, times from the run's start, and names in place of hashes.
void write_chrome_trace(const Report& report, const std::filesystem::path& file,
                        const trace::Progress& progress = {});

}  // namespace dft::report
