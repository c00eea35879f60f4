// Facts about this copy of the kit.
#pragma once

#include <filesystem>
#include <string_view>

namespace dft {

std::string_view kit_version();

// Another of the kit's commands, such as dft-config. They are installed side by side.
std::filesystem::path kit_command(std::string_view name);

// The adapters, the resolver and the headers, laid out as in a checkout.
std::filesystem::path kit_data_folder();

}  // namespace dft
