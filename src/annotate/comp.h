// Guesses a function's comp tag from its name and its calls.
#pragma once

#include <string_view>

#include "annotate/model/project.h"

namespace dft::annotate {

// Whether its name says that it sets a storage backend up or shuts one down.
bool is_backend_lifecycle(const Project& project, const Function& function);

std::string_view infer_comp(const Project& project, const Function& function);

}  // namespace dft::annotate
