// What was done to each file, and by which function.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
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

// A set of operations.
class Operations {
 public:
  constexpr Operations(std::initializer_list<Operation> members) {
    for (const Operation member : members) bits_ |= 1U << static_cast<unsigned>(member);
  }
  constexpr bool has(Operation operation) const {
    return (bits_ >> static_cast<unsigned>(operation) & 1U) != 0;
  }

 private:
  unsigned bits_ = 0;
};

constexpr Operations any_read{Operation::read, Operation::small_read};
constexpr Operations any_write{Operation::write, Operation::small_write};
constexpr Operations any_metadata{Operation::open, Operation::close, Operation::stat,
                                  Operation::sync, Operation::other};
constexpr Operations any_operation{Operation::read,        Operation::write, Operation::small_read,
                                   Operation::small_write, Operation::open,  Operation::close,
                                   Operation::stat,        Operation::sync,  Operation::other};

struct Cost {
  std::uint64_t calls = 0;
  Nanoseconds time = 0;
  std::uint64_t bytes = 0;

  Cost& operator+=(const Cost& other);
};

// Darshan's buckets of request sizes, so that the two tools' figures can be compared.
struct SizeBucket {
  std::uint64_t most;  // Bytes, inclusive.
  std::string_view name;
};
constexpr std::array<SizeBucket, 10> size_buckets{
    {{100, "0-100"},
     {1 << 10, "100-1K"},
     {10 << 10, "1K-10K"},
     {100 << 10, "10K-100K"},
     {1 << 20, "100K-1M"},
     {4 << 20, "1M-4M"},
     {10 << 20, "4M-10M"},
     {100 << 20, "10M-100M"},
     {1 << 30, "100M-1G"},
     {std::numeric_limits<std::uint64_t>::max(), "1G+"}}};

// The pattern of a file's reads, or of its writes.
struct Requests {
  std::array<std::uint64_t, size_buckets.size()> by_size{};
  std::uint64_t sequential = 0;
  std::uint64_t of_known_order = 0;  // Only the guard says whether a request was sequential.

  void add(std::uint64_t calls, std::uint64_t bytes_each);
  Requests& operator+=(const Requests& other);
};

// One file, or a pool of several.
struct File {
  std::string path;  // Of a pool, a pattern with '*'.
  std::uint64_t count = 0;
  bool is_pool = false;
  Requests reads{};
  Requests writes{};
  std::map<std::pair<LabelId, Operation>, Cost> uses{};  // By the innermost annotated function.

  std::uint64_t processes = 0;     // That made any call on it.
  std::uint64_t transferring = 0;  // Those of them that read or wrote it.
  std::uint64_t some_process =
      0;  // A number that stands for one of the latter, else of the former.
  // The wall time in calls on it, in which threads that work at the same time count once.
  Nanoseconds busy_time = 0;  // Summed over the processes.
  Nanoseconds most_time = 0;  // Of one process.

  Cost cost(Operations operations) const;
  Cost total_cost() const { return cost(any_operation); }

  // Adds the other's requests and uses. `our_label` translates its functions, unless it is empty.
  void add_calls(const File& other, const std::vector<LabelId>& our_label = {});
};

// Memory is bounded: once `most_files` are listed, further files are pooled with those of the same
// numbered name, then with those of the same folder, and at last all together.
class FileTable {
 public:
  static constexpr std::size_t most_files = 20'000;

  // Call it once for each distinct path.
  FileId add(std::string_view path);

  File& operator[](FileId id) { return files_[id]; }
  const std::deque<File>& files() const { return files_; }

  // Says that all the calls so far are those of one process, in which `concurrency` I/O calls ran
  // at once on average.
  void credit_to(std::uint64_t process, double concurrency);

  // Files without a call are left out.
  void merge(const FileTable& other, const std::vector<LabelId>& our_label);

 private:
  FileId add(std::string_view path, std::uint64_t count, bool is_pool);
  FileId find_or_make(const std::string& path, std::size_t most_entries);

  std::deque<File> files_;
  std::unordered_map<std::string, FileId> ids_;
};

// "/out/step12/part-003.dat" gives "/out/step*/part-*.dat".
std::string numbered_pattern(std::string_view path);

// Of two paths with one numbered pattern: the path with '*' for just those numbers in which they
// differ.
std::string common_pattern(std::string_view first, std::string_view second);

}  // namespace dft::report
