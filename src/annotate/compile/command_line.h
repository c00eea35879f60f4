// What a gcc-style command line asks for.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dft::annotate {

struct CompilerCall {
  std::vector<std::size_t> sources;  // positions in the command; none if it only preprocesses, or is a configure test
  std::vector<std::filesystem::path> dependency_files;  // every file that it may write make rules to
};

CompilerCall read_compiler_call(const std::vector<std::string>& command);

}  // namespace dft::annotate
