#include "report/profile/profile.h"

#include <deque>
#include <functional>
#include <mutex>
#include <numeric>

#include "report/profile/profiler.h"
#include "support/parallel.h"

namespace dft::report {
namespace {

void add_counts(CountsByName& counts, const CountsByName& more) {
  for (const auto& [name, count] : more) counts[name] += count;
}

void translate_labels(ProcessProfile& process, const std::vector<LabelId>& our_label) {
  for (FunctionTime& time : process.costliest) time.function = our_label[time.function];
  for (LabelId& function : process.top_level) function = our_label[function];
  process.outermost = our_label[process.outermost];
}

// Returns one profile for each process in the file.
std::vector<Profile> profile_file(const std::filesystem::path& file,
                                  const trace::ReadOptions& options) {
  std::deque<Profiler> profilers;
  const auto observe = [&profilers](std::size_t process, const trace::Event& event) {
    if (process >= profilers.size()) profilers.resize(process + 1);
    profilers[process].add(event);
  };
  std::vector<trace::Process> summaries = trace::summarize_file(file, options, observe);
  // An empty file has a process, but no event.
  profilers.resize(summaries.size());

  std::vector<Profile> profiles;
  profiles.reserve(summaries.size());
  for (std::size_t index = 0; index < summaries.size(); ++index) {
    profiles.push_back(profilers[index].finish(std::move(summaries[index])));
    profiles.back().processes.front().index_in_file = index;
  }
  return profiles;
}

Profile read_and_merge(const std::vector<std::filesystem::path>& files,
                       const std::vector<std::size_t>& indices,
                       const std::function<bool(const ProcessKey&)>& is_wanted,
                       const trace::Progress& progress) {
  const trace::ReadOptions options{trace::threads_for_each(indices.size()), progress};
  Profile merged;
  merged.processes.reserve(indices.size());
  std::mutex mutex;
  parallel_for(indices.size(), [&](std::size_t task, std::size_t) {
    for (Profile& profile : profile_file(files[indices[task]], options)) {
      ProcessProfile& process = profile.processes.front();
      process.index_of_file = indices[task];
      if (!is_wanted(process.key())) continue;
      const std::lock_guard lock(mutex);
      merged.merge(std::move(profile));
    }
  });
  merged.files.finish();
  std::sort(merged.processes.begin(), merged.processes.end(),
            [](const ProcessProfile& a, const ProcessProfile& b) { return a.key() < b.key(); });
  return merged;
}

}  // namespace

void Profile::merge(Profile other) {
  const std::vector<LabelId> our_label = tree.merge(other.tree);
  unannotated_io.merge(other.unannotated_io);
  files.merge(other.files, our_label, processes.size());
  for (const auto& [function, team] : other.teams) teams[our_label[function]] += team;
  for (ProcessProfile& process : other.processes) {
    translate_labels(process, our_label);
    processes.push_back(std::move(process));
  }
  add_counts(irregular.open_at_fini, other.irregular.open_at_fini);
  add_counts(irregular.crossing, other.irregular.crossing);
  add_counts(irregular.abandoned, other.irregular.abandoned);
  for (const auto& [function_and_key, theirs] : other.overflows) {
    const auto [ours, added] = overflows.emplace(function_and_key, theirs);
    if (!added) ours->second.count += theirs.count;
  }
}

std::string Profile::function_name(LabelId function) const {
  return function == CallTree::no_function ? "" : tree.label(function).qualified_name();
}

Profile read_profile(const std::vector<std::filesystem::path>& files,
                     const trace::Progress& progress) {
  std::vector<std::size_t> indices(files.size());
  std::iota(indices.begin(), indices.end(), 0);
  const auto every_process = [](const ProcessKey&) { return true; };
  return read_and_merge(files, indices, every_process, progress);
}

Profile read_profile(const std::vector<std::filesystem::path>& files,
                     const std::set<ProcessKey>& wanted, const trace::Progress& progress) {
  std::set<std::size_t> indices;
  for (const auto& [index_of_file, index_in_file] : wanted) indices.insert(index_of_file);
  const auto is_wanted = [&wanted](const ProcessKey& key) { return wanted.count(key) != 0; };
  return read_and_merge(files, {indices.begin(), indices.end()}, is_wanted, progress);
}

}  // namespace dft::report
