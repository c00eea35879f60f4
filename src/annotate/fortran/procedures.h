// The procedures of a Fortran file, and which of them get a span.
//
// The compiler's function hooks make the spans, so nothing here has to be exact: a procedure that
// is overlooked keeps its hooks. Included files are not read.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "annotate/project/settings.h"

namespace dft::annotate::fortran {

struct Procedure {
  std::filesystem::path location;
  std::size_t line = 0;
  std::string name;
  std::string
      span_name;  // module::name for a module's procedure; for one with bind(C), its name in C
  bool is_program = false;
  bool is_offloaded = false;  // it is compiled for a GPU too, where there are no hooks
  bool is_long = false;       // see analysis/workload.h

  FunctionName as_named() const { return {location, name, span_name, true}; }
};

std::vector<Procedure> procedures_in(std::string_view text, const std::filesystem::path& location);

// None for a file that cannot be read.
std::vector<Procedure> read_procedures(const std::filesystem::path& file);

// The Fortran files among the paths, and below those that are folders.
std::vector<std::filesystem::path> sources_among(const std::vector<std::filesystem::path>& paths);

bool is_excluded(const Procedure& procedure, const Settings& settings);
bool is_selected(const Procedure& procedure, const Settings& settings);

}  // namespace dft::annotate::fortran
