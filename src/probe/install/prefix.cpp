#include "probe/install/prefix.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cctype>
#include <cstdint>

namespace dft::probe::installer {
namespace {

namespace fs = std::filesystem;

// dft-config reads both of these files.
constexpr const char* record_file = "share/dft-probe-install.txt";
constexpr const char* current_file = "current";

std::string describe(const std::optional<IoLibrary>& library) {
  return library ? library->name() + " in " + fs::canonical(library->path).string() : "none";
}

// FNV-1a, which unlike std::hash is the same in every build of the kit.
std::uint32_t hash_of(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 16777619U;
  return hash;
}

// rename() would not follow a link that the user has put in the prefix's place.
fs::path real_place(const fs::path& prefix) { return fs::weakly_canonical(prefix); }

fs::path made_parent(const fs::path& prefix) {
  fs::create_directories(prefix.parent_path());
  return prefix.parent_path();
}

}  // namespace

std::string make_record(const std::string& release, const Site& site) {
  return fmt::format("release={}\nmpi={}\nhdf5={}\ncflags={}\ncxxflags={}\nldflags={}\n", release, describe(site.mpi),
                     describe(site.hdf5), shell_join(site.c.compile_flags), shell_join(site.cxx.compile_flags),
                     shell_join(site.cxx.link_flags));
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
  return fs::is_regular_file(prefix / record_file, absent) && read_file(prefix / record_file) == record;
}

void require_free(const fs::path& prefix) {
  const auto place = real_place(prefix);
  if (fs::exists(place) && !(fs::is_directory(place) && fs::is_empty(place))) {
    const bool is_ours = fs::exists(place / record_file);
    throw InputError(
        {Severity::error, "prefix-in-use",
         prefix.string() + (is_ours ? " holds another install, or a damaged one" : " is not an empty folder"),
         is_ours ? split(read_file(place / record_file), '\n') : Words(),
         "name a new folder with --prefix, or remove this one if no program needs it"});
  }
  auto ancestor = place.parent_path();
  while (!fs::exists(ancestor)) ancestor = ancestor.parent_path();
  if (access((ancestor / ".").c_str(), W_OK | X_OK) != 0) {
    throw unwritable(ancestor, {}, "with --prefix, name a new folder inside one that you may write");
  }
}

Staging::Staging(const fs::path& prefix) : prefix_(real_place(prefix)), hidden_(".dft-install", made_parent(prefix_)) {}

void Staging::publish(const std::string& record) const {
  write_file(path() / record_file, record);
  std::error_code failure;
  fs::rename(path(), prefix_, failure);
  // Another run may have finished the same install first.
  if (failure && !holds(prefix_, record)) throw unwritable(prefix_, failure.message());
}

void make_current(const fs::path& prefix) {
  write_file(prefix.parent_path() / current_file, prefix.filename().string() + "\n");
}

}  // namespace dft::probe::installer
