// A process that ends inside its outermost function, as through MPI_Abort, may still close its trace. The spans that
// were open are then lost without a sign, but for the comparison with its peers.
#pragma once

#include <optional>
#include <vector>

#include "report/profile/profile.h"
#include "support/diagnostic.h"

namespace dft::report {

std::optional<Diagnostic> find_lost_callers(const std::vector<const Profile*>& profiles);

}  // namespace dft::report
