// The files of a project while they are being rewritten in memory, in passes that each see the
// result of the last; and how the changes are then saved or shown.
#pragma once

#include <memory>

#include "annotate/analysis/project.h"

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

class WorkingCopy {
 public:
  explicit WorkingCopy(LoadedFiles files)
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

// Each file is replaced atomically, unless it has hard links. Throws InputError, before the first
// write if it can, when a file is read-only or is no longer what was read.
void save(const std::vector<Change>& changes);

// A unified diff that `patch -p1` and `git apply` take.
std::string as_patch(const std::vector<Change>& changes);

}  // namespace dft::annotate
