// The lines that are added to a copy for the compiler: how they are marked, how the original line
// numbers are kept around them, and where they go in a C++20 module unit.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace dft::annotate {

// Puts whole lines between markers that renumber_lines() looks for.
std::string as_added_lines(std::string_view block);

// Replaces the markers with #line directives, so that the other lines keep their numbers.
std::string renumber_lines(std::string edited);

// Nothing may precede a module unit's `module;`, and only included files may declare anything
// between that and the module's name.
struct ModuleUnit {
  // The unit without its `module;`, which the caller must write on the very first line.
  std::string text;
  // The lines that annotating had added, which `text` now includes before the module's name.
  std::string header;
};

// `annotated` has the markers of as_added_lines(), and so has the result. Nothing if it is no
// module unit.
std::optional<ModuleUnit> as_module_unit(const std::string& annotated,
                                         const std::string& header_path);

}  // namespace dft::annotate
