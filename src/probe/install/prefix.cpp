#include "probe/install/prefix.h"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <thread>

namespace dft::probe::installer {
namespace {

namespace fs = std::filesystem;

// dft-config reads both of these files.
constexpr const char* record_file = "share/dft-probe-install.txt";
constexpr const char* current_file = "current";

constexpr const char* staging_stem = ".dft-install";

std::string record_of(const std::optional<IoLibrary>& library) {
  return library ? library->name() + " in " + fs::canonical(library->path).string() : "none";
}

// FNV-1a, which unlike std::hash is the same in every build of the kit.
std::uint32_t hash_of(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 16777619U;
  return hash;
}

// Resolves every link, even one to a folder that is yet to be made. rename(), mkdir() and
// weakly_canonical() would not follow that one.
fs::path real_place(const fs::path& prefix, int links_left = most_symbolic_links) {
  if (links_left == 0) throw unwritable(prefix, "its symbolic links form a loop");
  std::error_code failure;
  const auto resolved = fs::weakly_canonical(prefix, failure);
  if (failure) throw unwritable(prefix, failure.message());
  fs::path place;
  for (const auto& part : resolved) {
    if (!part.empty()) place /= part;
    if (fs::is_symlink(place)) {
      place = real_place(place.parent_path() / fs::read_symlink(place), links_left - 1);
    }
  }
  return place;
}

// The staging folder of another run, or of one that was killed, does not count.
bool is_empty_folder(const fs::path& place) {
  const auto is_staging = [](const auto& entry) {
    return starts_with(entry.path().filename().string(), staging_stem);
  };
  return fs::is_directory(place) &&
         std::all_of(fs::directory_iterator(place), fs::directory_iterator(), is_staging);
}

fs::path made_parent(const fs::path& prefix) {
  fs::create_directories(prefix.parent_path());
  return prefix.parent_path();
}

// Moves all entries or none. They go in the order of their names, so share, which has the record,
// is the last.
std::error_code move_entries(const fs::path& from, const fs::path& to) {
  std::vector<fs::path> entries(fs::directory_iterator(from), fs::directory_iterator{});
  std::sort(entries.begin(), entries.end());
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    std::error_code failure;
    fs::rename(*entry, to / entry->filename(), failure);
    if (!failure) continue;
    for (auto moved = entries.begin(); moved != entry; ++moved) {
      fs::rename(to / moved->filename(), *moved);
    }
    return failure;
  }
  return {};
}

}  // namespace

std::string make_record(const std::string& release, const Site& site) {
  return fmt::format("release={}\nmpi={}\nhdf5={}\ncflags={}\ncxxflags={}\nldflags={}\n", release,
                     record_of(site.mpi), record_of(site.hdf5), shell_join(site.c.compile_flags),
                     shell_join(site.cxx.compile_flags), shell_join(site.cxx.link_flags));
}

std::string folder_name(const Site& site, const std::string& record) {
  const auto& library = site.mpi ? *site.mpi : site.hdf5.value();
  std::string title;
  for (const unsigned char letter : library.title) {
    if (std::isalnum(letter) != 0) title += static_cast<char>(std::tolower(letter));
  }
  return fmt::format("{}-{}-{:08x}", title, library.release.text(), hash_of(record));
}

bool holds(const fs::path& prefix, const std::string& record) {
  std::error_code absent;
  return fs::is_regular_file(prefix / record_file, absent) &&
         read_file(prefix / record_file) == record;
}

void require_free(const fs::path& prefix) {
  const auto place = real_place(prefix);
  if (fs::exists(place) && !is_empty_folder(place)) {
    if (!fs::exists(place / record_file)) {
      throw InputError(DiagnosticId::prefix_in_use, prefix.string() + " is not an empty folder");
    }
    throw InputError(Diagnostic(DiagnosticId::prefix_in_use,
                                prefix.string() + " holds another install, or a damaged one",
                                split(read_file(place / record_file), '\n')));
  }
  auto ancestor = place;
  while (!fs::exists(ancestor)) ancestor = ancestor.parent_path();
  if (access((ancestor / ".").c_str(), W_OK | X_OK) != 0) {
    throw unwritable(ancestor, {},
                     "with --prefix, name a new folder inside one that you may write");
  }
}

BuildLock::BuildLock(const fs::path& prefix, const fs::path& cache, const InstallProgress& progress)
    : file_(nullptr, std::fclose) {
  std::error_code seen_below;
  fs::create_directories(cache, seen_below);
  const auto name = fmt::format("{:08x}.lock", hash_of(real_place(prefix).string()));
  file_.reset(std::fopen((cache / name).c_str(), "ae"));
  if (!file_) return;
  for (bool is_first_try = true;; is_first_try = false) {
    const int result = flock(fileno(file_.get()), LOCK_EX | LOCK_NB);
    if (result == 0 || errno != EWOULDBLOCK) return;
    if (is_first_try) {
      progress.say("waiting for another run, which is installing in " + prefix.string());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    throw_if_interrupted();
  }
}

Staging::Staging(const fs::path& prefix)
    : prefix_(real_place(prefix)),
      prefix_existed_(fs::exists(prefix_)),
      hidden_(staging_stem, prefix_existed_ ? prefix_ : made_parent(prefix_)) {}

void Staging::publish(const std::string& record) const {
  write_file(path() / record_file, record);
  std::error_code failure;
  if (prefix_existed_) {
    failure = move_entries(path(), prefix_);
  } else {
    fs::rename(path(), prefix_, failure);
  }
  // Another run may have finished the same install first.
  if (failure && !holds(prefix_, record)) throw unwritable(prefix_, failure.message());
}

void make_current(const fs::path& prefix) {
  write_file(prefix.parent_path() / current_file, prefix.filename().string() + "\n");
}

}  // namespace dft::probe::installer
