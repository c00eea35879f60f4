#include "annotate/compile/objects.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "annotate/compile/encoding.h"
#include "annotate/project/tree.h"
#include "support/kit.h"
#include "support/parallel.h"
#include "support/process.h"

namespace dft::annotate {

struct ObjectRecord {
  std::string object;
  std::string version;  // see version_of()
  std::vector<UsedSource> sources;
  std::string directory;
  std::vector<std::string> words;  // of the CompilerCall
  bool is_backdated = false;
  bool is_reported = false;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UsedSource, root, location, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ObjectRecord, object, version, sources, directory, words,
                                   is_backdated, is_reported)

namespace {

namespace fs = std::filesystem;

// Tells the object that was recorded from one that was made later in another way. Empty if there is
// none.
std::string version_of(const fs::path& object) {
  struct stat status {};
  const bool exists = stat(object.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  return exists ? fmt::format("{} {} {}", status.st_size, status.st_mtim.tv_sec,
                              status.st_mtim.tv_nsec)
                : "";
}

// The records of a project's objects, a file for each.
class ObjectRecords {
 public:
  explicit ObjectRecords(const fs::path& project_folder) : folder_(project_folder / "objects") {}

  bool exist() const { return fs::exists(folder_); }
  fs::path lock_file() const { return folder_.parent_path() / "objects.lock"; }

  void write(const ObjectRecord& record) const {
    std::error_code unwritable;
    fs::create_directory(folder_, unwritable);
    write_encoded(file_for(record.object), record);
  }

  std::optional<ObjectRecord> read(const fs::path& object) const {
    return read_current(file_for(object));
  }

  std::vector<ObjectRecord> read_all() const {
    std::vector<ObjectRecord> records;
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, missing)) {
      if (std::optional<ObjectRecord> record = read_current(entry.path()))
        records.push_back(std::move(*record));
    }
    return records;
  }

  // Spares each link a reading of all records, as long as no annotation in the project changes.
  bool were_checked_against(const ProjectCache& project) const {
    return read_encoded<Digest>(checked_file()) == project.all_texts_digest();
  }
  void mark_checked_against(const ProjectCache& project) const {
    write_encoded(checked_file(), project.all_texts_digest());
  }
  void mark_unchecked() const {
    std::error_code missing;
    fs::remove(checked_file(), missing);
  }

 private:
  fs::path checked_file() const { return folder_.parent_path() / "objects.checked"; }
  fs::path file_for(const fs::path& object) const {
    return folder_ / as_hex(digest_of(object.native()));
  }

  // Drops the record of an object that is gone.
  static std::optional<ObjectRecord> read_current(const fs::path& file) {
    std::optional<ObjectRecord> record = read_encoded<ObjectRecord>(file);
    if (!record || record->version == version_of(record->object)) return record;
    std::error_code gone;
    if (!fs::exists(record->object, gone)) fs::remove(file, gone);
    return std::nullopt;
  }

