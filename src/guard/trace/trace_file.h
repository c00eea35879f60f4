// The trace on disk.
//
// The guard holds no descriptor for it, so nothing that the program does with its own descriptors
// can reach the trace or be disturbed by it. Each write opens the file, adds one whole gzip member,
// and closes it.
#pragma once

#include <climits>
#include <cstdint>
#include <string_view>

#include "guard/base/text.h"
#include "guard/trace/gzip.h"

namespace dft::guard {

class TraceFile {
 public:
  static constexpr std::size_t largest_write = largest_gzip_input;

  // Chooses the name. The first write creates the file.
  void set_name(std::string_view stem, std::uint64_t hash, std::string_view kind, bool compress);

  // Writes at size(), in place of anything that was there. After one failure, nothing more is
  // written.
  void append(std::string_view lines);

  // Ends the trace where it is, and leaves a file beside it whose name has the errno.
  void fail(int error);

  // Makes the next append overwrite all that follows `size`.
  void rewind(std::int64_t size);

  std::int64_t size() const { return size_; }
  bool has_failed() const { return failed_; }

 private:
  FixedText<PATH_MAX> path_;
  std::int64_t size_ = 0;
  bool compress_ = false;
  bool rewound_ = false;
  bool failed_ = false;
};

}  // namespace dft::guard
