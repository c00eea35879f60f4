// The annotated text of any source that a compile needs, whichever project it belongs to.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "annotate/compile/project_cache.h"

namespace dft::annotate {

// When a provisional cache will not do; see project_cache.h.
enum class Exactness {
  at_link,        // the link will rebuild the object, should its annotations turn out to differ
  unless_edited,  // the object is new, and so may be all the others, which the link should not have to rebuild
  always,
};

// A source that went into an object, and with which annotations.
struct UsedSource {
  std::string root;
  std::string location;
  Digest text = 0;
};

class Annotator {
 public:
  Annotator(Exactness exactness, std::vector<Diagnostic>& warnings) : exactness_(exactness), warnings_(warnings) {}

  // With the markers of renumber.h. Nothing if the source gets no annotation; unless it needs none, or the settings
  // say so, a warning then gives the reason.
  std::optional<std::string> text_of(const std::filesystem::path& source);

  // Of the calls so far:
  const std::vector<UsedSource>& used_sources() const { return used_sources_; }
  const std::set<std::filesystem::path>& settings_files() const { return settings_files_; }
  const std::map<std::filesystem::path, ProjectCache>& projects() const { return projects_; }

 private:
  std::optional<SourceResult> result_in_project(const std::filesystem::path& root,
                                                const std::filesystem::path& location);

  Exactness exactness_;
  std::vector<Diagnostic>& warnings_;
  std::map<std::filesystem::path, ProjectCache> projects_;  // by root
  std::vector<UsedSource> used_sources_;
  std::set<std::filesystem::path> settings_files_;
};

}  // namespace dft::annotate
