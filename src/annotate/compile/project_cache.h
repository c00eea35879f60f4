// A project's annotations, kept between compiles. What is safe in one file depends on all the
// others, so the project is analysed as a whole, by one process while the others wait. After an
// edit in a large project only the edited files are annotated again, and the cache is then
// *provisional* until something needs it exact.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>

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
  // Of the file's annotated text; 0 if it has none.
  Digest text_digest(const std::filesystem::path& location) const;
  Digest all_texts_digest() const;
  const Settings& settings() const { return workspace_.settings; }

 private:
  // The file `index` has one for each source. The results themselves are in the file `results`, one
  // after another.
  struct Record {
    Digest stamp = 0;  // of what stat() says
    Digest text = 0;
    bool was_edited = false;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    Digest checksum = 0;  // another process may have replaced the results
  };

  // The sources as they are now. It is taken before they are read, so that an edit in between is
  // noticed next time.
  struct Survey {
    std::vector<Digest> stamps;  // of each input
    std::vector<std::size_t>
        edited;  // positions of those that are new, or differ from their records
    bool has_lost_files = false;
    std::uintmax_t bytes = 0;
  };

  Survey survey() const;
  void update(bool must_be_exact);
  bool annotate_edit(const Input& input, Digest stamp);
  Workspace part_around(const Input& input, const SourceResult& earlier);
  void analyse(const std::vector<Digest>& stamps);
  void remember(const std::string& location, Digest stamp, SourceResult result);
  std::optional<SourceResult> read_result(const std::string& location);
  void load();
  void save(bool replaces_results);

  Workspace workspace_;
  std::optional<std::filesystem::path> folder_;
  Digest basis_ = 0;         // of this program and the settings
  Digest loaded_index_ = 0;  // its stamp
  bool is_provisional_ = false;
  bool has_analysed_ = false;
  std::map<std::string, Record> records_;
  std::map<std::string, SourceResult> unsaved_;
  std::ifstream results_;  // stays readable when another process replaces the file
};

}  // namespace dft::annotate
