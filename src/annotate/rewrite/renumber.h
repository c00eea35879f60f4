// Keeps the original line numbers in a copy that is made for the compiler.
#pragma once

#include <string>
#include <string_view>

namespace dft::annotate {

// Whole lines, between markers that renumber_lines() looks for.
std::string as_added_lines(std::string_view block);

// Replaces the markers with #line directives.
std::string renumber_lines(std::string edited);

}  // namespace dft::annotate
