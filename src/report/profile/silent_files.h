// DFTracer sees a C++ stream, or a FILE that only fprintf and fscanf use, being opened and closed, and nothing between.
#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "trace/event.h"

namespace dft::report {

// Watches the events of one process, in order.
class SilentFiles {
 public:
  void see_name(const trace::Event& record);
  void see_call(const trace::Event& event, bool transfers);

  // Of the files that were opened and closed through stdio, and never read or written. Only the first thousand or so
  // files are watched.
  std::set<std::string> names() const;

 private:
  struct File {
    std::string name;
    bool closed = false;
    bool used = false;
  };

  std::string latest_hash_;  // DFTracer names a file just before its first event.
  std::string latest_name_;
  std::unordered_map<std::string, File> files_;  // By hash.
  std::size_t unused_ = 0;
};

}  // namespace dft::report
