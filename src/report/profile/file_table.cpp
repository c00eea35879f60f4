#include "report/profile/file_table.h"

#include <algorithm>

#include "report/units.h"

namespace dft::report {
namespace {

// A pattern's '*' stands for a number too.
constexpr std::string_view number_characters = "0123456789*";

// Takes the number at the front of `text`, or else all that comes before the next number.
std::string_view take_piece(std::string_view& text) {
  const std::size_t number_size = text.find_first_not_of(number_characters);
  const std::string_view piece =
      text.substr(0, number_size != 0 ? number_size : text.find_first_of(number_characters));
  text.remove_prefix(piece.size());
  return piece;
}

}  // namespace

std::string numbered_pattern(std::string_view path) {
  std::string pattern;
  while (!path.empty()) {
    const std::string_view piece = take_piece(path);
    pattern += number_characters.find(piece.front()) != std::string_view::npos ? "*" : piece;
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
  while (bytes_each > size_buckets[bucket].most) ++bucket;
  by_size[bucket] += calls;
}

Requests& Requests::operator+=(const Requests& other) {
  for (std::size_t bucket = 0; bucket < by_size.size(); ++bucket)
    by_size[bucket] += other.by_size[bucket];
  sequential += other.sequential;
  of_known_order += other.of_known_order;
  return *this;
}

Cost File::cost(Operations operations) const {
  Cost sum;
  for (const auto& [use, use_cost] : uses) {
    if (operations.has(use.second)) sum += use_cost;
  }
  return sum;
}

void File::add_calls(const File& other, const std::vector<LabelId>& our_label) {
  reads += other.reads;
  writes += other.writes;
  for (const auto& [use, use_cost] : other.uses) {
    uses[{our_label.empty() ? use.first : our_label[use.first], use.second}] += use_cost;
  }
}

FileId FileTable::find_or_make(const std::string& path, std::size_t most_entries) {
  if (const auto known = ids_.find(path); known != ids_.end()) return known->second;
  if (files_.size() >= most_entries) return no_file;
  const auto id = static_cast<FileId>(files_.size());
  files_.push_back({path});
  ids_.emplace(path, id);
  return id;
}

FileId FileTable::add(std::string_view path) { return add(path, 1, false); }

FileId FileTable::add(std::string_view path, std::uint64_t count, bool is_pool) {
  constexpr std::size_t most_pools_of_a_kind = 2'000;
  FileId id = find_or_make(std::string(path), most_files);
  if (id == no_file) {
    const std::string pattern = numbered_pattern(path);
    const std::string folder = pattern.substr(0, pattern.rfind('/') + 1);
    id = find_or_make(pattern, most_files + most_pools_of_a_kind);
    if (id == no_file) id = find_or_make(folder + "*", most_files + 2 * most_pools_of_a_kind);
    if (id == no_file) id = find_or_make("*", no_file);
  }
  File& file = files_[id];
  file.is_pool = file.is_pool || is_pool || file.path != path;
  file.count = file.is_pool ? file.count + count : 1;
  return id;
}

void FileTable::credit_to(std::uint64_t process, double concurrency) {
  for (File& file : files_) {
    file.processes = 1;
    file.transferring = file.cost(any_read).calls + file.cost(any_write).calls != 0 ? 1 : 0;
    file.some_process = process;
    file.busy_time = rounded(static_cast<double>(file.total_cost().time) / concurrency);
    // So far it is the time of the file's busiest thread, which the estimate must not undercut.
    file.most_time = std::max(file.most_time, file.busy_time);
  }
}

void FileTable::merge(const FileTable& other, const std::vector<LabelId>& our_label) {
  for (const File& theirs : other.files_) {
    if (theirs.uses.empty()) continue;
    File& ours = files_[add(theirs.path, theirs.count, theirs.is_pool)];
    ours.add_calls(theirs, our_label);
    if (ours.transferring == 0) ours.some_process = theirs.some_process;
    ours.busy_time += theirs.busy_time;
    ours.most_time = std::max(ours.most_time, theirs.most_time);
    ours.processes += theirs.processes;
    ours.transferring += theirs.transferring;
  }
}

}  // namespace dft::report
