#include "annotate/compile/project_cache.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>
#include <set>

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

// Location, then the fields of a Record.
using IndexRow =
    std::tuple<std::string, Digest, Digest, bool, std::uint64_t, std::uint64_t, Digest>;
// The basis, whether the cache is provisional, and the rows.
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

Digest basis_of(const fs::path& root) {
  return digest_of(fmt::format("{} {}", state_of("/proc/self/exe").stamp,
                               state_of(root / settings_file_name).stamp));
}

}  // namespace

ProjectCache::ProjectCache(const fs::path& root)
    : folder_(folder_for(root)), basis_(basis_of(root)) {
  workspace_ = whole_project(root);
  if (folder_) {
    std::error_code unwritable;
    fs::create_directory(*folder_, unwritable);
    fs::last_write_time(*folder_, fs::file_time_type::clock::now(),
                        unwritable);  // for prune_cache()
  }
  update(false);
}

std::optional<fs::path> ProjectCache::folder_for(const fs::path& root) {
  const std::optional<fs::path> cache = annotation_cache();
  return cache ? std::optional(*cache / ("project-" + as_hex(digest_of(root.native()))))
               : std::nullopt;
}

void ProjectCache::make_exact() {
  if (is_provisional_) update(true);
}

bool ProjectCache::was_edited(const fs::path& location) const {
  const auto record = records_.find(location);
  return record != records_.end() && record->second.was_edited;
}

Digest ProjectCache::text_digest(const fs::path& location) const {
  const auto record = records_.find(location);
  return record == records_.end() ? 0 : record->second.text;
}

Digest ProjectCache::all_texts_digest() const {
  std::string digests;
  for (const auto& [location, record] : records_) digests += as_hex(record.text);
  return digest_of(digests);
}

std::optional<SourceResult> ProjectCache::result_for(const fs::path& location) {
  if (records_.count(location) == 0) return std::nullopt;
  if (std::optional<SourceResult> result = read_result(location)) return result;
  // Another process is replacing the results, or else they are damaged.
  const FileLock lock(folder_ ? *folder_ / "lock" : fs::path());
  load();
  if (std::optional<SourceResult> result = read_result(location)) return result;
  analyse(survey().stamps);
  return read_result(location);
}

ProjectCache::Survey ProjectCache::survey() const {
  Survey survey;
  std::size_t known = 0;
  for (const Input& input : workspace_.inputs) {
    const FileState state = state_of(input.location);
    const auto record = records_.find(input.location);
    if (record != records_.end()) ++known;
    if (record == records_.end() || record->second.stamp != state.stamp)
      survey.edited.push_back(survey.stamps.size());
    survey.stamps.push_back(state.stamp);
    survey.bytes += state.size;
  }
  survey.has_lost_files = known < records_.size();
  return survey;
}

void ProjectCache::update(bool must_be_exact) {
  const auto is_current = [&](const Survey& files) {
    return files.edited.empty() && !files.has_lost_files && !(must_be_exact && is_provisional_);
  };
  // Most compiles find nothing to do, and need not wait for each other to see that.
  load();
  Survey files = survey();
  if (is_current(files)) return;
  const FileLock lock(folder_ ? *folder_ / "lock" : fs::path());
  if (folder_ && state_of(*folder_ / "index").stamp != loaded_index_) {
    load();
    files = survey();
    if (is_current(files)) return;
  }

  // Each edit adds to the file of results, and only an analysis of the whole project clears it out.
  const bool is_bloated = folder_ && state_of(*folder_ / "results").size > 8 * files.bytes;
  bool is_done = !records_.empty() && !files.has_lost_files && !is_bloated &&
                 files.bytes > small_project_bytes && files.edited.size() <= most_edits;
  for (const std::size_t index : files.edited) {
    if (is_done) is_done = annotate_edit(workspace_.inputs[index], files.stamps[index]);
  }
  if (is_done && !(must_be_exact && is_provisional_)) {
    save(false);
  } else {
    analyse(files.stamps);
  }
}

