#include "report/profile/file_table.h"

#include <algorithm>
#include <functional>

#include "dftracer/launchers.h"
#include "report/profile/file_patterns.h"
#include "support/text.h"
#include "support/units.h"

namespace dft::report {
namespace {

// How many more entries a full table takes for each scope but the widest.
constexpr std::size_t entries_in_reserve = 1'500;

bool contains_any(std::string_view path, WordList parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [path](std::string_view part) { return contains(path, part); });
}

// The interpreter looks for these beside itself as it starts.
bool is_pythons_setting(std::string_view path) {
  return ends_with(path, "/pyvenv.cfg") || ends_with(path, "/pybuilddir.txt") ||
         ends_with(path, "._pth");
}

bool is_library(std::string_view path) {
  return ends_with(path, ".so") || ends_with(path, ".py") || is_pythons_setting(path) ||
         contains_any(path, {".so.", "/site-packages", "/dist-packages", "/lib/python"}) ||
         starts_with_any(path, {"/usr/lib/", "/usr/lib64/", "/usr/local/lib/", "/lib/", "/lib64/"});
}

// An MPI library's scratch files, and its settings.
bool belongs_to_mpi(std::string_view path) {
  return dftracer::is_launchers_scratch(path) ||
         contains_any(path, {"/.openmpi/", "/.pmix/", "/share/openmpi/", "/etc/openmpi"});
}

bool belongs_to_system(std::string_view path) {
  if (starts_with(path, "/dev/shm/")) return false;
  // An environment of conda or Spack has its own.
  if (ends_with(path, "/openssl.cnf")) return true;
  return starts_with_any(
      path, {"/etc/", "/usr/share/", "/usr/bin/", "/run/udev/", "/proc/", "/sys/", "/dev/"});
}

// Adds all that the part knows, but for its processes.
void add_part(File& whole, const File& part, const std::vector<LabelId>& our_label = {}) {
  whole.add_calls(part, our_label);
  if (part.exists) whole.exists = true;
  if (part.used_as_folder) whole.used_as_folder = true;
  whole.busy_time += part.busy_time;
  whole.most_time = std::max(whole.most_time, part.most_time);
}

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  calls += other.calls;
  time += other.time;
  bytes += other.bytes;
  return *this;
}

void Requests::add(std::uint64_t calls, std::uint64_t bytes_each) {
  std::size_t bucket = 0;
  while (bytes_each > size_buckets[bucket].most_bytes) ++bucket;
  by_size[bucket] += calls;
}

Requests& Requests::operator+=(const Requests& other) {
  for (std::size_t bucket = 0; bucket < by_size.size(); ++bucket) {
    by_size[bucket] += other.by_size[bucket];
  }
  sequential += other.sequential;
  of_known_order += other.of_known_order;
  return *this;
}

std::string_view to_string(FileKind kind) {
  if (kind == FileKind::data) return "data";
  return kind == FileKind::library ? "library" : "system";
}

std::string_view to_string(PathType type) {
  if (type == PathType::file) return "file";
  return type == PathType::folder ? "folder" : "missing";
}

std::string counted_paths(std::uint64_t count, PathType type) {
  return counted(count, type == PathType::missing ? "missing path" : to_string(type));
}

Cost File::cost(OperationSet operations) const {
  Cost sum;
  for (const auto& [key, part] : costs) {
    const auto [function, operation] = key;
    if (operations.has(operation)) sum += part;
  }
  return sum;
}

FileKind File::kind() const {
  if (belongs_to_mpi(path)) return FileKind::system;
  if (contains(path, "/__pycache__")) return FileKind::library;
  // Whatever else a program writes is its data, as a library is to a linker.
  if (cost(any_write).bytes != 0) return FileKind::data;
  if (is_library(path)) return FileKind::library;
  return belongs_to_system(path) ? FileKind::system : FileKind::data;
}

PathType File::type() const {
  if (cost(any_transfer).calls != 0) return PathType::file;
  if (!exists) return PathType::missing;
  return used_as_folder ? PathType::folder : PathType::file;
}

void File::add_calls(const File& other, const std::vector<LabelId>& our_label) {
  reads += other.reads;
  writes += other.writes;
  for (const auto& [key, part] : other.costs) {
    const auto [function, operation] = key;
    costs[{our_label.empty() ? function : our_label[function], operation}] += part;
  }
}

