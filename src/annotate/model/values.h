// The values that tags record: their types, and the tests that protect them.
#pragma once

#include <optional>

#include "annotate/model/locals.h"
#include "annotate/model/project.h"

namespace dft::annotate {

// Whether the range is a variable, or a chain of members such as `file->state.name`.
bool is_access_path(const Tokens& tokens, Range range);
// Where the tokens of `path` occur again in `range`, as a whole; no_index if they do not.
Index find_path(const Tokens& tokens, Range range, Range path);

// Of an access path, of `*path` or `path[i]`, or of a call that gives a size or a position.
// A member's type is known if all visible members of its name agree.
std::optional<TypeName> type_of(const SourceFile& file, const Variant& body, Index statement,
                                Range value);

// Whether an `if` around the statement gives the path an upper bound, or an earlier one does and
// leaves or corrects it.
bool is_bounded(const Body& body, Index statement, Range path);

}  // namespace dft::annotate
