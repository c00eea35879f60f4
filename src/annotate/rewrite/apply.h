// Annotates a project: first INIT and FINI, then a span for each selected function that runs
// between them.
#pragma once

#include "annotate/rewrite/working_copy.h"
#include "annotate/select/listing.h"

namespace dft::annotate {

struct AppliedAnnotations : Listing {
  std::vector<Change> changes;
};

// Changes nothing on disk.
AppliedAnnotations annotate(LoadedFiles files, const Settings& settings);

}  // namespace dft::annotate
