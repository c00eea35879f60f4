// dft-probe's main job: prove that a program can be built with DFTracer, and that it then writes a
// trace.
#pragma once

#include <cstdint>

#include "probe/base/toolchain.h"
#include "probe/binary/loading.h"
#include "probe/locate/locate.h"

namespace dft::probe {

struct CheckOptions {
  LocateOptions locate;
  std::vector<Language>
      languages;   // If empty, both; C++ is then left out if no compiler for it is found.
  std::string cc;  // These three are command lines; see split_command.
  std::string cxx;
  std::string launcher;
  Words require;         // "mpi", "hdf5"
  std::string work_dir;  // Where the temporary folder is made.
  bool keep = false;
};

enum class Outcome : std::uint8_t { ok, failed, skipped };

struct Stage {
  std::string name;  // locate, include, link, load, run or trace
  Outcome outcome = Outcome::skipped;
  std::string detail;
};

struct LanguageCheck {
  Language language = Language::c;
  Words compiler;
  std::vector<Stage> stages;  // From include on.
  std::vector<LoadedLibrary> libraries;
  Diagnostics diagnostics;
};

struct Check {
  std::optional<Install> install;
  std::vector<Stage> stages;  // All six, over all languages.
  std::vector<LanguageCheck> languages;
  Diagnostics diagnostics;  // Those of the languages too, each once.
  std::string kept_folder;

  bool ok() const { return !has_error(diagnostics); }
};

// The temporary folder, or else the working directory: some sites forbid running programs from
// /tmp.
std::filesystem::path folder_for_programs();

// Throws an InputError for bad options.
Check check(const CheckOptions& options);

}  // namespace dft::probe
