// The folder in the user's cache where `dft-cc --annotate` keeps its work: the bound on its size,
// how values are stored in it, and how parallel compiles share it.
//
// A value is stored as CBOR, which unlike JSON carries any bytes, behind a checksum. Whatever
// cannot be read back is made again, so the layout is free to change.
#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "support/diagnostic.h"
#include "support/files.h"

namespace dft::annotate {

// A hash that tells texts apart within one user's cache. It is never 0, which stands for no text.
using Digest = std::uint64_t;
Digest digest_of(std::string_view text);
std::string as_hex(Digest digest);

// Makes the folder if need be. Nothing if the user has no cache that can be written to: each
// compile is then slower, and no less right.
std::optional<std::filesystem::path> annotation_cache();

// Removes the entries of `cache` that were last used 30 days ago, and then the oldest until it
// holds at most 1 GiB. An entry was last used at its modification time. `in_use` stays in any case.
void prune_cache(const std::filesystem::path& cache, const std::filesystem::path& in_use);

std::string encode(const nlohmann::json& value);
// The result is null for bytes that encode() did not give.
nlohmann::json decode_json(std::string_view bytes);

// Nothing if the bytes are damaged, or hold another kind of value.
template <typename Value>
std::optional<Value> decode(std::string_view bytes) {
  try {
    return decode_json(bytes).get<Value>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

// Nothing if the file is missing or damaged.
template <typename Value>
std::optional<Value> read_encoded(const std::filesystem::path& file) {
  try {
    return decode<Value>(read_file(file));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Does nothing if the file cannot be written.
void write_encoded(const std::filesystem::path& file, const nlohmann::json& value);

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
