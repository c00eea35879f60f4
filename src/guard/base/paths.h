// Paths from the kernel. Each function replaces the text, and returns false if there is no answer.
#pragma once

#include <string_view>

#include "guard/base/text.h"

namespace dft::guard {

bool read_link(const char* link, Text& target);
bool read_working_folder(Text& path);

// What the descriptor is open on: a resolved path, or a text such as "pipe:[123]".
bool read_descriptor_target(int fd, Text& target);

// The path that a call such as openat(folder, path) means, before symbolic links are followed.
bool make_absolute(int folder, const char* path, Text& absolute);

// Follows the symbolic links in an absolute path, and drops "." and "..". What does not exist is
// kept as it is. `scratch` needs room for a path.
void resolve_path(std::string_view absolute, Text& resolved, Text& scratch);

// Whether the path is the folder, or below it.
constexpr bool is_within(std::string_view path, std::string_view folder) {
  return starts_with(path, folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/");
}

}  // namespace dft::guard
