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

// Between them stand the id of the process that writes the draft, and a number.
constexpr std::string_view draft_prefix = ".dft-";
constexpr std::string_view draft_suffix = ".tmp";

struct StreamCloser {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, StreamCloser>;

std::string last_cause() { return std::generic_category().message(errno); }

bool write_and_close(Stream stream, std::string_view content) {
  return stream && std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size() &&
         std::fclose(stream.release()) == 0;
}

bool copy_attributes(const struct stat& from, int descriptor) {
  // Only root may give a file away, but a member of its group may keep the group.
  [[maybe_unused]] const bool kept = fchown(descriptor, from.st_uid, from.st_gid) == 0 ||
                                     fchown(descriptor, static_cast<uid_t>(-1), from.st_gid) == 0;
  return fchmod(descriptor, from.st_mode & 07777) == 0;
}

}  // namespace

InputError unreadable(const fs::path& path, std::string_view cause, std::string help) {
  const std::string why = cause.empty() ? last_cause() : std::string(cause);
  return {DiagnosticId::unreadable_file, fmt::format("cannot read {}: {}", path.string(), why), std::move(help)};
}

InputError unwritable(const fs::path& path, std::string_view cause, std::string help) {
  const std::string why = cause.empty() ? last_cause() : std::string(cause);
  return {DiagnosticId::unwritable_file, fmt::format("cannot write {}: {}", path.string(), why), std::move(help)};
}

std::string read_file(const fs::path& path, std::uintmax_t limit) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) throw unreadable(path);
  if (!S_ISREG(status.st_mode))
    throw unreadable(path, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a file");
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > limit) {
    throw InputError(DiagnosticId::file_too_large, fmt::format("{} has {} bytes; the limit is {}", path.string(), size, limit));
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
    if (!write_and_close(Stream(std::fopen(path.c_str(), "wbe")), content)) throw unwritable(path);
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) throw unwritable(path);

  static std::atomic<unsigned> drafts{0};
  const fs::path target = exists && fs::is_symlink(path) ? fs::canonical(path) : path;
  const fs::path draft = target.parent_path() /
                         fmt::format("{}{}-{}{}", draft_prefix, getpid(), drafts++, draft_suffix);
  Stream stream(std::fopen(draft.c_str(), "wbxe"));
  if (!stream) throw unwritable(path);
  if ((exists && !copy_attributes(old, fileno(stream.get()))) ||
      !write_and_close(std::move(stream), content) ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const std::string cause = last_cause();
    unlink(draft.c_str());
    throw unwritable(path, cause);
  }
}

void overwrite_file(const fs::path& path, std::string_view content) {
  // The file is cut last, so that its old content can be put back even on a full disk.
  if (!write_and_close(Stream(std::fopen(path.c_str(), "r+be")), content)) throw unwritable(path);
  if (truncate(path.c_str(), static_cast<off_t>(content.size())) != 0) throw unwritable(path);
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
  if (mkdtemp(name.data()) == nullptr) throw unwritable(parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace dft
