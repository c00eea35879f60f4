// dft-probe install: builds a DFTracer that records this machine's MPI and HDF5 calls, and proves
// that it does.
#pragma once

#include "probe/install/log.h"
#include "probe/install/survey.h"
#include "probe/locate/locate.h"

namespace dft::probe::installer {

struct InstallOptions {
  SurveyOptions survey;
  std::string prefix;    // If empty, a folder of the active environment that dft-config searches.
  std::string sdist;     // If empty, pip downloads it.
  std::string launcher;  // For the proof; a command line, see split_command.
  std::string dft_config;
};

struct Installation {
  std::optional<Install> install;  // Nothing after a failure.
  bool was_there = false;          // An earlier run made it.
  bool is_taken = false;           // By dft-config, with no root given.
  Words proved_events;
  std::string log;
  Diagnostics diagnostics;
};

// Throws an InputError for bad options.
Installation install_dftracer(const InstallOptions& options, const Progress& progress);

std::string to_text(const Installation& installation, Style style = {});
std::string to_json_text(const Installation& installation);

}  // namespace dft::probe::installer
