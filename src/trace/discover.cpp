#include "trace/discover.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "support/files.h"

namespace dft::trace {
namespace {

namespace fs = std::filesystem;

void add_folder(const fs::path& folder, std::set<fs::path>& found) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    // macOS leaves "._NAME" beside each file that it copies, and dftracer_view keeps its index in a hidden folder.
    if (path.filename().native().front() == '.') continue;
    if (!entry->is_symlink() && entry->is_directory()) {
      add_folder(path, found);
    } else if (has_trace_name(path)) {
      found.insert(path);
    }
  }
  if (error) throw unreadable(folder, error.message());
}

}  // namespace

bool has_trace_name(const fs::path& path) {
  return (path.extension() == ".gz" ? path.stem() : path).extension() == ".pfw";
}

std::vector<fs::path> find_traces(const std::vector<fs::path>& paths) {
  std::set<fs::path> found;
  for (const auto& path : paths) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      add_folder(path, found);
    } else {
      found.insert(path);
    }
  }
  std::vector<fs::path> traces;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const auto& path : found) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
      const int cause = errno;
      throw unreadable(path, std::generic_category().message(cause),
                       cause == ENOENT ? "name the folder that `dft-probe run` printed after `next:`; a run that "
                                         "writes no trace leaves no folder"
                                       : "");
    }
    if (!S_ISREG(status.st_mode)) throw unreadable(path, "it is neither a file nor a folder");
    // `gunzip --keep` leaves the same trace twice.
    if (path.extension() == ".gz" && found.count(fs::path(path).replace_extension()) != 0) continue;
    if (seen.emplace(status.st_dev, status.st_ino).second) traces.push_back(path);
  }
  return traces;
}

}  // namespace dft::trace
