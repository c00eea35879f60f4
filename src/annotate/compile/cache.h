// Annotated copies of a project's sources. What is safe in one file depends on all the others, so the project is
// annotated as a whole, once, and the result kept in the user's cache until any of its sources changes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "support/diagnostic.h"

namespace dft::annotate {

// Nothing if the file gets no annotation, or is generated or excluded.
std::optional<std::string> annotated_copy(const std::filesystem::path& source, std::vector<Diagnostic>& diagnostics);

}  // namespace dft::annotate
