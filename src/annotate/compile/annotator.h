// Gives the annotated text of any source or header that one compile needs, whichever project it
// belongs to, and remembers which texts it gave. A file that is in no project is analysed with the
// files beside it, and is not cached.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "annotate/compile/project_cache.h"

namespace dft::annotate {

// When the annotations must be exact, so that a provisional cache will not do (see
// project_cache.h).
enum class Exactness {
  // Not before the link, which rebuilds the object if its annotations turn out to differ.
  at_link,
  // Now, unless the source is the edited one. The object is new, and so may be all the others,
  // which the link should not have to rebuild.
  unless_edited,
  always,
};

// A source that went into an object, and with which annotations.
struct UsedSource {
  std::string root;
  std::string location;
  Digest text = 0;
};

struct AnnotatedText {
  // Nothing if the file gets no annotation.
  std::optional<std::string> text;
  // Whether the headers that it includes may be annotated.
  bool follows_headers = false;
};

class Annotator {
 public:
  Annotator(Exactness exactness, std::vector<Diagnostic>& warnings)
      : exactness_(exactness), warnings_(warnings) {}

  // If the source gets no annotation, a warning gives the reason, unless it needs none or the
  // settings say so.
  AnnotatedText source_text(const std::filesystem::path& source);
  // These two know only the projects of the sources that have been asked for.
  AnnotatedText header_text(const std::filesystem::path& location);
  bool is_in_project(const std::filesystem::path& location) const;

  // What the calls so far have used.
  const std::vector<UsedSource>& used_sources() const { return used_sources_; }
  const std::set<std::filesystem::path>& settings_files() const { return settings_files_; }
  const std::map<std::filesystem::path, ProjectCache>& projects() const { return projects_; }

 private:
  AnnotatedText loose_source_text(const std::filesystem::path& location);
  std::optional<SourceResult> result_in_project(const std::filesystem::path& root,
                                                const std::filesystem::path& location);

  Exactness exactness_;
  std::vector<Diagnostic>& warnings_;
  std::map<std::filesystem::path, ProjectCache> projects_;  // by root
  std::map<std::string, SourceResult> loose_files_;         // those in no project, by location
  std::vector<UsedSource> used_sources_;
  std::set<std::filesystem::path> settings_files_;
};

}  // namespace dft::annotate