  fs::path folder_;
};

// One whose own source is newer is left to the build tool, which knows of that.
bool is_outdated(const ObjectRecord& record, const ProjectCache& project) {
  return std::any_of(record.sources.begin(), record.sources.end(), [&](const UsedSource& source) {
    if (source.root != project.settings().root ||
        source.text == project.text_digest(source.location))
      return false;
    std::error_code gone;
    const fs::file_time_type edited = fs::last_write_time(source.location, gone);
    return !gone && (record.is_backdated || edited <= fs::last_write_time(record.object, gone));
  });
}

// To the start of 1971: to ninja, the time 0 means that a file is missing.
void backdate(ObjectRecord& record) {
  constexpr timespec long_ago{365L * 24 * 60 * 60, 0};
  const std::array times{long_ago, long_ago};
  const fs::path object = record.object;
  utimensat(AT_FDCWD, object.c_str(), times.data(), 0);
  // Under libtool, make's target is a small file beside the object or its folder .libs.
  const fs::path folder = object.parent_path();
  const fs::path target =
      (folder.filename() == ".libs" ? folder.parent_path() : folder) / object.stem() += ".lo";
  utimensat(AT_FDCWD, target.c_str(), times.data(), 0);
  record.version = version_of(object);
  record.is_backdated = true;
}

std::vector<fs::path> objects_among(const std::vector<std::string>& arguments) {
  std::vector<fs::path> objects;
  for (const std::string& argument : arguments) {
    if (!ends_with(argument, ".o") && !ends_with(argument, ".obj")) continue;
    std::error_code missing;
    fs::path object = fs::canonical(argument, missing);
    if (!missing) objects.push_back(std::move(object));
  }
  return objects;
}

// The projects that a link takes objects from. For one of libraries alone, the working folder has
// to tell.
std::set<fs::path> roots_behind(const std::vector<fs::path>& objects, const fs::path& cache) {
  std::set<fs::path> roots;
  if (const std::optional<fs::path> root = project_root(fs::current_path())) {
    if (objects.empty() && ObjectRecords(*ProjectCache::folder_for(*root)).exist())
      roots.insert(*root);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(cache)) {
    const ObjectRecords records(entry.path());
    if (!records.exist()) continue;
    for (const fs::path& object : objects) {
      const std::optional<ObjectRecord> record = records.read(object);
      if (!record) continue;
      for (const UsedSource& source : record->sources) roots.insert(source.root);
      break;
    }
  }
  return roots;
}

void compile_again(const std::vector<ObjectRecord>& outdated) {
  // One call may have made several of them.
  std::set<std::pair<std::string, std::vector<std::string>>> calls;
  for (const ObjectRecord& record : outdated) calls.emplace(record.directory, record.words);
  std::vector<Command> commands;
  for (const auto& [directory, words] : calls) {
    Command& command =
        commands.emplace_back(std::vector<std::string>{kit_command("dft-annotate"), "compile"});
    append(command.argv, words);
    command.directory = directory;
  }
  parallel_for(commands.size(),
               [&](std::size_t index, std::size_t) { run_attached(commands[index]); });
}

void refresh_in_project(const fs::path& root, const std::vector<fs::path>& objects,
                        std::vector<std::string>& left) {
  const ObjectRecords records(*ProjectCache::folder_for(root));
  ProjectCache project(root);
  project.make_exact();
  // Another link may be about to read the same objects.
  const FileLock lock(records.lock_file());
  std::vector<ObjectRecord> outdated;
  for (const fs::path& object : objects) {
    std::optional<ObjectRecord> record = records.read(object);
    if (record && is_outdated(*record, project)) outdated.push_back(std::move(*record));
  }
  compile_again(outdated);
  if (records.were_checked_against(project)) return;
  // First, so that a compile that ends meanwhile with older annotations takes the mark away again.
  records.mark_checked_against(project);
  for (ObjectRecord& record : records.read_all()) {
    if (record.is_reported || !is_outdated(record, project)) continue;
    backdate(record);
    record.is_reported = true;
    records.write(record);
    left.push_back(record.object);
  }
}

}  // namespace

void record_objects(const CompilerCall& call, const Annotator& annotator) {
  for (const auto& [root, project] : annotator.projects()) {
    const std::optional<fs::path> folder = ProjectCache::folder_for(root);
    if (!folder) continue;
    const ObjectRecords records(*folder);
    for (const fs::path& object : call.objects()) {
      const std::string version = version_of(object);
      if (version.empty()) continue;
      records.write({fs::canonical(object), version, annotator.used_sources(), fs::current_path(),
                     call.words});
    }
    if (!records.were_checked_against(project)) records.mark_unchecked();
    if (!project.has_analysed()) continue;
    for (ObjectRecord& record : records.read_all()) {
      if (!is_outdated(record, project)) continue;
      backdate(record);
      records.write(record);
    }
  }
}

std::vector<Diagnostic> refresh_objects(const std::vector<std::string>& link_arguments) {
  const std::optional<fs::path> cache = annotation_cache();
  if (!cache) return {};
  const std::vector<fs::path> objects = objects_among(link_arguments);
  std::vector<std::string> left;
  try {
    for (const fs::path& root : roots_behind(objects, *cache))
      refresh_in_project(root, objects, left);
  } catch (const std::exception& error) {
    return {{DiagnosticId::stale_annotations,
             "the objects' annotations could not be checked",
             {error.what()}}};
  }
  if (left.empty()) return {};
  std::sort(left.begin(), left.end());
  return {{DiagnosticId::stale_annotations,
           fmt::format(
               "an edit elsewhere has changed the annotations of {} that this link does not name",
               counted(left.size(), "object")),
           first_few(left), "run the build once more: they are now marked as out of date"}};
}

}  // namespace dft::annotate
