// Adds spans to the text of a file that only the compiler will read.
//
// Each span closes itself, and INIT leaves FINI to the program's exit. So all that a function needs
// is a few macros after its opening brace, which keeps every line's number and works even if the
// parser cannot follow the body.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "annotate/select/selection.h"

namespace dft::annotate {

// `choices` has one for each of the file's functions. Nothing if the file stays as it is. The text
// does not include DFTracer's header: see copies.h.
std::optional<std::string> instrumented(const SourceFile& file, const std::vector<Choice>& choices,
                                        const Project& project, const Selection& selection);

}  // namespace dft::annotate
