// Puts the statements of included files in place of `include 'name'` and `#include "name"`.
//
// Both kinds are looked up alike: beside the including file, beside the source, and then as an
// IncludeSearch says. Every #if arm is followed. An include stays unread if its file is not found,
// if a macro gives its name, or if it stands in the middle of a statement.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "annotate/fortran/source_form.h"

namespace dft::annotate::fortran {

// Where to look for an included file that is not beside the one that includes it.
struct IncludeSearch {
  // The folders of the compiler's -I options.
  std::vector<std::filesystem::path> folders{};
  // Where those are not known, the project's files. The nearest one of that name is taken.
  std::vector<std::filesystem::path> files{};
};

struct ExpandedSource {
  // The source, and then a file for each include that was read. SourceStatement::file counts these.
  std::vector<std::filesystem::path> files;
  std::vector<SourceStatement> statements;
};

// `text` is the content of the file at `path`.
ExpandedSource expand_includes(std::string_view text, const std::filesystem::path& path,
                               const IncludeSearch& search);

}  // namespace dft::annotate::fortran
