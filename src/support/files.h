// Whole-file reads and writes. Failures are InputErrors that name the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

#include "support/diagnostic.h"

namespace dft {

// How many links Linux follows in one path.
inline constexpr int most_symbolic_links = 40;

// `cause` is errno's text unless it is given.
InputError unreadable(const std::filesystem::path& path, std::string_view cause = {},
                      std::string help = {});
InputError unwritable(const std::filesystem::path& path, std::string_view cause = {},
                      std::string help = {});

// Refuses anything but a regular file of at most `limit` bytes.
std::string read_file(const std::filesystem::path& path,
                      std::uintmax_t limit = std::numeric_limits<std::uintmax_t>::max());

// Readers see the old content or the new, never a part. An existing file keeps its permissions and,
// where allowed, its owner; a symbolic link stays one. A device or a pipe is written to directly.
void write_file(const std::filesystem::path& path, std::string_view content);

// Writes into an existing file, which keeps its hard links. This is not atomic.
void overwrite_file(const std::filesystem::path& path, std::string_view content);

// Removes what write_file() left in this folder in a process that was killed.
void remove_abandoned_drafts(const std::filesystem::path& folder);

// A new private folder, removed with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(std::string_view stem, const std::filesystem::path& parent =
                                                      std::filesystem::temp_directory_path());
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace dft
