// The files of a project while they are being rewritten, in passes that each see the result of the
// last.
#pragma once

#include <memory>

#include "annotate/model/project.h"

namespace dft::annotate {

struct Change {
  std::string path;
  std::filesystem::path location;
  std::string before;
  std::string after;
};

// New texts, by the position of their files in the project.
using NewTexts = std::vector<std::optional<std::string>>;

// Likewise, for SourceFile::original_lines.
using LineMaps = std::vector<std::vector<std::size_t>>;

class Draft {
 public:
  explicit Draft(Files files)
      : project_(std::make_unique<Project>(std::move(files))),
        originals_(project_->files().size()) {}

  const Project& project() const { return *project_; }
  std::shared_ptr<const Project> release() && { return std::move(project_); }
  // Parses the new texts, and analyses the project again. What referred to the old project is
  // invalid.
  void advance(NewTexts texts, LineMaps lines = {});
  // Nothing if the file has not changed.
  const std::optional<std::string>& original(std::size_t index) const { return originals_[index]; }
  // Every target file that differs from its original, with `texts` as the last pass.
  std::vector<Change> changes(NewTexts texts) const;

 private:
  std::unique_ptr<Project> project_;
  NewTexts originals_;  // of the files that have changed
};

}  // namespace dft::annotate
