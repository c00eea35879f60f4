// Writes the annotated copies for one compile, such that each finds the files that its original
// would.
//
// A source's includes are followed through the project's headers, and through other sources in a
// unity build. A file is copied if it is annotated or includes a copy, and its includes then name
// the copies. Includes that a macro spells and those of files outside the project are not followed,
// so they get the originals.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "annotate/compile/annotator.h"
#include "annotate/compile/cache.h"
#include "annotate/compile/compiler_call.h"
#include "annotate/compile/path_map.h"
#include "annotate/syntax/lexer.h"

namespace dft::annotate {

// The copies last as long as this object.
class Copies {
 public:
  enum class Headers { annotated, original };

  Copies(const CompilerCall& call, Annotator& annotator, Headers headers)
      : call_(call), annotator_(annotator), headers_(headers) {}

  // `source` is spelled as the compiler would see it. Nothing if neither it nor what it includes
  // gets an annotation.
  std::optional<std::string> copy_of(const std::string& source);

  const PathMap& paths() const { return paths_; }
  bool has_module_unit() const { return has_module_unit_; }
  bool has_header() const { return has_header_; }

 private:
  enum class Role { source, header };

  struct File {
    // Its path, as the compiler would spell it.
    std::string name;
    std::string text;
    bool is_source = false;
    bool is_annotated = false;
    // Whether the headers that it includes may be annotated.
    bool follows_headers = false;
    bool stays_original = false;
    // If its first include is a precompiled header, nothing may be added before this offset.
    Offset precompiled_header_end = 0;
    // The key is the offset at which the directive begins.
    std::map<Offset, File*> includes;
    std::vector<File*> includers;
    // It is empty if the file needs no copy.
    std::filesystem::path copy;
  };

  struct RedirectedText {
    std::string text;
    // Whether only the preprocessor knows some name that it will look up from the copy's folder.
    bool needs_neighbours = false;
  };

  File& add_file(const std::string& name, Role role);
  void read_includes(File& file);
  void keep_original(const std::string& name);
  std::optional<std::string> find_included(const std::string& name, bool is_quoted,
                                           const std::string& folder) const;
  std::vector<File*> place_copies(const std::string& source);
  RedirectedText with_includes_redirected(const File& file);
  void write_copy(const File& file);

  const CompilerCall& call_;
  Annotator& annotator_;
  Headers headers_;
  std::map<std::filesystem::path, File> files_;  // by location
  // The files whose includes have yet to be followed.
  std::deque<File*> unread_;
  std::optional<ScratchFolder> scratch_;
  std::size_t placed_ = 0;
  bool has_module_unit_ = false;
  bool has_header_ = false;
  PathMap paths_;
};

}  // namespace dft::annotate
