// The parameters, local variables and members that tags refer to: their declarations, their types,
// and the tests that bound their values.
//
// Each question is answered when it is asked, by matching the common ways to write a declaration or
// a comparison. Globals, `auto` and the values of most calls have no known type, and the rules keep
// quiet about them.
#pragma once

#include <optional>

#include "annotate/project/source_file.h"

namespace dft::annotate {

struct Local {
  TypeName type;
  StatementIndex statement = no_index;  // that declares it; no_index for a parameter
  bool is_array = false;
  bool is_static = false;
  Range initialiser{};  // after its `=`
};

// The declaration of `name` that is in scope at `statement`.
std::optional<Local> find_local(const Variant& variant, StatementIndex statement,
                                std::string_view name);

// The initialiser of the local that `name` is, if nothing sets it again; else an empty range.
Range sole_value(const Variant& variant, StatementIndex statement, Range name);

// Whether a C++ statement may declare something with a destructor.
bool may_declare_object(const Body& body, StatementIndex statement);

// The range without its casts and outer parentheses.
Range without_casts(const Tokens& tokens, Range range);

// Whether the range is a variable, or a chain of members such as `file->state.name`.
bool is_access_path(const Tokens& tokens, Range range);

// The type of an access path, of `*path` or `path[i]`, or of a call that gives a size or a
// position. A member's type is known if all visible members of its name agree.
std::optional<TypeName> type_of(const SourceFile& file, const Variant& body,
                                StatementIndex statement, Range value);

// Whether an `if` around the statement gives the path an upper bound, or an earlier one does and
// leaves or corrects it.
bool is_bounded(const Body& body, StatementIndex statement, Range path);

}  // namespace dft::annotate
