// Asks dft-config, the resolver that every build uses, so that the probe proves exactly what a
// build gets.  Nothing here searches for DFTracer, or decides which features it has.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "probe/base/results.h"

namespace dft::probe {

// The features that the resolver reports, and that a user can require.
inline const Words io_features{"mpi", "hdf5"};

inline constexpr std::chrono::seconds default_timeout{120};

inline std::chrono::milliseconds timeout_in_seconds(double seconds) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(
      std::chrono::duration<double>(seconds));
}

struct LocateOptions {
  // The resolver's path.
  std::string dft_config;
  // Each of these three is passed on unless it is empty.
  std::string root{};
  std::string project{};
  std::string python{};
  // The limit for each program that is started.
  std::chrono::milliseconds timeout = default_timeout;
  // Who chose the root, if the user did not. Results name it in place of "--root".
  std::string root_origin{};
};

// The answer of `dft-config --describe`.
struct Install {
  std::string version;
  // Otherwise the version is a lower bound.
  bool version_exact = true;
  // The variable or the step of the search that led to `location`.
  std::string origin;
  std::string location;
  std::string layout;
  std::string prefix;
  std::string includedir;
  std::string libdir;
  std::string core;
  std::string preload;
  // Those of io_features whose calls the core records.
  Words features;
  Words cflags;
  Words ldflags;
  Words libs;
  // Libraries that a program must link because the core cannot find them unaided.
  Words forced;
};

struct Location {
  std::optional<Install> install;
  // Why there is no install, and any warnings.
  Diagnostics diagnostics;
};

// The flags name a folder that dft-config makes: below `work_folder`, or else in the user's cache.
Location locate(const LocateOptions& options, const std::filesystem::path& work_folder = {});

// For a caller that compiles nothing. It leaves no folder behind, so `cflags` are of no use.
Location locate_libraries(const LocateOptions& options);

// Is quicker than locate, since no flags are worked out. If it returns nothing, locate says why.
std::string locate_preload(const LocateOptions& options);

Location parse_description(std::string_view text);

enum class CandidateStatus { taken, usable, rejected };

// As the resolver spells it.
std::string name_of(CandidateStatus status);

struct Candidate {
  CandidateStatus status = CandidateStatus::rejected;
  std::string origin;
  std::string path;
  // The version, or the reason for the rejection.
  std::string detail;
};

struct Listing {
  std::vector<Candidate> candidates;
  // Why none is taken, or why there are so few.
  Diagnostics diagnostics;
};

// A place that the search reaches in several ways is listed once, under the first.
Listing list_installs(const LocateOptions& options);

}  // namespace dft::probe
