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
  const bool may_write = access(change.location.c_str(), W_OK) == 0 &&
                         access(change.location.parent_path().c_str(), W_OK) == 0;
  if (may_write && !is_read_only) return;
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
    const int failure = stat(change.location.c_str(), &status);
    if (failure != 0) throw unreadable(change.location);
    const bool is_new = seen.emplace(status.st_dev, status.st_ino).second;
    if (is_new) distinct.push_back(&change);
  }
  return distinct;
}

// To replace a file would part it from its other names. Such a file is overwritten, and put back if
// that fails.
void write_keeping_links(const Change& change) {
  if (std::filesystem::hard_link_count(change.location) == 1) {
    write_file(change.location, change.after);
    return;
  }
  try {
    overwrite_file(change.location, change.after);
  } catch (const InputError&) {
    overwrite_file(change.location, change.before);
    throw;
  }
}

// Parses a revision of `old`. Its line numbers lead back through all passes to the user's file.
LoadedFile parse_revision(const LoadedFile& old, Revision revision) {
  const std::vector<std::size_t>& earlier = old.original_lines;
  if (!earlier.empty()) {
    for (std::size_t& line : revision.original_lines) {
      line = earlier[std::min(line, earlier.size()) - 1];
    }
  }
  return {parse_source(old.path(), old.location(), std::move(revision.text)), old.is_target,
          std::move(revision.original_lines)};
}

}  // namespace

Revisions revise_files(const Project& project,
                       const std::function<std::optional<Revision>(const SourceFile&)>& revise) {
  Revisions revisions(project.files().size());
  parallel_for(revisions.size(), [&](std::size_t index, std::size_t) {
    revisions[index] = revise(*project.files()[index]);
  });
  return revisions;
}

void WorkingCopy::advance(Revisions revisions) {
  const auto is_revised = [](const std::optional<Revision>& each) { return each.has_value(); };
  if (std::none_of(revisions.begin(), revisions.end(), is_revised)) return;
  LoadedFiles files = project_->loaded_files();
  // The old analysis goes first, so that two are never in memory at once.
  project_.reset();
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    std::optional<Revision>& revision = revisions[index];
    if (!revision) return;
    if (!originals_[index]) originals_[index] = files[index].text().bytes();
    files[index] = parse_revision(files[index], std::move(*revision));
  });
  project_ = std::make_unique<Project>(std::move(files));
}

std::vector<Change> WorkingCopy::changes(Revisions last_pass) const {
  const Files& files = project_->files();
  std::vector<Change> changes(files.size());
  last_pass.resize(files.size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    const SourceFile& file = *files[index];
    const std::optional<std::string>& original = originals_[index];
    std::optional<Revision>& revision = last_pass[index];
    if (!file.is_target || (!revision && !original)) return;
    const std::string_view current = file.text().bytes();
    changes[index] = {file.path(), file.location(), original ? *original : std::string(current),
                      revision ? std::move(revision->text) : std::string(current)};
  });
  const auto is_unchanged = [](const Change& change) { return change.after == change.before; };
  changes.erase(std::remove_if(changes.begin(), changes.end(), is_unchanged), changes.end());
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
    constexpr int files_differ = 1;
    if (diff.shell_status() != files_differ) {
      throw InputError(DiagnosticId::diff_failed, fmt::format("diff {}", diff.describe()));
    }
    patches[index] = std::move(diff.out);
  });
  return fmt::format("{}", fmt::join(patches, ""));
}

}  // namespace dft::annotate
