// The parameters and local variables that tags refer to.
#pragma once

#include <optional>

#include "annotate/model/source.h"

namespace dft::annotate {

struct Local {
  TypeName type;
  Index statement = no_index;  // that declares it; no_index for a parameter
  bool is_array = false;
  bool is_static = false;
  Range initialiser{};  // after its `=`
};

// The declaration of `name` that is in scope at `statement`.
std::optional<Local> find_local(const Variant& variant, Index statement, std::string_view name);

// The initialiser of the local that `name` is, if nothing sets it again; else an empty range.
Range sole_value(const Variant& variant, Index statement, Range name);

// Whether a C++ statement may declare something with a destructor.
bool may_declare_object(const Body& body, Index statement);

// The range without its casts and outer parentheses.
Range without_casts(const Tokens& tokens, Range range);

}  // namespace dft::annotate
