// Reads the events of POSIX and stdio calls: which file each one names, what it did, and how many
// bytes it moved. The events of MPI-IO and HDF5 lack the size of their elements, so their bytes are
// taken from the POSIX calls beneath them.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "dftracer/calls.h"
#include "report/profile/call_log.h"
#include "report/profile/file_table.h"
#include "trace/event.h"

namespace dft::report {

// Takes the events of one process, in order.
class FileCallReader {
 public:
  explicit FileCallReader(FileTable& files);

  // Takes the record that gives a path its hash.
  void add_file_name(const trace::Event& record);

  // Takes the start record. Returns the path of the working folder, or empty if that is unknown.
  std::string add_working_folder(const trace::Event& record);

  // Fills in the record's bytes, file and operation, and adds its requests to the file.
  void add_call(const trace::Event& event, CallRecord& record);

 private:
  FileId& file_with_hash(const trace::Tag& hash);
  FileId file_of(const trace::Event& event);
  const dftracer::Call& function_of(const trace::Event& event, LabelId label);
  void add_transfer(const trace::Event& event, const dftracer::Call& function, CallRecord& record);

  FileTable& files_;
  // A process can name millions of files, and a number takes a third of the memory of its text.
  std::unordered_map<std::uint64_t, FileId> files_by_number_;
  std::unordered_map<std::string, FileId> files_by_text_;
  std::vector<const dftracer::Call*> functions_by_label_;
};

}  // namespace dft::report
