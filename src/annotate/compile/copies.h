// Writes the annotated copies for one compile, such that each finds the files that its original would.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "annotate/compile/annotator.h"
#include "annotate/compile/call.h"
#include "annotate/compile/path_map.h"

namespace dft::annotate {

// The copies last as long as this object.
class Copies {
 public:
  Copies(const CompilerCall& call, Annotator& annotator) : call_(call), annotator_(annotator) {}

  // `source` is spelled as the compiler would see it. The sources that it includes, as in a unity build, are copied
  // too. Nothing if none of them gets an annotation.
  std::optional<std::string> copy_of(const std::string& source);

  const PathMap& paths() const { return paths_; }
  bool has_module_unit() const { return has_module_unit_; }

 private:
  struct Redirected {
    std::string text;
    bool includes_copy = false;
    bool needs_neighbours = false;  // some name is known to the preprocessor alone
  };

  Redirected redirect_includes(std::string source_text, const std::string& folder);
  std::optional<std::string> find_included(const std::string& name, bool is_quoted, const std::string& folder) const;
  std::string write_copy(const std::string& source, Redirected redirected);

  const CompilerCall& call_;
  Annotator& annotator_;
  std::optional<ScratchFolder> scratch_;
  std::map<std::filesystem::path, std::optional<std::string>> copies_;  // by the original's location
  std::size_t written_ = 0;
  bool has_module_unit_ = false;
  PathMap paths_;
};

}  // namespace dft::annotate
