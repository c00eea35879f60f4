#include "annotate/rewrite/working_copy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "support/files.h"
#include "support/parallel.h"
#include "support/process.h"

namespace dft::annotate {
namespace {

void require_unchanged(const Change& change) {
  if (read_file(change.location) == change.before) return;
  throw InputError(DiagnosticId::file_changed,
                   fmt::format("{} changed while it was being annotated", change.path));
}

void require_writable(const Change& change) {
  // Replacing a file needs no right to write to it, but a read-only file is meant to stay as it is.
  const auto permissions = std::filesystem::status(change.location).permissions();
  const bool is_read_only =
      (permissions & std::filesystem::perms::owner_write) == std::filesystem::perms::none;
  if (!is_read_only && access(change.location.c_str(), W_OK) == 0 &&
      access(change.location.parent_path().c_str(), W_OK) == 0)
    return;
  throw InputError(
      DiagnosticId::unwritable_file,
      fmt::format("{} or its folder is read-only, so nothing was changed", change.path),
      "make it writable, exclude it, or build with `dft-cc --annotate`, which edits nothing");
}

// Hard links are names of one file, which is written once.
std::vector<const Change*> one_for_each_file(const std::vector<Change>& changes) {
  std::vector<const Change*> distinct;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const Change& change : changes) {
    struct stat status {};
    if (stat(change.location.c_str(), &status) != 0) throw unreadable(change.location);
    const bool is_new = seen.emplace(status.st_dev, status.st_ino).second;
    if (is_new) distinct.push_back(&change);
  }
  return distinct;
}

// To replace a file would part it from its other names. Such a file is overwritten, and put back if
// that fails.
void write_keeping_links(const Change& change) {
  if (std::filesystem::hard_link_count(change.location) == 1)
    return write_file(change.location, change.after);
  try {
    overwrite_file(change.location, change.after);
  } catch (const InputError&) {
    overwrite_file(change.location, change.before);
    throw;
  }
}

}  // namespace

void WorkingCopy::advance(NewTexts texts, LineMaps lines) {
  if (std::none_of(texts.begin(), texts.end(), [](const auto& text) { return text.has_value(); }))
    return;
  LoadedFiles files = project_->loaded_files();
  project_.reset();
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    if (!texts[index]) return;
    const LoadedFile old = std::move(files[index]);
    if (!originals_[index]) originals_[index] = old.text().bytes();
    files[index] = {parse_source(old.path(), old.location(), std::move(*texts[index])),
                    old.is_target};
    if (lines.empty()) return;
    if (!old.original_lines.empty()) {
      for (std::size_t& line : lines[index])
        line = old.original_lines[std::min(line, old.original_lines.size()) - 1];
    }
    files[index].original_lines = std::move(lines[index]);
  });
  project_ = std::make_unique<Project>(std::move(files));
}

std::vector<Change> WorkingCopy::changes(NewTexts texts) const {
  const Files& files = project_->files();
  std::vector<Change> changes(files.size());
  texts.resize(files.size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    const SourceFile& file = *files[index];
    if (!file.is_target || (!texts[index] && !originals_[index])) return;
    changes[index] = {file.path(), file.location(),
                      originals_[index] ? *originals_[index] : std::string(file.text().bytes()),
                      texts[index] ? std::move(*texts[index]) : std::string(file.text().bytes())};
  });
  const auto is_idle = [](const Change& change) { return change.after == change.before; };
  changes.erase(std::remove_if(changes.begin(), changes.end(), is_idle), changes.end());
  return changes;
}

void save(const std::vector<Change>& changes) {
  parallel_for(changes.size(), [&](std::size_t index, std::size_t) {
    require_writable(changes[index]);
    require_unchanged(changes[index]);
  });
  std::set<std::filesystem::path> folders;
  for (const Change& change : changes) folders.insert(change.location.parent_path());
  for (const std::filesystem::path& folder : folders) remove_abandoned_drafts(folder);

  const std::vector<const Change*> distinct = one_for_each_file(changes);
  parallel_for(distinct.size(), [&](std::size_t index, std::size_t) {
    require_unchanged(*distinct[index]);
    write_keeping_links(*distinct[index]);
  });
}

std::string as_patch(const std::vector<Change>& changes) {
  const TemporaryFolder folder("dft-annotate");
  std::vector<std::string> patches(changes.size());
  parallel_for(changes.size(), [&](std::size_t index, std::size_t) {
    const std::filesystem::path after = folder.path() / std::to_string(index);
    write_file(after, changes[index].after);
    // The tab tells `patch` where a name with spaces ends.
    const std::string name = std::filesystem::proximate(changes[index].location).native() + '\t';
    ProcessResult diff = run_captured(Command({"diff", "-u", "--label", "a/" + name, "--label",
                                               "b/" + name, changes[index].location, after}));
    if (diff.shell_status() != 1)
      throw InputError(DiagnosticId::diff_failed, fmt::format("diff {}", diff.describe()));
    patches[index] = std::move(diff.out);
  });
  return fmt::format("{}", fmt::join(patches, ""));
}

}  // namespace dft::annotate
