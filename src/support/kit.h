// Facts about this copy of the kit: its version, and where its commands, data and cache are.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace dft {

std::string_view kit_version();

// Each file that the kit gives to a build has `own_file_mark` in its opening comment. Vendoring
// turns that into `vendored_file_mark`. Users store both in their repositories, so these words must
// never change.
inline constexpr std::string_view own_file_mark = "Part of dftracer-kit";
inline constexpr std::string_view vendored_file_mark = "Vendored from dftracer-kit ";

// The bin folder of the install that a program belongs to. That is the real file's, unless the
// install is made of links into a store with another layout, as uv's can be. Then it is the last
// such folder on the way from `started_as`.
std::filesystem::path find_command_folder(const std::filesystem::path& started_as,
                                          const std::filesystem::path& real_file);

// Another of the kit's commands, such as dft-config. They are installed side by side.
std::filesystem::path kit_command(std::string_view name);

// The kit's folder in the user's cache, which may not exist yet; nothing if the user has no home.
std::optional<std::filesystem::path> kit_cache_folder();

// The adapters, the resolver and the headers, laid out as in a checkout.
std::filesystem::path kit_data_folder();

}  // namespace dft
