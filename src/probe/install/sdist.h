// Gets DFTracer's source release, and unpacks it with the dependencies that it carries as archives.
#pragma once

#include <filesystem>
#include <string>

#include "probe/install/log.h"

namespace dft::probe::installer {

// The release that is downloaded, and that the build is tested with.
constexpr std::string_view usual_release = "2.2.0";

// The sdist in `cache`. The user's pip downloads it first if it is not there, or is damaged.
std::filesystem::path download_sdist(const std::filesystem::path& cache, Log& log);

// Throws an InputError unless the file is an sdist of DFTracer.
std::string release_of(const std::filesystem::path& sdist);

// Makes the folders dftracer, brahma, GOTCHA, cpp-logger, yaml-cpp and libuv in `sources`.
void unpack(const std::filesystem::path& sdist, const std::filesystem::path& sources, Log& log);

}  // namespace dft::probe::installer