// Returns whether that could be done without the rest of the project.
bool ProjectCache::annotate_edit(const Input& input, Digest stamp) {
  const bool is_new = records_.count(input.location) == 0;
  const std::optional<SourceResult> earlier = is_new ? SourceResult() : read_result(input.location);
  if (!earlier) return false;
  std::optional<SourceResult> result = analyse_edit(part_around(input, *earlier), *earlier);
  if (!result) return false;
  is_provisional_ |= result->shape != earlier->shape;
  remember(input.location, stamp, std::move(*result));
  records_.at(input.location).was_edited = true;
  return true;
}

Workspace ProjectCache::part_around(const Input& input, const SourceResult& earlier) {
  Workspace part{workspace_.settings, true, true, true, {input}};
  std::set<std::string> seen{input.location};
  const auto add = [&](const std::vector<std::string>& locations, bool are_targets) {
    for (const std::string& location : locations) {
      const bool is_unseen = seen.insert(location).second;
      if (is_unseen)
        part.inputs.push_back(
            {location, location, are_targets && !part.settings.excludes(location)});
    }
  };
  add(earlier.partners, true);
  add(earlier.includes, false);
  for (std::size_t next = 1; next < part.inputs.size(); ++next) {
    if (const std::optional<SourceResult> header = read_result(part.inputs[next].location))
      add(header->includes, false);
  }
  add(earlier.namesakes, false);
  return part;
}

void ProjectCache::analyse(const std::vector<Digest>& stamps) {
  std::map<std::string, SourceResult> results = analyse_project(workspace_);
  records_.clear();
  unsaved_.clear();
  for (std::size_t index = 0; index < stamps.size(); ++index) {
    const std::string& location = workspace_.inputs[index].location.native();
    remember(location, stamps[index], std::move(results.at(location)));
  }
  is_provisional_ = false;
  has_analysed_ = true;
  save(true);
  if (folder_) prune_cache(folder_->parent_path(), *folder_);
}

void ProjectCache::remember(const std::string& location, Digest stamp, SourceResult result) {
  records_[location] = {stamp, result.text ? digest_of(*result.text) : 0};
  unsaved_[location] = std::move(result);
}

std::optional<SourceResult> ProjectCache::read_result(const std::string& location) {
  if (const auto unsaved = unsaved_.find(location); unsaved != unsaved_.end())
    return unsaved->second;
  const auto found = records_.find(location);
  if (found == records_.end()) return std::nullopt;
  const Record& record = found->second;
  std::string bytes(record.size, '\0');
  results_.clear();
  results_.seekg(static_cast<std::streamoff>(record.offset));
  results_.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return digest_of(bytes) == record.checksum ? decode<SourceResult>(bytes) : std::nullopt;
}

void ProjectCache::load() {
  records_.clear();
  unsaved_.clear();
  if (!folder_) return;
  loaded_index_ = state_of(*folder_ / "index").stamp;
  const std::optional<IndexFile> index = read_encoded<IndexFile>(*folder_ / "index");
  if (!index || std::get<0>(*index) != basis_) return;
  is_provisional_ = std::get<1>(*index);
  for (const auto& [location, stamp, text, was_edited, offset, size, checksum] :
       std::get<2>(*index))
    records_.emplace_hint(records_.end(), location,
                          Record{stamp, text, was_edited, offset, size, checksum});
  results_ = std::ifstream(*folder_ / "results", std::ios::binary);
}

// What cannot be saved, as on a full disk, stays in memory.
void ProjectCache::save(bool replaces_results) {
  if (!folder_) return;
  const fs::path file = *folder_ / "results";
  std::error_code gone;
  if (replaces_results) fs::remove(file, gone);
  std::uint64_t end = state_of(file).size;
  std::ofstream stream(file, std::ios::binary | std::ios::app);
  for (const auto& [location, result] : unsaved_) {
    const std::string bytes = encode(result);
    Record& record = records_.at(location);
    record.offset = end;
    record.size = bytes.size();
    record.checksum = digest_of(bytes);
    stream << bytes;
    end += bytes.size();
  }
  stream.close();
  std::vector<IndexRow> rows;
  rows.reserve(records_.size());
  for (const auto& [location, each] : records_)
    rows.emplace_back(location, each.stamp, each.text, each.was_edited, each.offset, each.size,
                      each.checksum);
  if (stream)
    write_encoded(*folder_ / "index", IndexFile(basis_, is_provisional_, std::move(rows)));
}

}  // namespace dft::annotate
