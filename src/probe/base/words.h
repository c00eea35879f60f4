// Lists of words, such as flags and commands, and how a command is split into them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace dft::probe {

using Words = std::vector<std::string>;

bool has_word(const Words& words, std::string_view word);

// Appends the word unless the list has it already.
void add_once(Words& words, const std::string& word);

// Splits a setting such as CC or --launcher as a shell would. It honours quotes and backslashes,
// but expands nothing. A quote that is left open is an InputError.
Words split_command(std::string_view text);

}  // namespace dft::probe
