// Lists the functions and annotations of a source tree as plain data, which dft-report compares
// with a trace.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace dft::annotate {

struct RegionSummary {
  std::string name;
  std::size_t line = 0;
};

struct FunctionSummary {
  // The name that a trace has. It lacks a class or namespace, but has a Fortran module.
  std::string name;
  std::string qualified_name;
  std::string file;
  std::size_t line = 0;
  bool annotated = false;
  bool conditional = false;  // inside an #if, so a build may lack it
  std::string comp;          // as its tag says; empty if it has none
  std::vector<RegionSummary> regions;
};

// Paths are files, folders or a compile_commands.json. Files that cannot be parsed contribute
// nothing. Throws InputError if a path is missing or holds no source.
std::vector<FunctionSummary> inventory(const std::vector<std::filesystem::path>& paths);

// The same, as `dft-cc --annotate` would leave the sources: selected functions count as annotated.
// Only this has Fortran procedures, since they have no other way to a span.
std::vector<FunctionSummary> inventory_as_compiled(const std::vector<std::filesystem::path>& paths);

}  // namespace dft::annotate
