// Guesses a function's comp tag, which says whether its time is I/O, communication, memory work or
// computation.
//
// The library functions that it calls itself decide first, and then those that it reaches. Words in
// its name settle the mixed cases. How long each call takes is not known, and plays no part.
#pragma once

#include <string_view>

#include "annotate/analysis/project.h"

namespace dft::annotate {

// Gives "io", "comm", "mem" or "cpu".
std::string_view infer_comp(const Project& project, const Function& function);

// Whether its name says that it sets a storage backend up or shuts one down.
bool is_backend_lifecycle(const Project& project, const Function& function);

}  // namespace dft::annotate