void PoolMembers::add(std::string_view path) {
  hashes_.push_back(std::hash<std::string_view>()(path));
}

void PoolMembers::add(const PoolMembers& others) {
  hashes_.insert(hashes_.end(), others.hashes_.begin(), others.hashes_.end());
  // Thousands of processes may bring the same files.
  if (hashes_.size() > 2 * settled_size_) settle();
}

void PoolMembers::settle() {
  if (hashes_.size() == settled_size_) return;
  std::sort(hashes_.begin(), hashes_.end());
  hashes_.erase(std::unique(hashes_.begin(), hashes_.end()), hashes_.end());
  settled_size_ = hashes_.size();
}

bool PoolMembers::has_any_of(const PoolMembers& others) const {
  return std::any_of(others.hashes_.begin(), others.hashes_.end(), [this](std::size_t hash) {
    return std::binary_search(hashes_.begin(), hashes_.end(), hash);
  });
}

// What a pool of this scope would be called if the path were its only member.
std::string FileTable::name_in(Scope scope, std::string_view path) {
  if (scope == Scope::all) return "*";
  if (scope == Scope::folder) return std::string(path.substr(0, path.rfind('/') + 1)) + "*";
  return std::string(path);
}

FileId FileTable::make_entry(std::string path) {
  files_.push_back({std::move(path), 1});
  return static_cast<FileId>(files_.size() - 1);
}

FileId FileTable::make_own_entry(std::string_view path) {
  const FileId id = make_entry(std::string(path));
  ids_.emplace(path, id);
  return id;
}

// Whether a full table still lists a file of this numbered pattern. A few inputs thus keep their
// names, even if they are opened after a flood of other files.
bool FileTable::has_room_for(const std::string& pattern) const {
  constexpr std::size_t most_late_entries_of_a_pattern = 64;
  if (ids_.size() >= most_files + entries_in_reserve) return false;
  const auto late = late_entries_.find(pattern);
  return late == late_entries_.end() || late->second < most_late_entries_of_a_pattern;
}

// The narrowest pool for which there is room. Its path is widened to match this one too. `pattern`
// is the path's numbered pattern.
FileId FileTable::pool_for(std::string_view path, std::string_view pattern, Scope narrowest) {
  const std::pair<Scope, std::size_t> most_pools[] = {
      {Scope::pattern, entries_in_reserve},
      {Scope::folder, 2 * entries_in_reserve},
      {Scope::all, std::numeric_limits<std::size_t>::max()}};
  for (const auto& [scope, most] : most_pools) {
    if (scope < narrowest) continue;
    const std::string name = name_in(scope, path);
    const std::pair key(scope, name_in(scope, pattern));
    const auto known = pool_ids_.find(key);
    if (known != pool_ids_.end()) {
      File& pool = files_[known->second];
      pool.path = common_pattern(pool.path, name);
      return known->second;
    }
    if (pools_.size() >= most) continue;
    const FileId id = make_entry(name);
    pool_ids_.emplace(key, id);
    pools_.emplace(id, Pool{scope});
    return id;
  }
  return no_file;
}

FileId FileTable::add(std::string_view path) {
  const auto known = ids_.find(std::string(path));
  if (known != ids_.end()) return known->second;
  if (ids_.size() < most_files) return make_own_entry(path);

  const std::string pattern = numbered_pattern(path);
  if (has_room_for(pattern)) {
    ++late_entries_[pattern];
    return make_own_entry(path);
  }
  const FileId id = pool_for(path, pattern, Scope::pattern);
  pools_.at(id).members.add(path);
  return id;
}

void FileTable::finish_process(double concurrency) {
  for (File& file : files_) {
    file.processes = 1;
    file.transferring_processes = file.cost(any_transfer).calls != 0 ? 1 : 0;
    file.busy_time = rounded(static_cast<double>(file.total_cost().time) / concurrency);
    // So far most_time is that of the file's busiest thread, which the estimate must not undercut.
    file.most_time = std::max(file.most_time, file.busy_time);
  }
}

