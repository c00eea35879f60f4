// `apply`: annotates a project in three passes. The first takes out the helpers of release 0.1.0.
// The second adds INIT and FINI. The third selects functions, which depends on where those two
// stand, and gives each its span.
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
