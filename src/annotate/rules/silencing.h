// The comments with which users silence a rule on one line of their source.
#pragma once

#include <string_view>
#include <vector>

#include "annotate/project/source_file.h"
#include "support/diagnostic.h"

namespace dft::annotate {

// The rules in a comment of the form `dft-annotate: ignore RULE, RULE any reason`; else none.
std::vector<std::string_view> rules_silenced_by(const Comment& comment);

// A comment silences its own line, and the next one if it stands alone.
bool is_silenced(const SourceFile& file, Offset offset, DiagnosticId rule);

}  // namespace dft::annotate
