#include "probe/binary/loader_search.h"

#include <algorithm>

namespace dft::probe {
namespace {

// The loader tries subfolders for CPU features (tls, haswell, glibc-hwcaps/...) before each folder
// itself.
Words without_cpu_subfolders(const Words& folders) {
  Words kept;
  for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
    const auto is_below = [&](const std::string& parent) {
      if (!starts_with(*folder, parent + "/")) return false;
      const auto first = split(folder->substr(parent.size()), '/');
      return first.empty() ||
             is_one_of(first.front(), {"glibc-hwcaps", "tls", "haswell", "xeon_phi", "avx512_1",
                                       "x86_64", "aarch64", "atomics"});
    };
    if (kept.empty() || !is_below(kept.back())) kept.push_back(*folder);
  }
  return {kept.rbegin(), kept.rend()};
}

}  // namespace

std::vector<Search> parse_searches(std::string_view debug_output) {
  std::vector<Search> searches;
  for (const auto& line : split(debug_output, '\n')) {
    if (contains(line, "\tfind library="))
      searches.push_back({between(line, "library=", " ["), {}, {}});
    if (searches.empty()) continue;
    auto& search = searches.back();
    if (contains(line, "\t search path=")) {
      auto source = between(line, "\t\t(");
      if (!source.empty()) source.pop_back();
      search.steps.push_back(
          {source, without_cpu_subfolders(split(between(line, "search path=", "\t\t"), ':'))});
    } else if (contains(line, "\t search cache=")) {
      search.steps.push_back({"cache", {between(line, "search cache=")}});
    } else if (contains(line, "\t  trying file=")) {
      search.tried.push_back(between(line, "trying file="));
    }
  }
  return searches;
}

std::vector<Search> trace_searches(const LoadMap& map) {
  if (map.answer.ending == Ending::not_started) return {};
  Command command = map.command;
  Environment environment = command.environment.value_or(Environment());
  environment["LD_DEBUG"] = "libs";
  command.environment = environment;
  return parse_searches(run_captured(command).err);
}

}  // namespace dft::probe
