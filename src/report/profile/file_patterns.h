// Patterns that stand for many paths. A pattern has a '*' in place of each part that a program
// generates: a number, a hash, a UUID, or the random letters of a temporary name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dft::report {

// Puts '*' for every number, hash and UUID: "/out/step12/part-003.dat" gives
// "/out/step*/part-*.dat".
std::string numbered_pattern(std::string_view path);

// Takes two paths with the same numbered pattern, and puts '*' for just those parts in which they
// differ.
std::string common_pattern(std::string_view first, std::string_view second);

// Puts '*' for the random part of each name from mkstemp, mktemp or Python's tempfile. One name
// does not show that it is random, so this takes many paths that agree in all but that part. The
// other paths stay as they are.
void mask_temporary_names(std::vector<std::string>& paths);

}  // namespace dft::report
