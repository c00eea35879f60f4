// Everything that the report keeps of one process.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "report/profile/call_tree.h"
#include "report/profile/nesting.h"
#include "trace/summary.h"

namespace dft::report {

struct WrappedTag {
  std::uint64_t count = 0;
  std::int64_t recorded = 0;  // An example.
  std::optional<std::int64_t> actual{};
};

// Spans, tags and byte counts that cannot be believed.
struct Oddities {
  CountsByName open_at_fini;
  CountsByName crossing;
  std::map<std::pair<std::string, std::string>, WrappedTag> wrapped;  // By function and key.

  std::set<std::string> silent_files;

  void merge(const Oddities& other);
};

struct Profile {
  trace::Process process;
  std::size_t index_in_file = 0;
  std::size_t threads = 0;
  CallTree tree{};
  Oddities oddities{};
};

// One profile for each process in the file. Throws as trace::read_events does.
std::vector<Profile> profile_file(const std::filesystem::path& file, const trace::ReadOptions& options = {});

}  // namespace dft::report