// Our entry for one of another table, which gains its members.
FileId FileTable::entry_for(const FileTable& other, FileId theirs) {
  const std::string& path = other[theirs].path;
  const auto their_pool = other.pools_.find(theirs);
  if (their_pool == other.pools_.end()) return add(path);
  const FileId id = pool_for(path, numbered_pattern(path), their_pool->second.scope);
  pools_.at(id).members.add(their_pool->second.members);
  return id;
}

void FileTable::merge(const FileTable& other, const std::vector<LabelId>& our_label,
                      std::uint64_t process) {
  // Many of its files may go into one pool, for which it is still only one process.
  struct Use {
    bool transferred = false;
    Nanoseconds time = 0;
  };
  std::unordered_map<FileId, Use> uses;
  for (FileId their_id = 0; their_id < other.files_.size(); ++their_id) {
    const File& theirs = other[their_id];
    if (theirs.costs.empty()) continue;
    const FileId id = entry_for(other, their_id);
    add_part(files_[id], theirs, our_label);
    Use& use = uses[id];
    if (theirs.transferring_processes != 0) use.transferred = true;
    use.time += theirs.busy_time;
  }
  for (const auto& [id, use] : uses) {
    File& ours = files_[id];
    if (ours.transferring_processes == 0) ours.some_process = process;
    ++ours.processes;
    if (use.transferred) ++ours.transferring_processes;
    ours.most_time = std::max(ours.most_time, use.time);
  }
}

// The widest pool that has a file of this entry too, or no_file.
FileId FileTable::wider_pool_with_part_of(FileId id) const {
  const std::string& path = files_[id].path;
  const std::string pattern = numbered_pattern(path);
  Pool alone{Scope::file};
  alone.members.add(path);
  const Pool& entry = pools_.count(id) != 0 ? pools_.at(id) : alone;
  for (const Scope scope : {Scope::all, Scope::folder, Scope::pattern}) {
    if (scope <= entry.scope) break;
    const auto wider = pool_ids_.find({scope, name_in(scope, pattern)});
    if (wider == pool_ids_.end()) continue;
    if (pools_.at(wider->second).members.has_any_of(entry.members)) return wider->second;
  }
  return no_file;
}

// One process may have pooled a file that another one listed. Its calls cannot be taken out of that
// pool again, so the narrower entry joins the pool.
void FileTable::gather_split_files() {
  for (auto& [id, pool] : pools_) pool.members.settle();
  std::vector<FileId> targets(files_.size());
  for (FileId id = 0; id < files_.size(); ++id) targets[id] = wider_pool_with_part_of(id);

  for (FileId id = 0; id < files_.size(); ++id) {
    if (targets[id] == no_file) continue;
    FileId target = targets[id];
    while (targets[target] != no_file) target = targets[target];
    const File& part = files_[id];
    File& whole = files_[target];
    Pool& pool = pools_.at(target);
    add_part(whole, part);
    whole.path = common_pattern(whole.path, name_in(pool.scope, part.path));
    whole.processes = std::max(whole.processes, part.processes);
    whole.transferring_processes =
        std::max(whole.transferring_processes, part.transferring_processes);
    if (pools_.count(id) != 0) pool.members.add(pools_.at(id).members);
  }
  for (auto& [id, pool] : pools_) {
    pool.members.settle();
    files_[id].count = pool.members.size();
  }

  std::deque<File> kept;
  for (FileId id = 0; id < files_.size(); ++id) {
    if (targets[id] == no_file) kept.push_back(std::move(files_[id]));
  }
  files_ = std::move(kept);
}

void FileTable::finish() {
  mark_parent_folders();
  if (!pools_.empty()) gather_split_files();
  // These serve only to add files, and their ids may have changed.
  ids_.clear();
  pool_ids_.clear();
  pools_.clear();
}

// Notes of each path that it is a folder, if another path lies below it.
void FileTable::mark_parent_folders() {
  for (const File& file : files_) {
    std::string above = file.path;
    while (above != "/" && contains(above, "/")) {
      // The root keeps its slash.
      above.resize(std::max<std::size_t>(above.rfind('/'), 1));
      const auto entry = ids_.find(above);
      if (entry != ids_.end()) files_[entry->second].used_as_folder = true;
    }
  }
}

}  // namespace dft::report
