// C++20 module units. Nothing may precede their `module;`, and only included files may declare
// anything between that and the module's name.
#pragma once

#include <optional>
#include <string>

namespace dft::annotate {

struct ModuleUnit {
  std::string text;    // without its `module;`, which the caller must write on the very first line
  std::string header;  // the lines that annotating had added, which `text` now includes before the
                       // module's name
};

// `annotated` has the markers of renumber.h, and so has the result. Nothing if it is no module
// unit.
std::optional<ModuleUnit> as_module_unit(const std::string& annotated,
                                         const std::string& header_path);

}  // namespace dft::annotate
