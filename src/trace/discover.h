// Which trace files the user means.
#pragma once

#include <filesystem>
#include <vector>

namespace dft::trace {

// Whether it is called *.pfw or *.pfw.gz.
bool has_trace_name(const std::filesystem::path& path);

// A named file is taken as it is. A folder gives the *.pfw and *.pfw.gz files below it, but for hidden folders.
// The result is sorted, and holds each trace once. Throws an InputError for a path that cannot be read.
std::vector<std::filesystem::path> find_traces(const std::vector<std::filesystem::path>& paths);

}  // namespace dft::trace
