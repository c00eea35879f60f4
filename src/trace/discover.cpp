#include "trace/discover.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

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
    // macOS leaves "._NAME" beside each file that it copies, and dftracer_view keeps its index in a
    // hidden folder.
    if (path.filename().native().front() == '.') continue;
    if (!entry->is_symlink() && entry->is_directory()) {
      if (depth == Depth::all_levels) add_folder(path, depth, found);
    } else if (has_trace_name(path) || parse_error_marker(path)) {
      found.insert(path);
    }
  }
  if (error) throw unreadable(folder, error.message());
}

std::vector<fs::path> each_trace_once(const std::set<fs::path>& found) {
  std::set<fs::path> marked;
  for (const auto& path : found) {
    if (const auto marker = parse_error_marker(path)) marked.insert(marker->trace);
  }
  std::vector<fs::path> traces;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const auto& path : found) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
      const int cause = errno;
      throw unreadable(
          path, std::generic_category().message(cause),
          cause == ENOENT
              ? "name the folder that `dft-probe run` printed after `next:`; a run that "
                "writes no trace leaves no folder if it fails"
              : "");
    }
    if (!S_ISREG(status.st_mode)) throw unreadable(path, "it is neither a file nor a folder");
    // `gunzip --keep` leaves the same trace twice.
    if (path.extension() == ".gz" && found.count(fs::path(path).replace_extension()) != 0) continue;
    if (marked.count(path) != 0) continue;
    const bool is_new = seen.emplace(status.st_dev, status.st_ino).second;
    if (is_new) traces.push_back(path);
  }
  return traces;
}

}  // namespace

bool has_trace_name(const fs::path& path) {
  return (path.extension() == ".gz" ? path.stem() : path).extension() == ".pfw";
}

std::optional<ErrorMarker> parse_error_marker(const fs::path& path) {
  constexpr std::string_view suffix = ".error-";
  const std::string extension = path.extension().string();
  if (!starts_with(extension, suffix) || !has_trace_name(path.stem())) return std::nullopt;
  const auto error = whole_number(extension.substr(suffix.size()));
  if (!error) return std::nullopt;
  return ErrorMarker{fs::path(path).replace_extension(), static_cast<int>(*error)};
}

std::vector<fs::path> find_traces(const std::vector<fs::path>& paths) {
  std::set<fs::path> found;
  for (const auto& path : paths) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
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
