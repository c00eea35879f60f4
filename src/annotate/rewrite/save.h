// Putting changes on disk, or showing them.
#pragma once

#include "annotate/rewrite/draft.h"

namespace dft::annotate {

// Each file is replaced atomically, unless it has hard links. Throws InputError, before the first
// write if it can, when a file is read-only or is no longer what was read.
void save(const std::vector<Change>& changes);

// A unified diff that `patch -p1` and `git apply` take.
std::string as_patch(const std::vector<Change>& changes);

}  // namespace dft::annotate
