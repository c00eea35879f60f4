#include "annotate/compile/objects.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "annotate/compile/cache.h"
#include "annotate/compile/encoding.h"
#include "annotate/project/tree.h"
#include "support/kit.h"
#include "support/parallel.h"
#include "support/process.h"

namespace dft::annotate {

struct ObjectRecord {
  std::string object;
  // See version_of().
  std::string version;
  std::vector<UsedSource> sources;
  // The working folder and the CompilerCall::words of the call that made it.
  std::string directory;
  std::vector<std::string> words;
  bool is_backdated = false;
  // Whether a warning has named it as outdated.
  bool is_reported = false;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UsedSource, root, location, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ObjectRecord, object, version, sources, directory, words,
                                   is_backdated, is_reported)

namespace {

namespace fs = std::filesystem;

// The size and time, which tell the object that was recorded from one that was made later in
// another way. The result is empty if there is no such file.
std::string version_of(const fs::path& object) {
  struct stat status {};
  const int failure = stat(object.c_str(), &status);
  if (failure != 0 || !S_ISREG(status.st_mode)) return {};
  return fmt::format("{} {} {}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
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
      std::optional<ObjectRecord> record = read_current(entry.path());
      if (record) records.push_back(std::move(*record));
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

  // Nothing unless the record is that of the object as it is now. If the object is gone, the record
  // is deleted.
  static std::optional<ObjectRecord> read_current(const fs::path& file) {
    std::optional<ObjectRecord> record = read_encoded<ObjectRecord>(file);
    if (!record || record->version == version_of(record->object)) return record;
    std::error_code gone;
    if (!fs::exists(record->object, gone)) fs::remove(file, gone);
    return std::nullopt;
  }

  fs::path folder_;
};

// Whether the annotations of one of the object's sources have changed. If that source itself has
// been edited since, the object is left to the build tool, which knows of the edit.
bool is_outdated(const ObjectRecord& record, const ProjectCache& project) {
  return std::any_of(record.sources.begin(), record.sources.end(), [&](const UsedSource& source) {
    if (source.root != project.settings().root) return false;
    if (source.text == project.text_digest(source.location)) return false;
    std::error_code gone;
    const fs::file_time_type edited = fs::last_write_time(source.location, gone);
    return !gone && (record.is_backdated || edited <= fs::last_write_time(record.object, gone));
  });
}

// Under libtool, make's target is a small file beside the object, or beside its folder .libs.
fs::path libtool_target_of(const fs::path& object) {
  fs::path folder = object.parent_path();
  if (folder.filename() == ".libs") folder = folder.parent_path();
  return folder / (object.stem().native() + ".lo");
}

// Sets the object's time to the start of 1971. To ninja, the time 0 would mean that it is missing.
void backdate(ObjectRecord& record) {
  constexpr timespec long_ago{365L * 24 * 60 * 60, 0};
  const std::array times{long_ago, long_ago};
  const fs::path object = record.object;
  utimensat(AT_FDCWD, object.c_str(), times.data(), 0);
  utimensat(AT_FDCWD, libtool_target_of(object).c_str(), times.data(), 0);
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

// The projects that a link takes objects from. If it names only libraries, the project of the
// working folder is taken.
std::set<fs::path> roots_behind(const std::vector<fs::path>& objects, const fs::path& cache) {
  std::set<fs::path> roots;
  if (objects.empty()) {
    const std::optional<fs::path> root = project_root(fs::current_path());
    if (root && ObjectRecords(*ProjectCache::folder_for(*root)).exist()) roots.insert(*root);
    return roots;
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

// Compiles the outdated ones among `objects` again. Returns the project's other outdated objects,
// which are only backdated.
std::vector<std::string> refresh_in_project(const fs::path& root,
                                            const std::vector<fs::path>& objects) {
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
  if (records.were_checked_against(project)) return {};
  // The mark is set before the check, so that a compile that ends meanwhile with older annotations
  // takes it away again.
  records.mark_checked_against(project);
  std::vector<std::string> backdated;
  for (ObjectRecord& record : records.read_all()) {
    if (record.is_reported || !is_outdated(record, project)) continue;
    backdate(record);
    record.is_reported = true;
    records.write(record);
    backdated.push_back(record.object);
  }
  return backdated;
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
  std::vector<std::string> backdated;
  try {
    for (const fs::path& root : roots_behind(objects, *cache)) {
      append(backdated, refresh_in_project(root, objects));
    }
  } catch (const std::exception& error) {
    return {{DiagnosticId::stale_annotations,
             "the objects' annotations could not be checked",
             {error.what()}}};
  }
  if (backdated.empty()) return {};
  std::sort(backdated.begin(), backdated.end());
  return {{DiagnosticId::stale_annotations,
           fmt::format(
               "an edit elsewhere has changed the annotations of {} that this link does not name",
               counted(backdated.size(), "object")),
           first_few(backdated), "run the build once more: they are now marked as out of date"}};
}

}  // namespace dft::annotate
