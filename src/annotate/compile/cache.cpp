#include "annotate/compile/cache.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cstdlib>
#include <fstream>
#include <utility>

#include "annotate/inputs.h"
#include "annotate/rewrite/apply.h"
#include "annotate/rewrite/renumber.h"
#include "annotate/tree.h"
#include "support/files.h"
#include "support/kit.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

std::string short_hash(const std::string& text) { return fmt::format("{:016x}", std::hash<std::string>()(text)); }

std::string stamp_of(const Workspace& workspace) {
  std::string facts;
  const auto add = [&facts](const fs::path& file) {
    struct stat status {};
    stat(file.c_str(), &status);
    fmt::format_to(std::back_inserter(facts), "{} {} {} {} {}\n", file.native(), status.st_ino, status.st_size,
                   status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  };
  add("/proc/self/exe");
  add(workspace.settings.root / settings_file_name);
  for (const Input& input : workspace.inputs) add(input.location);
  return short_hash(facts);
}

// A cache file is the stamp, then for each changed source its path, its size and its text, each ended by a NUL.
std::string as_cache_file(const std::string& stamp, const std::vector<Change>& changes) {
  std::string content = stamp + '\0';
  for (const Change& change : changes) {
    content += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', change.location.native(), change.after.size(), change.after);
  }
  return content;
}

// Whether the cache is current. If so, `copy` is the source's text, should it have one.
bool read_cache_file(const fs::path& file, const std::string& stamp, const fs::path& source,
                     std::optional<std::string>& copy) {
  std::ifstream stream(file, std::ios::binary);
  std::string field;
  if (!std::getline(stream, field, '\0') || field != stamp) return false;
  for (std::string size; std::getline(stream, field, '\0') && std::getline(stream, size, '\0');) {
    const long length = std::strtol(size.c_str(), nullptr, 10);
    if (field == source.native())
      return std::getline(stream, copy.emplace(), '\0') && static_cast<long>(copy->size()) == length;
    stream.seekg(length + 1, std::ios::cur);
  }
  return true;
}

void write_cache_file(const fs::path& file, const std::string& content) {
  try {
    fs::create_directories(file.parent_path());
    fs::permissions(file.parent_path(), fs::perms::owner_all);
    write_file(file, content);
  } catch (const std::runtime_error&) {
    return;  // Without a cache each compile is slower, and no less right.
  }
}

std::optional<std::string> edited_text(const fs::path& source, std::vector<Diagnostic>& diagnostics) {
  const std::optional<fs::path> root = project_root(source.parent_path());
  Workspace workspace = root ? whole_project(*root) : loose_files_beside(source);
  const std::string stamp = stamp_of(workspace);
  const auto folder = root ? kit_cache_folder() : std::nullopt;
  const fs::path cache = folder ? *folder / "annotate" / short_hash(*root) : fs::path();
  std::optional<std::string> copy;
  if (folder && read_cache_file(cache, stamp, source, copy)) return copy;

  const RewriteStyle style{Layout::same_lines, root.has_value(), {}};
  Annotation annotation = annotate(read_with_context(workspace, Context::whole_project), workspace.settings, style);
  bool is_refused = false;
  for (Diagnostic& diagnostic : annotation.diagnostics) {
    if (diagnostic.name != "name-clash" && !(diagnostic.name == "init-missing" && diagnostic.place)) continue;
    is_refused |= std::exchange(diagnostic.severity, Severity::warning) == Severity::error;
    diagnostics.push_back(std::move(diagnostic));
  }
  if (folder && !is_refused) write_cache_file(cache, as_cache_file(stamp, annotation.changes));
  for (Change& change : annotation.changes) {
    if (change.location == source) return std::move(change.after);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> annotated_copy(const fs::path& source, std::vector<Diagnostic>& diagnostics) {
  std::error_code missing;
  const fs::path location = fs::canonical(source, missing);
  std::optional<std::string> text = missing ? std::nullopt : edited_text(location, diagnostics);
  return text ? std::optional(renumber_lines(std::move(*text))) : std::nullopt;
}

}  // namespace dft::annotate
