// dft-probe's main job: it proves that a program can be built with DFTracer, and that the program
// then writes a trace. The install is located once. For each language, a test program then goes
// through the stages include, link, load, run and trace, and stops at the first that fails.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "probe/base/toolchain.h"
#include "probe/binary/loading.h"
#include "probe/locate/locate.h"

namespace dft::probe {

struct CheckOptions {
  LocateOptions locate;
  // If empty, both are checked, but C++ only if a compiler for it is found.
  std::vector<Language> languages;
  // These three are command lines; see split_command.
  std::string cc;
  std::string cxx;
  std::string launcher;
  // Some of io_features.
  Words require;
  // Where the temporary folder is made.
  std::string work_dir;
  bool keep = false;
};

struct LanguageCheck {
  Language language = Language::c;
  Words compiler;
  // The five from include to trace.
  std::vector<StageResult> stages{};
  std::vector<LibraryPlace> libraries{};
  Diagnostics diagnostics{};
};

struct Check {
  std::optional<Install> install;
  // All six, summed up over the languages.
  std::vector<StageResult> stages;
  std::vector<LanguageCheck> languages;
  // Those of the languages are among them, each once.
  Diagnostics diagnostics;
  std::string kept_folder;
};

// Returns the temporary folder, or the working directory where a site forbids running programs
// from the temporary one.
std::filesystem::path folder_for_programs();

// Throws an InputError for bad options.
Check check(const CheckOptions& options);

}  // namespace dft::probe
