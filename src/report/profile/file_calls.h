// Reads the events of POSIX and stdio calls: which file each names, what it did, and how many bytes
// it moved. MPI-IO and HDF5 events lack the size of their elements, so the bytes are those of the
// POSIX calls beneath them.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "dftracer/calls.h"
#include "report/profile/file_table.h"
#include "report/profile/span_log.h"
#include "trace/event.h"

namespace dft::report {

// For the events of one process, in order.
class FileCalls {
 public:
  explicit FileCalls(FileTable& files) : files_(files) {}

  // Takes an FH record.
  void add_name(const trace::Event& record);

  // The path for which the tag holds the hash; empty if there is no such tag or path.
  std::string path_of(const trace::Tag* hash) const;

  // Fills in the span's bytes, file and operation, and adds its requests to the file.
  void add_call(const trace::Event& event, Span& span);

 private:
  const dftracer::Call& call_of(const trace::Event& event, LabelId label);
  FileId file_of(const trace::Event& event);

  FileTable& files_;
  std::unordered_map<std::size_t, FileId> files_by_hash_;
  std::vector<const dftracer::Call*> calls_by_label_;
};

}  // namespace dft::report
