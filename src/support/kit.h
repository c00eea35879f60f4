// Facts about this copy of the kit.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace dft {

std::string_view kit_version();

// Another of the kit's commands, such as dft-config. They are installed side by side.
std::filesystem::path kit_command(std::string_view name);

// The kit's folder in the user's cache, which may not exist yet; nothing if the user has no home.
std::optional<std::filesystem::path> kit_cache_folder();

// The adapters, the resolver and the headers, laid out as in a checkout.
std::filesystem::path kit_data_folder();

}  // namespace dft
