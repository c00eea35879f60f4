// Files as a person thinks of them: numbered files are one group, and data is kept apart from
// libraries.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/profile/file_table.h"

namespace dft::report {

enum class FileKind {
  data,
  library,  // Shared libraries, and Python's imports.
  system,   // Settings, locales and an MPI library's own files.
};

FileKind kind_of(const File& file);
std::string_view to_string(FileKind kind);

enum class Sharing {
  single,       // One process used it.
  per_process,  // Several did, and each file was read or written by one of them.
  shared,
};

std::string_view to_string(Sharing sharing);

struct FileGroup {
  File sum;  // Its path is the members' common pattern.
  FileKind kind = FileKind::data;
  Sharing sharing = Sharing::single;
  std::uint64_t processes =
      1;  // That read or wrote the files, or else touched them; at least so many.
  std::vector<FileId> members{};

  // The wall time of these calls, as if the processes worked at the same time and the slowest set
  // the pace.
  Nanoseconds wall_time(Operations operations) const;

  // Bytes a second of that time, metadata calls included.
  double bandwidth() const;
};

// One file as a group of its own.
FileGroup group_of(const FileTable& table, FileId file);

// Data first, then by time.
std::vector<FileGroup> group_files(const FileTable& table);

// Data files that were read or written, or whose metadata calls took a part of the I/O time that
// shows.
bool is_prominent(const FileGroup& group, Nanoseconds io_time);

// The sum over the groups of one kind.
File sum_of_kind(const std::vector<FileGroup>& groups, FileKind kind);

// What the calls of each function on the file cost, most time first.
std::vector<std::pair<LabelId, Cost>> cost_by_function(const File& file,
                                                       Operations operations = any_operation);

}  // namespace dft::report
