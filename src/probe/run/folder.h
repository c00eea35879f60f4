// A folder that holds the traces of one run and of no other.
#pragma once

#include <filesystem>
#include <vector>

namespace dft::probe {

class TraceFolder {
 public:
  // Takes `wanted` itself if it holds no other run and no folder, and else, or if `numbered`, a new
  // run-N inside it. Throws an InputError if that cannot be written.
  TraceFolder(const std::filesystem::path& wanted, bool numbered);
  // Removes the folders that it made, if they are still empty.
  ~TraceFolder();
  TraceFolder(const TraceFolder&) = delete;
  TraceFolder& operator=(const TraceFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

  // Leaves it reserved, for a run that starts after we end.
  void keep() { kept_ = true; }

 private:
  void make_folders(const std::filesystem::path& folder);
  bool claim(const std::filesystem::path& folder);
  void release();

  std::filesystem::path path_;
  std::filesystem::path claim_;
  std::vector<std::filesystem::path> made_;
  bool kept_ = false;
};

}  // namespace dft::probe
