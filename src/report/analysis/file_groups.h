// Groups files as a person thinks of them. Files whose paths differ only in their numbers, hashes
// or temporary names are one group. Data is kept apart from libraries and the system's files, and
// files from folders and from paths that do not exist.
//
// A file keeps a count of its processes but not a list, so a group knows only the least number of
// processes that can have used it.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "report/profile/file_table.h"

namespace dft::report {

enum class Sharing {
  single,       // One process used the group.
  per_process,  // Several did, and each file was read or written by one of them.
  shared,
};

std::string_view to_string(Sharing sharing);

struct FileGroup {
  File sum;  // Its path is the members' common pattern.
  FileKind kind = FileKind::data;
  PathType type = PathType::file;
  Sharing sharing = Sharing::single;
  // How many read or wrote the files. If none did, how many made any call on them.
  std::uint64_t processes = 1;
  std::vector<FileId> members{};

  // The wall time of these calls, if the processes worked at once and the slowest set the pace.
  Nanoseconds wall_time(OperationSet operations) const;

  // Bytes for each second of that time, metadata calls included.
  double bandwidth() const;
};

// One file as a group of its own.
FileGroup group_of(const FileTable& table, FileId file);

// Data comes first, and within each kind the group with the most time.
std::vector<FileGroup> group_files(const FileTable& table);

// Whether the group deserves a row in a short list. It does if it is data that was read or written,
// or whose metadata calls took a visible part of the run's I/O time.
bool is_prominent(const FileGroup& group, Nanoseconds io_time);

File sum_of_kind(const std::vector<FileGroup>& groups, FileKind kind);

// What each function's calls on the file cost, with the most time first.
std::vector<std::pair<LabelId, Cost>> cost_by_function(const File& file,
                                                       OperationSet operations = any_operation);

}  // namespace dft::report
