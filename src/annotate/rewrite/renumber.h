// Keeps the original line numbers in a copy that is made for the compiler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "annotate/syntax/lexer.h"

namespace dft::annotate {

// Whole lines, between markers that renumber_lines() looks for.
std::string as_added_lines(std::string_view block);

// Where each such block begins and ends, with its markers.
std::vector<std::pair<Offset, Offset>> added_lines_in(const Lexed& lexed);

// Replaces the markers with #line directives.
std::string renumber_lines(std::string edited);

}  // namespace dft::annotate
