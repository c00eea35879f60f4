// dft-probe install: builds a DFTracer that records this machine's MPI and HDF5 calls, and proves
// that it does. It surveys the machine, unpacks the source, chooses the wrappers, builds in a
// temporary folder, runs a test program against the result, and only then publishes it.
#pragma once

#include "probe/install/log.h"
#include "probe/install/survey.h"
#include "probe/locate/locate.h"

namespace dft::probe::installer {

struct InstallOptions {
  SurveyOptions survey;
  std::string prefix;  // If empty, a folder of the active environment that dft-config searches.
  std::string sdist;   // If empty, pip downloads it.
  // A command line that starts the test program; see split_command.
  std::string launcher;
  std::string dft_config;
};

struct Installation {
  std::optional<Install> install;  // Nothing after a failure.
  bool was_there = false;          // An earlier run made it.
  bool is_taken = false;           // dft-config takes it when no root is given.
  Words proved_events;
  std::string log;
  Diagnostics diagnostics;
};

// Throws an InputError for bad options.
Installation install_dftracer(const InstallOptions& options, const InstallProgress& progress);

}  // namespace dft::probe::installer
