#include "support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "support/text.h"

namespace dft {
namespace {

namespace fs = std::filesystem;

// write_file first writes a draft, and then renames it. Between these two parts of a draft's name
// stand the id of the process that writes it, and a number.
constexpr std::string_view draft_prefix = ".dft-";
constexpr std::string_view draft_suffix = ".tmp";

struct StreamCloser {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, StreamCloser>;

std::string last_cause() { return std::generic_category().message(errno); }

// Each of these three returns false on failure, with the cause in errno.
bool write_and_close(Stream stream, std::string_view content) {
  if (!stream) return false;
  const std::size_t written = std::fwrite(content.data(), 1, content.size(), stream.get());
  if (written != content.size()) return false;
  return std::fclose(stream.release()) == 0;
}

bool copy_attributes(const struct stat& from, int descriptor) {
  // Only root may give a file away, but a member of its group may keep the group. If neither is
  // allowed, the file is still written.
  [[maybe_unused]] const int group_error = fchown(descriptor, static_cast<uid_t>(-1), from.st_gid);
  [[maybe_unused]] const int owner_error = fchown(descriptor, from.st_uid, static_cast<gid_t>(-1));
  return fchmod(descriptor, from.st_mode & ALLPERMS) == 0;
}

// `old` describes the file that the draft replaces. It is null for a new file.
bool publish_draft(Stream stream, std::string_view content, const struct stat* old,
                   const fs::path& draft, const fs::path& target) {
  if (old != nullptr) {
    const bool copied = copy_attributes(*old, fileno(stream.get()));
    if (!copied) return false;
  }
  const bool written = write_and_close(std::move(stream), content);
  if (!written) return false;
  return std::rename(draft.c_str(), target.c_str()) == 0;
}

// `mode` is fopen's.
void write_directly(const fs::path& path, const char* mode, std::string_view content) {
  const bool written = write_and_close(Stream(std::fopen(path.c_str(), mode)), content);
  if (!written) throw unwritable(path);
}

}  // namespace

InputError unreadable(const fs::path& path, std::string_view cause, std::string help) {
  const std::string why = cause.empty() ? last_cause() : std::string(cause);
  return {DiagnosticId::unreadable_file, fmt::format("cannot read {}: {}", path.string(), why),
          std::move(help)};
}

InputError unwritable(const fs::path& path, std::string_view cause, std::string help) {
  const std::string why = cause.empty() ? last_cause() : std::string(cause);
  return {DiagnosticId::unwritable_file, fmt::format("cannot write {}: {}", path.string(), why),
          std::move(help)};
}

std::string read_file(const fs::path& path, std::uintmax_t limit) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) throw unreadable(path);
  if (!S_ISREG(status.st_mode)) {
    throw unreadable(path, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a file");
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > limit) {
    throw InputError(DiagnosticId::file_too_large,
                     fmt::format("{} has {} bytes; the limit is {}", path.string(), size, limit));
  }
  const Stream stream(std::fopen(path.c_str(), "rbe"));
  if (!stream) throw unreadable(path);
  std::string content(size, '\0');
  content.resize(std::fread(content.data(), 1, size, stream.get()));
  if (std::ferror(stream.get()) != 0) throw unreadable(path);
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    write_directly(path, "wbe", content);
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) throw unwritable(path);

  static std::atomic<unsigned> drafts{0};
  const fs::path target = exists && fs::is_symlink(path) ? fs::canonical(path) : path;
  const fs::path draft = target.parent_path() /
                         fmt::format("{}{}-{}{}", draft_prefix, getpid(), drafts++, draft_suffix);
  Stream stream(std::fopen(draft.c_str(), "wbxe"));
  if (!stream) throw unwritable(path);
  const bool published =
      publish_draft(std::move(stream), content, exists ? &old : nullptr, draft, target);
  if (!published) {
    const std::string cause = last_cause();
    unlink(draft.c_str());
    throw unwritable(path, cause);
  }
}

void overwrite_file(const fs::path& path, std::string_view content) {
  // The file is cut last, so that its old content can be put back even on a full disk.
  write_directly(path, "r+be", content);
  const int error = truncate(path.c_str(), static_cast<off_t>(content.size()));
  if (error != 0) throw unwritable(path);
}

void remove_abandoned_drafts(const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!starts_with(name, draft_prefix) || !ends_with(name, draft_suffix)) continue;
    const auto writer =
        static_cast<pid_t>(std::strtol(name.c_str() + draft_prefix.size(), nullptr, 10));
    const bool is_gone = writer > 0 && kill(writer, 0) != 0 && errno == ESRCH;
    if (is_gone) fs::remove(entry.path(), ignored);
  }
}

TemporaryFolder::TemporaryFolder(std::string_view stem, const fs::path& parent) {
  std::string name = (fs::absolute(parent) / fmt::format("{}-XXXXXX", stem)).string();
  const char* made = mkdtemp(name.data());
  if (made == nullptr) throw unwritable(parent);
  path_ = made;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace dft
