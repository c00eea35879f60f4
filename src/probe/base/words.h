// Small operations on text that the probe's parsers share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace dft::probe {

using Words = std::vector<std::string>;

// What stands between the first `open` and the next `close` (or the end, if that is empty); empty
// if either is absent.
std::string between(std::string_view text, std::string_view open, std::string_view close = {});

// Empty pieces are dropped.
Words split(std::string_view text, char separator);
std::string join(const Words& words, std::string_view separator);

// Splits a setting such as CC or --launcher as a shell would, honouring quotes and backslashes, but
// expands nothing. An open quote is an InputError.
Words split_command(std::string_view text);

}  // namespace dft::probe
