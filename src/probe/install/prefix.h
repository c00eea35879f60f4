// The folder that an install goes to. The install arrives whole and proved, and is never changed
// afterwards.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include "probe/install/log.h"
#include "probe/install/survey.h"
#include "support/files.h"

namespace dft::probe::installer {

// What an install was made from, as NAME=VALUE lines. Two installs with the same record can stand
// in for each other.
std::string make_record(const std::string& release, const Site& site);

// A name that differs between records, such as openmpi-4.1.4-9f3c01d2.
std::string folder_name(const Site& site, const std::string& record);

bool holds(const std::filesystem::path& prefix, const std::string& record);

// Throws an InputError unless `prefix` is an empty folder that may be written, or a new one that
// can be made.
void require_free(const std::filesystem::path& prefix);

// Makes a user's runs for one prefix take turns, so that only the first builds. The lock is a file
// in `cache`. Where that cannot be locked, the runs all build, and the first to finish is
// published.
class BuildLock {
 public:
  BuildLock(const std::filesystem::path& prefix, const std::filesystem::path& cache,
            const InstallProgress& progress);

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

// A hidden folder in which the install is put together. A new prefix is made from it in one rename.
// An existing one is filled and not replaced: it may be a mount point, a shell's folder, or a
// group's folder in a read-only parent.
class Staging {
 public:
  explicit Staging(const std::filesystem::path& prefix);

  std::filesystem::path path() const { return hidden_.path() / "prefix"; }
  void publish(const std::string& record) const;

 private:
  std::filesystem::path prefix_;
  bool prefix_existed_;
  TemporaryFolder hidden_;
};

// Makes this the install that dft-config takes among those in the same folder.
void make_current(const std::filesystem::path& prefix);

}  // namespace dft::probe::installer
