// What a shell does around a command, without running one: the environment, the search of PATH,
// and quoting.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dft {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();

// The file that running `name` would execute.
std::optional<std::string> find_program(const std::string& name);

// Text that a POSIX shell reads back as exactly this word, or these words.
std::string shell_quote(std::string_view word);
std::string shell_join(const std::vector<std::string>& words);

}  // namespace dft
