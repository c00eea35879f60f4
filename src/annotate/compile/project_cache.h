// Keeps a project's annotations between compiles.
//
// What is safe in one file depends on all the others, so the project is analysed as a whole, by one
// process while the others wait. After an edit in a large project, only the edited files are
// annotated again. The cache is then *provisional*: its spans are safe, but a full analysis might
// select other functions. It stays so until something needs it *exact*.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "annotate/compile/source_result.h"

namespace dft::annotate {

class ProjectCache {
 public:
  // Notices every edit since the last use. Throws InputError for settings that are not valid.
  explicit ProjectCache(const std::filesystem::path& root);

  // Where the cache of that project is or would be; nothing if the user has no cache.
  static std::optional<std::filesystem::path> folder_for(const std::filesystem::path& root);

  // Makes every result what a new analysis of the project would give.
  void make_exact();
  // Whether this process has analysed the whole project.
  bool has_analysed() const { return has_analysed_; }
  // Whether the file has been annotated by itself since the project last was.
  bool was_edited(const std::filesystem::path& location) const;

  // Nothing for a file that is not among the project's sources.
  std::optional<SourceResult> result_for(const std::filesystem::path& location);
  // The digest of the file's annotated text, or 0 if it has none.
  Digest text_digest(const std::filesystem::path& location) const;
  Digest all_texts_digest() const;
  const Settings& settings() const { return workspace_.settings; }

 private:
  enum class Need { safe, exact };

  // The file `index` has an entry for each source. The results themselves are in the file
  // `results`, one after another.
  struct Entry {
    // The digest of what stat() says of the source, which changes with every edit.
    Digest stamp = 0;
    Digest text = 0;
    bool was_edited = false;
    // Where its result is. The checksum shows whether another process has replaced that file.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    Digest checksum = 0;
  };

  // The state of the sources on disk. It is taken before they are read, so that an edit in between
  // is noticed next time.
  struct Snapshot {
    // A stamp for each input.
    std::vector<Digest> stamps;
    // The positions of the inputs that are new, or differ from their entries.
    std::vector<std::size_t> edited;
    bool has_lost_files = false;
    std::uintmax_t bytes = 0;
  };

  Snapshot take_snapshot() const;
  bool is_current(const Snapshot& sources, Need need) const;
  void update(Need need);
  bool can_annotate_edits_alone(const Snapshot& sources) const;
  bool annotate_edits(const Snapshot& sources);
  Workspace part_around(const Input& input, const SourceResult& earlier);
  void analyse(const std::vector<Digest>& stamps);
  void remember(const std::string& location, Digest stamp, SourceResult result);
  std::optional<SourceResult> read_result(const std::string& location);
  // The path is empty if the user has no cache.
  std::filesystem::path file_named(const char* name) const;
  void load();
  void save();

  Workspace workspace_;
  std::optional<std::filesystem::path> folder_;
  // The stamps of this program and of the settings. A cache with another key is not used.
  Digest key_ = 0;
  Digest loaded_index_stamp_ = 0;
  bool is_provisional_ = false;
  bool has_analysed_ = false;
  // Both are by location.
  std::map<std::string, Entry> entries_;
  std::map<std::string, SourceResult> unsaved_;
  // It stays readable when another process replaces the file.
  std::ifstream results_;
};

}  // namespace dft::annotate
