#include "annotate/compile/cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <vector>

#include "annotate/compile/encoding.h"
#include "support/kit.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_cache = std::uintmax_t{1} << 30U;
constexpr std::chrono::hours longest_unused{30 * 24};

std::uintmax_t bytes_in(const fs::path& entry) {
  // Other compiles add and remove files meanwhile.
  std::error_code gone;
  const auto size_of = [&gone](const fs::path& file) -> std::uintmax_t {
    if (!fs::is_regular_file(fs::symlink_status(file, gone))) return 0;
    const std::uintmax_t size = fs::file_size(file, gone);
    return gone ? 0 : size;
  };
  std::uintmax_t bytes = size_of(entry);
  for (fs::recursive_directory_iterator walk(entry, gone), end; walk != end; walk.increment(gone)) {
    bytes += size_of(walk->path());
  }
  return bytes;
}

}  // namespace

std::optional<fs::path> annotation_cache() {
  const std::optional<fs::path> kit = kit_cache_folder();
  if (!kit) return std::nullopt;
  const fs::path cache = *kit / "annotate";
  std::error_code unwritable;
  fs::create_directories(*kit, unwritable);
  // It is private, since it holds the user's source.
  mkdir(cache.c_str(), S_IRWXU);
  return access(cache.c_str(), W_OK | X_OK) == 0 ? std::optional(cache) : std::nullopt;
}

void prune_cache(const fs::path& cache, const fs::path& in_use) {
  std::error_code gone;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache, gone)) {
    const fs::file_time_type used = fs::last_write_time(entry.path(), gone);
    if (!gone && entry.path() != in_use) entries.emplace_back(used, entry.path());
  }
  // The most recently used come first.
  std::sort(entries.rbegin(), entries.rend());
  const fs::file_time_type oldest = fs::file_time_type::clock::now() - longest_unused;
  std::uintmax_t kept = bytes_in(in_use);
  for (const auto& [used, entry] : entries) {
    const std::uintmax_t bytes = bytes_in(entry);
    if (used < oldest || kept + bytes > largest_cache) {
      fs::remove_all(entry, gone);
    } else {
      kept += bytes;
    }
  }
}

FileLock::FileLock(const fs::path& file)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

ScratchFolder::ScratchFolder(std::string_view key) {
  if (const std::optional<fs::path> cache = annotation_cache()) {
    for (int number = 0;; ++number) {
      path_ = *cache / fmt::format("dft-cc-{}-{}", as_hex(digest_of(key)), number);
      const int status = mkdir(path_.c_str(), S_IRWXU);
      if (status == 0) return;
      if (errno != EEXIST) break;
    }
  }
  outside_cache_.emplace("dft-cc");
  path_ = outside_cache_->path();
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!outside_cache_) fs::remove_all(path_, ignored);
}

}  // namespace dft::annotate
