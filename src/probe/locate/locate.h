// Asks dft-config, the resolver that every build uses, so that the probe proves exactly what a
// build gets.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "probe/base/evidence.h"

namespace dft::probe {

struct LocateOptions {
  std::string dft_config;  // Its path.
  std::string root;        // Each of these is passed on unless it is empty.
  std::string project;
  std::string python;
  std::chrono::milliseconds timeout =
      std::chrono::seconds(120);  // For each program that is started.
};

struct Install {
  std::string version;
  bool version_exact = true;  // Otherwise a lower bound.
  std::string origin;
  std::string location;
  std::string layout;
  std::string prefix;
  std::string includedir;
  std::string libdir;
  std::string core;
  std::string preload;
  Words features;
  Words cflags;
  Words ldflags;
  Words libs;
  Words forced;  // Linked because the core cannot reach them.
};

struct Location {
  std::optional<Install> install;
  Diagnostics diagnostics;  // Why there is none, and warnings.
};

// The flags name a folder that dft-config makes: below `work_folder`, or else in the user's cache.
Location locate(const LocateOptions& options, const std::filesystem::path& work_folder = {});
Location parse_description(std::string_view text);

// Quicker than locate, since no flags are worked out. Empty if there is none; locate says why.
std::string locate_preload(const LocateOptions& options);

struct Candidate {
  std::string status;  // taken, usable or rejected
  std::string origin;
  std::string path;
  std::string detail;  // The version, or the reason.
};

struct Listing {
  std::vector<Candidate> candidates;
  Diagnostics diagnostics;  // Why none is taken.
};

Listing list_installs(const LocateOptions& options);

}  // namespace dft::probe
