// Finds the patterns in a project's settings that have no effect, which is most often a typing
// error.
#pragma once

#include <filesystem>
#include <vector>

#include "annotate/analysis/project.h"
#include "annotate/project/settings.h"

namespace dft::annotate {

// `project` must hold all the C and C++ below the settings' root. The Fortran there is read if need
// be.
std::vector<Diagnostic> idle_patterns(const Project& project, const Settings& settings);

// The same, for a project that has not been read yet.
std::vector<Diagnostic> idle_patterns_below(const std::filesystem::path& root);

}  // namespace dft::annotate
