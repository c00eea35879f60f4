// Lists of words, and the small operations on text that the probe's parsers share.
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

// Returns what follows the first `marker`, or nothing if the text has none.
std::string after(std::string_view text, std::string_view marker);

// Returns what stands between the first `open` and the next `close`, or nothing if one is absent.
std::string between(std::string_view text, std::string_view open, std::string_view close);

std::string first_line(std::string_view text);

// Empty pieces are dropped.
Words split(std::string_view text, char separator);
std::string join(const Words& words, std::string_view separator);

// Splits a setting such as CC or --launcher as a shell would. It honours quotes and backslashes,
// but expands nothing. A quote that is left open is an InputError.
Words split_command(std::string_view text);

}  // namespace dft::probe
