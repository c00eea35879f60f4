// How a file's author lays code out.
#pragma once

#include <string>

#include "annotate/model/source.h"

namespace dft::annotate {

// Of the statements in a function's outer block.
std::string body_indentation(const Variant& body);
// What one more level adds.
std::string indentation_step(const Variant& body);
// Whether most of the file's `if` statements have their brace on a line of its own.
bool breaks_before_braces(const SourceFile& file);

}  // namespace dft::annotate
