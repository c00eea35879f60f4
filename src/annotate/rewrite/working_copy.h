// Holds the files of a project while they are rewritten in memory, in passes that each see the
// result of the one before. Only save() writes to the user's files.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "annotate/analysis/project.h"

namespace dft::annotate {

// A file's text before and after. `path` is as shown to the user, and `location` is absolute.
struct Change {
  std::string path;
  std::filesystem::path location;
  std::string before;
  std::string after;
};

// The outcome of one pass for one file.
struct Revision {
  std::string text;
  // See Edits::original_lines(). If it is empty, messages count the lines of the new text.
  std::vector<std::size_t> original_lines{};
};

// A revision for each file that a pass changes, at the file's position in the project.
using Revisions = std::vector<std::optional<Revision>>;

// Calls `revise` for each file of the project, on several threads.
Revisions revise_files(const Project& project,
                       const std::function<std::optional<Revision>(const SourceFile&)>& revise);

// Whether the user has named the file, and it could be parsed.
inline bool can_rewrite(const SourceFile& file) { return file.is_target && !file.parsed->refusal; }

class WorkingCopy {
 public:
  explicit WorkingCopy(LoadedFiles files)
      : project_(std::make_unique<Project>(std::move(files))),
        originals_(project_->files().size()) {}

  const Project& project() const { return *project_; }
  std::shared_ptr<const Project> release() && { return std::move(project_); }
  // Parses the revised files, and analyses the project again. Every reference into the old project
  // is then invalid.
  void advance(Revisions revisions);
  // The text that was read from disk, if the file has changed since.
  const std::optional<std::string>& original(FileIndex file) const { return originals_[file]; }
  // Every target file that differs from its original. A last pass can be given here in place of
  // advance(), which spares parsing its result.
  std::vector<Change> changes(Revisions last_pass = {}) const;

 private:
  std::unique_ptr<Project> project_;
  std::vector<std::optional<std::string>> originals_;
};

// Each file is replaced atomically, unless it has hard links. Throws InputError, before the first
// write if it can, when a file is read-only or is no longer what was read.
void save(const std::vector<Change>& changes);

// A unified diff that `patch -p1` and `git apply` take.
std::string as_patch(const std::vector<Change>& changes);

}  // namespace dft::annotate
