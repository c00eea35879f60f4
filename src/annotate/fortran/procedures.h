// Finds the procedures of a Fortran file, and says which of them get a span.
//
// It follows the statements that begin and end program units, and has a Scope estimate the work of
// each. A procedure is long if its own work is, if it calls a subroutine of another file, or if it
// calls a long procedure of this one.
//
// The compiler's function hooks make the spans, so nothing here has to be exact: a procedure that
// is overlooked keeps its hooks. The files that a source includes count as part of it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "annotate/fortran/includes.h"
#include "annotate/project/settings.h"

namespace dft::annotate::fortran {

struct Procedure {
  // The file with its first statement, as shown to the user and with links resolved.
  std::string path;
  std::filesystem::path location;
  // The location of the file that is compiled. It differs for a procedure in an included file.
  std::filesystem::path source;
  std::size_t line = 0;
  std::string name;
  // This is module::name for a module's procedure. For one with bind(C), it is its name in C.
  std::string span_name;
  bool is_program = false;
  // Whether it is compiled for a GPU too, where there are no hooks.
  bool is_offloaded = false;
  // Whether a call is likely to take long enough for a span.
  bool is_long = false;

  FunctionName as_named() const { return {location, name, span_name, /*ignores_case=*/true}; }
};

// `text` is the content of the file at `path`.
std::vector<Procedure> procedures_in(std::string_view text, const std::filesystem::path& path);

// There are none in a file that cannot be read.
std::vector<Procedure> read_procedures(const std::filesystem::path& file,
                                       const IncludeSearch& search);

// The Fortran files among the paths, and below those that are folders.
std::vector<std::filesystem::path> sources_among(const std::vector<std::filesystem::path>& paths);

// The procedures of those files, each once. A file that another includes is read only as part of
// that one, whose module gives its procedures their names.
std::vector<Procedure> procedures_among(const std::vector<std::filesystem::path>& paths);

bool is_excluded(const Procedure& procedure, const Settings& settings);
bool is_selected(const Procedure& procedure, const Settings& settings);

}  // namespace dft::annotate::fortran
