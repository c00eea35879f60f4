// The folder in the user's cache where `dft-cc --annotate` keeps its work: the bound on its size,
// and how parallel compiles share it. encoding.h has the format of what is stored there.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "support/files.h"

namespace dft::annotate {

// Makes the folder if need be. Nothing if the user has no cache that can be written to. Each
// compile then analyses the project again, which takes longer and gives the same result.
std::optional<std::filesystem::path> annotation_cache();

// Removes the entries of `cache` that were last used 30 days ago, and then the oldest until it
// holds at most 1 GiB. An entry was last used at its modification time. `in_use` stays in any case.
void prune_cache(const std::filesystem::path& cache, const std::filesystem::path& in_use);

// Waits until no other process holds the lock of that name. Where the file system has no locks, it
// does nothing.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& file);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  int descriptor_;
};

// A private folder, removed with all that it holds. Its path is the same each time for one key,
// unless another process is using that one, because a compiler cache knows a source by its path.
class ScratchFolder {
 public:
  explicit ScratchFolder(std::string_view key);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::optional<TemporaryFolder> outside_cache_;
  std::filesystem::path path_;
};

}  // namespace dft::annotate
