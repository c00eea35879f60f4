#include "annotate/compile/project_cache.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "annotate/compile/cache.h"
#include "annotate/compile/encoding.h"
#include "support/files.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

// A project of this size is analysed whole in about a tenth of a second, so its cache is always
// exact.
constexpr std::uintmax_t small_project_bytes = 2U << 20U;
// Each edited file is parsed with all its headers. Beyond this many, the whole project is the
// better bargain.
constexpr std::size_t most_edits = 16;

// Each edit adds to the file of results, and only an analysis of the whole project clears it out.
// That is done when it is this many times the size of the sources.
constexpr std::uintmax_t largest_results_ratio = 8;

constexpr const char* index_name = "index";
constexpr const char* results_name = "results";
constexpr const char* lock_name = "lock";

// A source's location, then the members of its Entry. Every compile reads all rows, so they carry
// no names.
using IndexRow =
    std::tuple<std::string, Digest, Digest, bool, std::uint64_t, std::uint64_t, Digest>;
// The cache's key, whether the cache is provisional, and the rows.
using IndexFile = std::tuple<Digest, bool, std::vector<IndexRow>>;

struct FileState {
  Digest stamp = 0;
  std::uintmax_t size = 0;
};

FileState state_of(const fs::path& file) {
  struct stat status {};
  stat(file.c_str(), &status);
  return {digest_of(fmt::format("{} {} {} {}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                                status.st_ctim.tv_nsec)),
          static_cast<std::uintmax_t>(status.st_size)};
}

Digest key_of(const fs::path& root) {
  return digest_of(fmt::format("{} {}", state_of("/proc/self/exe").stamp,
                               state_of(root / settings_file_name).stamp));
}

}  // namespace

ProjectCache::ProjectCache(const fs::path& root) : folder_(folder_for(root)), key_(key_of(root)) {
  workspace_ = whole_project(root);
  if (folder_) {
    std::error_code unwritable;
    fs::create_directory(*folder_, unwritable);
    // This tells prune_cache() that the project is in use.
    fs::last_write_time(*folder_, fs::file_time_type::clock::now(), unwritable);
  }
  update(Need::safe);
}

std::optional<fs::path> ProjectCache::folder_for(const fs::path& root) {
  const std::optional<fs::path> cache = annotation_cache();
  if (!cache) return std::nullopt;
  return *cache / ("project-" + as_hex(digest_of(root.native())));
}

void ProjectCache::make_exact() {
  if (is_provisional_) update(Need::exact);
}

bool ProjectCache::was_edited(const fs::path& location) const {
  const auto entry = entries_.find(location);
  return entry != entries_.end() && entry->second.was_edited;
}

Digest ProjectCache::text_digest(const fs::path& location) const {
  const auto entry = entries_.find(location);
  return entry == entries_.end() ? 0 : entry->second.text;
}

Digest ProjectCache::all_texts_digest() const {
  std::string digests;
  for (const auto& [location, entry] : entries_) digests += as_hex(entry.text);
  return digest_of(digests);
}

std::optional<SourceResult> ProjectCache::result_for(const fs::path& location) {
  if (entries_.count(location) == 0) return std::nullopt;
  std::optional<SourceResult> result = read_result(location);
  if (result) return result;
  // Another process is replacing the results, or else they are damaged.
  const FileLock lock(file_named(lock_name));
  load();
  result = read_result(location);
  if (result) return result;
  analyse(take_snapshot().stamps);
  return read_result(location);
}

ProjectCache::Snapshot ProjectCache::take_snapshot() const {
  Snapshot snapshot;
  std::size_t known = 0;
  for (const Input& input : workspace_.inputs) {
    const FileState state = state_of(input.location);
    const auto entry = entries_.find(input.location);
    if (entry != entries_.end()) ++known;
    if (entry == entries_.end() || entry->second.stamp != state.stamp) {
      snapshot.edited.push_back(snapshot.stamps.size());
    }
    snapshot.stamps.push_back(state.stamp);
    snapshot.bytes += state.size;
  }
  snapshot.has_lost_files = known < entries_.size();
  return snapshot;
}

bool ProjectCache::is_current(const Snapshot& sources, Need need) const {
  if (need == Need::exact && is_provisional_) return false;
  return sources.edited.empty() && !sources.has_lost_files;
}

void ProjectCache::update(Need need) {
  // Most compiles find nothing to do, and need not wait for each other to see that.
  load();
  Snapshot sources = take_snapshot();
  if (is_current(sources, need)) return;

  const FileLock lock(file_named(lock_name));
  // Another process may have done the work while this one waited for the lock.
  if (folder_ && state_of(file_named(index_name)).stamp != loaded_index_stamp_) {
    load();
    sources = take_snapshot();
    if (is_current(sources, need)) return;
  }

  if (can_annotate_edits_alone(sources)) {
    const bool is_safe = annotate_edits(sources);
    if (is_safe && (need == Need::safe || !is_provisional_)) {
      save();
      return;
    }
  }
  analyse(sources.stamps);
}

bool ProjectCache::can_annotate_edits_alone(const Snapshot& sources) const {
  if (entries_.empty() || sources.has_lost_files) return false;
  const bool is_bloated =
      state_of(file_named(results_name)).size > largest_results_ratio * sources.bytes;
  return !is_bloated && sources.bytes > small_project_bytes && sources.edited.size() <= most_edits;
}

// Returns false at the first edit that needs the rest of the project.
bool ProjectCache::annotate_edits(const Snapshot& sources) {
  for (const std::size_t index : sources.edited) {
    const Input& input = workspace_.inputs[index];
    const bool is_new = entries_.count(input.location) == 0;
    const std::optional<SourceResult> earlier =
        is_new ? SourceResult() : read_result(input.location);
    if (!earlier) return false;
    std::optional<SourceResult> result = analyse_edit(part_around(input, *earlier), *earlier);
    if (!result) return false;
    if (result->token_digest != earlier->token_digest) is_provisional_ = true;
    remember(input.location, sources.stamps[index], std::move(*result));
    entries_.at(input.location).was_edited = true;
  }
  return true;
}

// The edited file, and the files that analyse_edit() needs beside it.
Workspace ProjectCache::part_around(const Input& input, const SourceResult& earlier) {
  Workspace part;
  part.settings = workspace_.settings;
  part.inputs.push_back(input);
  std::set<std::string> seen{input.location};
  const auto add = [&](const std::string& location, bool is_target) {
    const bool is_new = seen.insert(location).second;
    if (is_new) part.inputs.push_back({location, location, is_target});
  };
  const auto add_as_context = [&](const std::vector<std::string>& locations) {
    for (const std::string& location : locations) add(location, /*is_target=*/false);
  };
  for (const std::string& location : earlier.lifecycle_files) {
    add(location, !part.settings.excludes(location));
  }
  add_as_context(earlier.includes);
  // The list grows as the includes of each file in it are added.
  for (std::size_t next = 1; next < part.inputs.size(); ++next) {
    const std::optional<SourceResult> header = read_result(part.inputs[next].location);
    if (header) add_as_context(header->includes);
  }
  add_as_context(earlier.namesake_files);
  return part;
}

void ProjectCache::analyse(const std::vector<Digest>& stamps) {
  std::map<std::string, SourceResult> results = analyse_project(workspace_);
  entries_.clear();
  unsaved_.clear();
  for (std::size_t index = 0; index < stamps.size(); ++index) {
    const std::string& location = workspace_.inputs[index].location.native();
    remember(location, stamps[index], std::move(results.at(location)));
  }
  is_provisional_ = false;
  has_analysed_ = true;
  if (!folder_) return;
  std::error_code gone;
  fs::remove(file_named(results_name), gone);
  save();
  prune_cache(folder_->parent_path(), *folder_);
}

void ProjectCache::remember(const std::string& location, Digest stamp, SourceResult result) {
  entries_[location] = {stamp, result.text ? digest_of(*result.text) : 0};
  unsaved_[location] = std::move(result);
}

std::optional<SourceResult> ProjectCache::read_result(const std::string& location) {
  const auto unsaved = unsaved_.find(location);
  if (unsaved != unsaved_.end()) return unsaved->second;
  const auto found = entries_.find(location);
  if (found == entries_.end()) return std::nullopt;
  const Entry& entry = found->second;
  std::string bytes(entry.size, '\0');
  results_.clear();
  results_.seekg(static_cast<std::streamoff>(entry.offset));
  results_.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return digest_of(bytes) == entry.checksum ? decode<SourceResult>(bytes) : std::nullopt;
}

fs::path ProjectCache::file_named(const char* name) const {
  return folder_ ? *folder_ / name : fs::path();
}

void ProjectCache::load() {
  entries_.clear();
  unsaved_.clear();
  if (!folder_) return;
  loaded_index_stamp_ = state_of(file_named(index_name)).stamp;
  const std::optional<IndexFile> index = read_encoded<IndexFile>(file_named(index_name));
  if (!index) return;
  const auto& [key, is_provisional, rows] = *index;
  if (key != key_) return;
  is_provisional_ = is_provisional;
  for (const auto& [location, stamp, text, was_edited, offset, size, checksum] : rows) {
    entries_.emplace_hint(entries_.end(), location,
                          Entry{stamp, text, was_edited, offset, size, checksum});
  }
  results_ = std::ifstream(file_named(results_name), std::ios::binary);
}

// Appends the new results, and writes the index. What cannot be saved, as on a full disk, stays in
// memory.
void ProjectCache::save() {
  if (!folder_) return;
  const fs::path file = file_named(results_name);

  std::uint64_t end = state_of(file).size;
  std::ofstream stream(file, std::ios::binary | std::ios::app);
  for (const auto& [location, result] : unsaved_) {
    const std::string bytes = encode(result);
    Entry& entry = entries_.at(location);
    entry.offset = end;
    entry.size = bytes.size();
    entry.checksum = digest_of(bytes);
    stream << bytes;
    end += bytes.size();
  }
  stream.close();
  if (!stream) return;
  std::vector<IndexRow> rows;
  rows.reserve(entries_.size());
  for (const auto& [location, each] : entries_) {
    rows.emplace_back(location, each.stamp, each.text, each.was_edited, each.offset, each.size,
                      each.checksum);
  }
  write_encoded(file_named(index_name), IndexFile(key_, is_provisional_, std::move(rows)));
}

}  // namespace dft::annotate
