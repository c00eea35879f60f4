#include "trace/discover.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "dftracer/format.h"
#include "support/files.h"
#include "support/text.h"

namespace dft::trace {
namespace {

namespace fs = std::filesystem;

enum class Depth { one_level, all_levels };

void add_folder(const fs::path& folder, Depth depth, std::set<fs::path>& found) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    // Hidden names are skipped: macOS leaves "._NAME" beside each file that it copies, and
    // dftracer_view keeps its index in a hidden folder.
    if (path.filename().native().front() == '.') continue;
    if (!entry->is_symlink() && entry->is_directory()) {
      if (depth == Depth::all_levels) add_folder(path, depth, found);
    } else if (has_trace_name(path) || parse_error_marker(path)) {
      found.insert(path);
    }
  }
  if (error) throw unreadable(folder, error.message());
}

// The device and the inode, which are the same for every name of a file.
using FileIdentity = std::pair<dev_t, ino_t>;

FileIdentity identity_of_regular_file(const fs::path& path) {
  struct stat status {};
  const int error = stat(path.c_str(), &status) == 0 ? 0 : errno;
  if (error == ENOENT) {
    throw unreadable(path, std::generic_category().message(error),
                     "name the folder that `dft-probe run` printed after `next:`; "
                     "a run that writes no trace leaves no folder if it fails");
  }
  if (error != 0) throw unreadable(path, std::generic_category().message(error));
  if (!S_ISREG(status.st_mode)) throw unreadable(path, "it is neither a file nor a folder");
  return {status.st_dev, status.st_ino};
}

bool has_gzip_name(const fs::path& path) {
  return path.extension() == dftracer::trace_file::gzip_extension;
}

std::vector<fs::path> each_trace_once(const std::set<fs::path>& found) {
  std::set<fs::path> with_marker;
  for (const fs::path& path : found) {
    if (const auto marker = parse_error_marker(path)) with_marker.insert(marker->trace);
  }
  std::vector<fs::path> traces;
  std::set<FileIdentity> seen;
  for (const fs::path& path : found) {
    const FileIdentity identity = identity_of_regular_file(path);
    // `gunzip --keep` leaves the same trace twice.
    const bool has_plain_copy =
        has_gzip_name(path) && found.count(fs::path(path).replace_extension()) != 0;
    if (has_plain_copy || with_marker.count(path) != 0 || seen.count(identity) != 0) continue;
    seen.insert(identity);
    traces.push_back(path);
  }
  return traces;
}

}  // namespace

bool has_trace_name(const fs::path& path) {
  const fs::path plain = has_gzip_name(path) ? path.stem() : path;
  return plain.extension() == dftracer::trace_file::extension;
}

std::optional<ErrorMarker> parse_error_marker(const fs::path& path) {
  constexpr std::string_view suffix = dftracer::trace_file::error_extension;
  const std::string extension = path.extension().string();
  if (!starts_with(extension, suffix) || !has_trace_name(path.stem())) return std::nullopt;
  const auto error = whole_number(extension.substr(suffix.size()));
  if (!error) return std::nullopt;
  return ErrorMarker{fs::path(path).replace_extension(), static_cast<int>(*error)};
}

std::vector<fs::path> find_traces(const std::vector<fs::path>& paths) {
  std::set<fs::path> found;
  for (const auto& path : paths) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      add_folder(path, Depth::all_levels, found);
    } else {
      found.insert(path);
    }
  }
  return each_trace_once(found);
}

std::vector<fs::path> find_traces_in(const fs::path& folder) {
  std::set<fs::path> found;
  add_folder(folder, Depth::one_level, found);
  return each_trace_once(found);
}

}  // namespace dft::trace
