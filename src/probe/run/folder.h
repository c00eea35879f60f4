// Reserves a folder that holds the traces of one run and of no other, even when several runs start
// at the same moment.
#pragma once

#include <filesystem>
#include <vector>

namespace dft::probe {

class TraceFolder {
 public:
  enum class Placement {
    // The wanted folder itself, unless it holds another run or any folder.
    direct_if_free,
    // Always a new run-N inside it.
    numbered,
  };

  // Throws an InputError if the folder cannot be written.
  TraceFolder(const std::filesystem::path& wanted, Placement placement);
  // Removes the folders that it made, if they are still empty.
  ~TraceFolder();
  TraceFolder(const TraceFolder&) = delete;
  TraceFolder& operator=(const TraceFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

  // Leaves it reserved, for a run that starts after we end.
  void keep() { kept_ = true; }

 private:
  void make_folders(const std::filesystem::path& folder);
  void claim_if_free(const std::filesystem::path& folder);
  void make_numbered(const std::filesystem::path& parent, int first_number);
  void release();

  std::filesystem::path path_;
  // The marker file with which we hold a folder that we did not number.
  std::filesystem::path claim_;
  std::vector<std::filesystem::path> made_;
  bool kept_ = false;
};

}  // namespace dft::probe
