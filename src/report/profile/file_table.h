// What was done to each file, and by which function. A table holds the files of one process, and
// after merging those of many.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "report/profile/call_tree.h"

namespace dft::report {

using FileId = std::uint32_t;
constexpr FileId no_file = std::numeric_limits<FileId>::max();

// A read or a write that failed is `other`.
enum class Operation : std::uint8_t {
  read,
  write,
  small_read,
  small_write,
  open,
  close,
  stat,
  sync,
  other
};
constexpr std::size_t operation_count = static_cast<std::size_t>(Operation::other) + 1;

// A request of fewer bytes than this is small.
constexpr std::uint64_t small_request = 32 << 10;

class OperationSet {
 public:
  constexpr OperationSet(std::initializer_list<Operation> members) {
    for (const Operation member : members) bits_ |= bit_of(member);
  }
  constexpr bool has(Operation operation) const { return (bits_ & bit_of(operation)) != 0; }
  constexpr OperationSet operator|(OperationSet other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  static constexpr unsigned bit_of(Operation member) { return 1U << static_cast<unsigned>(member); }

  unsigned bits_ = 0;
};

constexpr OperationSet any_read{Operation::read, Operation::small_read};
constexpr OperationSet any_write{Operation::write, Operation::small_write};
constexpr OperationSet any_transfer = any_read | any_write;
constexpr OperationSet any_metadata{Operation::open, Operation::close, Operation::stat,
                                    Operation::sync, Operation::other};
constexpr OperationSet any_operation = any_transfer | any_metadata;

struct Cost {
  std::uint64_t calls = 0;
  Nanoseconds time = 0;
  std::uint64_t bytes = 0;

  Cost& operator+=(const Cost& other);
};

struct SizeBucket {
  std::uint64_t most_bytes;
  std::string_view name;
};

// These are Darshan's buckets of request sizes, so that the two tools' figures can be compared.
constexpr std::array<SizeBucket, 10> size_buckets{{
    {100, "0-100"},
    {1 << 10, "100-1K"},
    {10 << 10, "1K-10K"},
    {100 << 10, "10K-100K"},
    {1 << 20, "100K-1M"},
    {4 << 20, "1M-4M"},
    {10 << 20, "4M-10M"},
    {100 << 20, "10M-100M"},
    {1 << 30, "100M-1G"},
    {std::numeric_limits<std::uint64_t>::max(), "1G+"},
}};

// The sizes and the order of a file's reads, or of its writes.
struct Requests {
  std::array<std::uint64_t, size_buckets.size()> by_size{};
  std::uint64_t sequential = 0;
  std::uint64_t of_known_order = 0;  // Only the guard says whether a request was sequential.

  void add(std::uint64_t calls, std::uint64_t bytes_each);
  Requests& operator+=(const Requests& other);
};

enum class FileKind {
  data,
  library,  // Shared libraries, and Python's imports.
  system,   // Settings, locales and an MPI library's own files.
};

std::string_view to_string(FileKind kind);

// A program also makes calls on folders, and looks for files that do not exist.
enum class PathType { file, folder, missing };

std::string_view to_string(PathType type);

// "1 file", "2 folders", "3 missing paths"
std::string counted_paths(std::uint64_t count, PathType type);

// One file, or a pool of several that are counted together.
struct File {
  std::string path;  // A pool has a pattern with '*'.
  std::uint64_t count = 0;
  // What the calls have shown about the path.
  bool exists = false;
  bool used_as_folder = false;
  Requests reads{};
  Requests writes{};
  // By the innermost annotated function, and the operation.
  std::map<std::pair<LabelId, Operation>, Cost> costs{};

  // How many processes made any call on it, and how many of those read or wrote it.
  std::uint64_t processes = 0;
  std::uint64_t transferring_processes = 0;
  // The number of one of those processes, and if possible of one that read or wrote it.
  std::uint64_t some_process = 0;

  // The wall time in calls on it, in which threads that work at the same time count once: summed
  // over the processes, and that of the slowest process.
  Nanoseconds busy_time = 0;
  Nanoseconds most_time = 0;

  Cost cost(OperationSet operations) const;
  Cost total_cost() const { return cost(any_operation); }

  // Goes by the path, and by whether the file was written.
  FileKind kind() const;

  // A folder passes for a file if the program only asked for its status, and used no path in it.
  PathType type() const;

  // Adds the other's requests and costs. `our_label` translates its functions, unless it is empty.
  void add_calls(const File& other, const std::vector<LabelId>& our_label = {});
};

// The files that one entry of a table stands for, by the hashes of their paths.
class PoolMembers {
 public:
  void add(std::string_view path);
  void add(const PoolMembers& others);

  // Sorts them and drops the repeats. The functions below need that.
  void settle();
  std::size_t size() const { return hashes_.size(); }
  bool has_any_of(const PoolMembers& others) const;

 private:
  std::deque<std::size_t> hashes_;
  std::size_t settled_size_ = 0;
};

// Once `most_files` are listed, only the first few further files of each numbered pattern get an
// entry of their own. The others are pooled with those of the same pattern, then with those of the
// same folder, and at last all together. A pooled file costs 8 bytes.
class FileTable {
 public:
  static constexpr std::size_t most_files = 20'000;

  // Call it once for each distinct path.
  FileId add(std::string_view path);

  File& operator[](FileId id) { return files_[id]; }
  const File& operator[](FileId id) const { return files_[id]; }
  const std::deque<File>& files() const { return files_; }

  // Completes the table of one process, which gets the number 0. `concurrency` is how many of its
  // I/O calls ran at once, on average.
  void finish_process(double concurrency);

  // Takes the table of one process, which has the number `process` here. Its files without a call
  // are left out.
  void merge(const FileTable& other, const std::vector<LabelId>& our_label, std::uint64_t process);

  // Call it once, after the last merge. An entry that is one file then has all the calls on it.
  void finish();

 private:
  // What an entry stands for, from the narrowest to the widest.
  enum class Scope { file, pattern, folder, all };

  struct Pool {
    Scope scope;
    PoolMembers members{};
  };

  static std::string name_in(Scope scope, std::string_view path);
  FileId make_entry(std::string path);
  FileId make_own_entry(std::string_view path);
  bool has_room_for(const std::string& pattern) const;
  FileId pool_for(std::string_view path, std::string_view pattern, Scope narrowest);
  FileId entry_for(const FileTable& other, FileId theirs);
  FileId wider_pool_with_part_of(FileId id) const;
  void gather_split_files();
  void mark_parent_folders();

  std::deque<File> files_;
  std::unordered_map<std::string, FileId> ids_;  // By path, of the entries that are one file.
  // How many files of each numbered pattern got an entry after `most_files` were listed.
  std::unordered_map<std::string, std::size_t> late_entries_;
  std::map<std::pair<Scope, std::string>, FileId> pool_ids_;  // By numbered pattern.
  std::map<FileId, Pool> pools_;
};

}  // namespace dft::report
