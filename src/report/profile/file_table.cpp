#include "report/profile/file_table.h"

#include <algorithm>

#include "dftracer/launchers.h"
#include "support/text.h"
#include "support/units.h"

namespace dft::report {
namespace {

// A pattern's '*' stands for a number too.
constexpr std::string_view number_characters = "0123456789*";

bool starts_with_number(std::string_view text) {
  return text.find_first_not_of(number_characters) != 0;
}

// Takes the number at the front of `text`, or else all that comes before the next number.
std::string_view take_piece(std::string_view& text) {
  const std::size_t size = starts_with_number(text) ? text.find_first_not_of(number_characters)
                                                    : text.find_first_of(number_characters);
  const std::string_view piece = text.substr(0, size);
  text.remove_prefix(piece.size());
  return piece;
}

bool contains_any(std::string_view path, WordList parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [path](std::string_view part) { return contains(path, part); });
}

bool is_library(std::string_view path) {
  return ends_with(path, ".so") || ends_with(path, ".py") ||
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
  return starts_with_any(
      path, {"/etc/", "/usr/share/", "/usr/bin/", "/run/udev/", "/proc/", "/sys/", "/dev/"});
}

// Notes that an entry stands for `count` files that were added under this path.
void count_files(File& entry, std::string_view path, std::uint64_t count) {
  if (entry.path != path) entry.is_pool = true;
  entry.count = entry.is_pool ? entry.count + count : 1;
}

}  // namespace

std::string numbered_pattern(std::string_view path) {
  std::string pattern;
  while (!path.empty()) {
    const std::string_view piece = take_piece(path);
    pattern += starts_with_number(piece) ? "*" : piece;
  }
  return pattern;
}

std::string common_pattern(std::string_view first, std::string_view second) {
  std::string pattern;
  while (!first.empty()) {
    const std::string_view piece = take_piece(first);
    const std::string_view other_piece = take_piece(second);
    pattern += piece == other_piece ? piece : "*";
  }
  return pattern;
}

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

// Returns no_file if the path is new and the table already has `most_entries`.
FileId FileTable::find_or_make(const std::string& path, std::size_t most_entries) {
  const auto known = ids_.find(path);
  if (known != ids_.end()) return known->second;
  if (files_.size() >= most_entries) return no_file;
  const auto id = static_cast<FileId>(files_.size());
  files_.push_back({path});
  ids_.emplace(path, id);
  return id;
}

// The file's own entry, or else the narrowest pool for which there is room.
FileId FileTable::entry_for(std::string_view path) {
  constexpr std::size_t most_pools_of_a_kind = 2'000;
  FileId id = find_or_make(std::string(path), most_files);
  if (id != no_file) return id;

  const std::string pattern = numbered_pattern(path);
  id = find_or_make(pattern, most_files + most_pools_of_a_kind);
  if (id != no_file) return id;

  const std::string folder = pattern.substr(0, pattern.rfind('/') + 1);
  id = find_or_make(folder + "*", most_files + 2 * most_pools_of_a_kind);
  if (id != no_file) return id;

  return find_or_make("*", std::numeric_limits<std::size_t>::max());
}

FileId FileTable::add(std::string_view path) {
  const FileId id = entry_for(path);
  count_files(files_[id], path, 1);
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

void FileTable::merge(const FileTable& other, const std::vector<LabelId>& our_label,
                      std::uint64_t first_process) {
  for (const File& theirs : other.files_) {
    if (theirs.costs.empty()) continue;
    File& ours = files_[entry_for(theirs.path)];
    if (theirs.is_pool) ours.is_pool = true;
    if (theirs.exists) ours.exists = true;
    if (theirs.used_as_folder) ours.used_as_folder = true;
    count_files(ours, theirs.path, theirs.count);
    ours.add_calls(theirs, our_label);
    if (ours.transferring_processes == 0) ours.some_process = first_process + theirs.some_process;
    ours.processes += theirs.processes;
    ours.transferring_processes += theirs.transferring_processes;
    ours.busy_time += theirs.busy_time;
    ours.most_time = std::max(ours.most_time, theirs.most_time);
  }
}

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
