// Finds the trace files among the files and folders that a user names.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace dft::trace {

// Whether it is called *.pfw or *.pfw.gz.
bool has_trace_name(const std::filesystem::path& path);

// The empty file TRACE.error-N, which the guard leaves when it cannot write TRACE.
struct ErrorMarker {
  std::filesystem::path trace;
  int error = 0;  // An errno.
};

std::optional<ErrorMarker> parse_error_marker(const std::filesystem::path& path);

// A named file is taken as it is. A folder gives the *.pfw and *.pfw.gz files below it that are not
// hidden. The result is sorted, and holds each trace once. A trace that has an error marker is
// given as that marker. Throws an InputError for a path that cannot be read.
std::vector<std::filesystem::path> find_traces(const std::vector<std::filesystem::path>& paths);

// The same for one folder, without those inside it.
std::vector<std::filesystem::path> find_traces_in(const std::filesystem::path& folder);

}  // namespace dft::trace
