// The folder that an install goes to. It appears in one rename, whole and proved, and is never changed afterwards.
#pragma once

#include <filesystem>
#include <string>

#include "probe/install/survey.h"
#include "support/files.h"

namespace dft::probe::installer {

// What an install was made from, as NAME=VALUE lines. Two installs with the same record can stand in for each other.
std::string make_record(const std::string& release, const Site& site);

// A name that differs between records, such as openmpi-4.1.4-9f3c01d2.
std::string folder_name(const Site& site, const std::string& record);

bool holds(const std::filesystem::path& prefix, const std::string& record);

// Throws an InputError unless `prefix` is absent or empty, and can be made.
void require_free(const std::filesystem::path& prefix);

// A hidden folder beside the prefix, in which the install is put together.
class Staging {
 public:
  explicit Staging(const std::filesystem::path& prefix);

  std::filesystem::path path() const { return hidden_.path() / "prefix"; }
  void publish(const std::string& record) const;

 private:
  std::filesystem::path prefix_;
  TemporaryFolder hidden_;
};

// Makes this the install that dft-config takes among those in the same folder.
void make_current(const std::filesystem::path& prefix);

}  // namespace dft::probe::installer
