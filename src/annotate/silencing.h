// Comments of the form `dft-annotate: ignore RULE, RULE any reason`.
#pragma once

#include <string_view>
#include <vector>

#include "annotate/model/source.h"

namespace dft::annotate {

// Empty if the comment has another form.
std::vector<std::string_view> rules_silenced_by(const Comment& comment);

// A comment silences its own line, and the next one if it stands alone.
bool is_silenced(const SourceFile& file, Offset offset, DiagnosticId rule);

}  // namespace dft::annotate
