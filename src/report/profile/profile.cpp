#include "report/profile/profile.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <unordered_map>

#include "dftracer/format.h"
#include "report/breakdown.h"
#include "report/file_groups.h"
#include "report/profile/file_calls.h"
#include "report/profile/wraps.h"

namespace dft::report {
namespace {

LabelView label_of(const trace::Event& event) {
  LabelView label{event.name, event.category, {}, event.layer};
  if (event.layer == Layer::application) {
    label.comp = event.text("comp");
    label.owner = event.text("class");
    label.source = event.text("source");
  } else if (event.layer == Layer::libc) {
    label.detail = event.text("direction");
  }
  return label;
}

// Whether the call's time says how slow its rank was. In a collective MPI-IO or HDF5 call it is the
// quick ranks that wait, and one rank usually makes the folders and removes the files for all.
bool is_ranks_own_io(const Label& label) {
  const dftracer::Call* call =
      label.layer == Layer::libc ? dftracer::find_traced_call(label.name) : nullptr;
  return call != nullptr && call->effect != dftracer::Effect::metadata;
}

// Fills in what the rank's own tree says, before that is merged with the others.
void add_tree_figures(const CallTree& tree, Rank& rank) {
  const auto& nodes = tree.nodes();
  const std::vector<bool> in_io_call = io_call_nodes(tree);
  std::vector<LabelId> function_of(nodes.size(), CallTree::no_function);
  std::map<LabelId, FunctionTime> times;
  Nanoseconds longest_top_level = 0;
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    const Label& label = tree.label(node);
    function_of[id] = label.is_annotated() ? node.label : function_of[node.parent];
    rank.bytes_read += node.totals.bytes_read;
    rank.bytes_written += node.totals.bytes_written;

    FunctionTime& time =
        times.try_emplace(function_of[id], FunctionTime{function_of[id]}).first->second;
    if (in_io_call[id]) {
      if (is_ranks_own_io(label)) time.io += node.totals.exclusive;
      rank.in_io_calls += node.totals.exclusive;
    } else if (label.is_annotated() || label.name == dftracer::record::omp_thread) {
      time.own += node.totals.exclusive;
    }

    if (!label.is_annotated() || node.parent != CallTree::root) continue;
    rank.top_level.push_back(node.label);
    if (node.totals.calls == 1 && node.totals.inclusive > longest_top_level) {
      longest_top_level = node.totals.inclusive;
      rank.outermost = node.label;
    }
  }

  std::vector<FunctionTime> sorted;
  sorted.reserve(times.size());
  for (const auto& [function, time] : times) sorted.push_back(time);
  std::stable_sort(sorted.begin(), sorted.end(), [](const FunctionTime& a, const FunctionTime& b) {
    return a.own + a.io > b.own + b.io;
  });
  sorted.resize(std::min(sorted.size(), Rank::most_functions));
  rank.costliest.assign(sorted.begin(), sorted.end());
}

// Takes one process's events in order.
class Profiler {
 public:
  void add(const trace::Event& event) {
    if (!event.is_call()) return add_tracer_record(event);
    Span span{profile_.tree.intern(label_of(event)), event.start, event.duration};
    span.calls = event.calls;
    add_guard_tags(event, span);
    if (event.layer == Layer::libc) file_calls_.add_call(event, span);

    if (event.phase == trace::Phase::aggregated) {
      aggregated_.append(span);
    } else if (event.layer == Layer::other) {
      // GPU work and the like runs beside the thread that it is recorded on.
      asynchronous_.append(span);
    } else {
      add_to_thread(event, span);
    }
  }

  Profile finish(trace::Process process, std::size_t index_in_file) {
    Ledger ledger(profile_.tree, profile_.files, TimeGrid(process.start, process.end));
    const std::vector<Thread*> threads = threads_with_main_marked(process);
    profile_.irregular = has_depths_ ? nest_by_depth(threads, profile_.tree, ledger)
                                     : nest_by_time(threads, profile_.tree, ledger);
    add_aside(aggregated_, "(aggregated)", ledger);
    add_aside(asynchronous_, "(asynchronous)", ledger);
    ledger.close();

    Rank rank{std::move(process), index_in_file, threads.size()};
    rank.executable = executable_of(rank.process);
    rank.uses = uses_;
    rank.by_comp =
        split_time(profile_.tree, {rank.wall_time(), ledger.main_thread_times(),
                                   ledger.io_beside_main_thread(), rank.process.overhead});
    rank.activity = ledger.activity();
    add_tree_figures(profile_.tree, rank);
    for (const File& file : profile_.files.files()) {
      if (kind_of(file) == FileKind::data) rank.data_bytes += file.total_cost().bytes;
    }

    static std::atomic<std::uint64_t> processes_so_far{0};
    profile_.files.credit_to(processes_so_far++, ledger.io_concurrency());
    profile_.teams = ledger.teams();
    if (rank.process.state == trace::State::whole)
      profile_.unannotated_io = unannotated_io(profile_.tree);
    profile_.ranks.push_back(std::move(rank));
    return std::move(profile_);
  }

 private:
  struct WatchedThread {
    Thread thread;
    WrapWatch wraps;
    Nanoseconds longest_annotated = 0;
  };

  void add_tracer_record(const trace::Event& event) {
    if (event.name == "FH") {
      file_calls_.add_name(event);
    } else if (event.name == "start") {
      working_folder_ = file_calls_.path_of(event.tag("cwd"));
    } else if (event.name == "CM" && event.text("name") == "exe") {
      executable_ = event.text("value");
    } else if (event.name == "CM" && event.text("name") == "uses") {
      const std::string_view interface = event.text("value");
      if (interface == "mpiio") uses_.mpi_io = true;
      if (interface == "fortran_mpiio") uses_.fortran_mpi_io = true;
      if (interface == "hdf5") uses_.hdf5 = true;
    }
  }

  // Without the guard's record of it, the path is known if the command names the program by one.
  std::string executable_of(const trace::Process& process) const {
    if (!executable_.empty()) return executable_;
    const std::filesystem::path named = process.command.substr(0, process.command.find(' '));
    const bool known = named.is_absolute() || (named.has_parent_path() && !working_folder_.empty());
    return known ? (working_folder_ / named).string() : "";
  }

  void add_guard_tags(const trace::Event& event, Span& span) {
    span.depth = static_cast<std::uint64_t>(
        std::max<std::int64_t>(event.integer("dft_depth").value_or(0), 0));
    if (span.depth == 0) return;
    has_depths_ = true;
    span.gaps = event.until - event.start - event.duration;
    if (event.folded) span.flags |= Span::folded;
    if (event.tag("dft_ns") == nullptr) span.flags |= Span::off_stack;
    if (event.layer != Layer::application && event.layer != Layer::openmp) return;

    span.overhead = event.total("dft_overhead_ns");
    if (event.total("dft_unended") != 0) span.flags |= Span::unended;
    if (event.total("dft_inherited") != 0) span.flags |= Span::inherited;
    if (event.layer != Layer::openmp) return;

    if (event.name == dftracer::record::omp_parallel) span.flags |= Span::omp_parallel;
    if (event.name == dftracer::record::omp_thread) span.flags |= Span::omp_thread;
    span.region =
        region_numbers_.try_emplace(event.as_text("dft_region"), region_numbers_.size() + 1)
            .first->second;
    span.thread = event.total("dft_thread");
  }

  void add_to_thread(const trace::Event& event, const Span& span) {
    WatchedThread& watched = threads_[event.tid];
    watched.thread.log.append(span);
    if (span.is(Span::omp_thread) && span.depth == 1) watched.thread.works_for.insert(span.region);
    if (event.layer == Layer::application) {
      watched.longest_annotated = std::max(watched.longest_annotated, span.duration);
    }
    if (const auto wrap = watched.wraps.see(event)) {
      const WrappedTag example{0, wrap->recorded, wrap->actual};
      ++profile_.wrapped.try_emplace({std::string(event.name), std::string(wrap->key)}, example)
            .first->second.count;
    }
  }

  // The main thread is the one with the longest annotated call, or else the process's first.
  std::vector<Thread*> threads_with_main_marked(const trace::Process& process) {
    const auto claim = [&process](const auto& entry) {
      return std::pair(entry.second.longest_annotated, entry.first == process.pid);
    };
    const auto main =
        std::max_element(threads_.begin(), threads_.end(),
                         [&claim](const auto& a, const auto& b) { return claim(a) < claim(b); });
    if (main != threads_.end()) main->second.thread.is_main = true;
    std::vector<Thread*> threads;
    threads.reserve(threads_.size());
    for (auto& [tid, watched] : threads_) threads.push_back(&watched.thread);
    return threads;
  }

  static void add_aside(const SpanLog& log, std::string_view title, Ledger& ledger) {
    for (SpanLog::Backwards backwards(log); !backwards.done();) {
      const Span span = backwards.next();
      ledger.plot(span);
      ledger.add_aside(span, title);
    }
  }

  Profile profile_;
  FileCalls file_calls_{profile_.files};
  std::map<std::int64_t, WatchedThread> threads_;
  SpanLog aggregated_;
  SpanLog asynchronous_;
  std::unordered_map<std::string, std::uint64_t> region_numbers_;
  bool has_depths_ = false;
  std::string working_folder_;
  std::string executable_;
  Interfaces uses_;
};

void add_counts(CountsByName& counts, const CountsByName& more) {
  for (const auto& [name, count] : more) counts[name] += count;
}

}  // namespace

void Profile::merge(Profile other) {
  const std::vector<LabelId> our_label = tree.merge(other.tree);
  unannotated_io.merge(other.unannotated_io);
  files.merge(other.files, our_label);
  for (const auto& [function, team] : other.teams) teams[our_label[function]] += team;
  for (Rank& rank : other.ranks) {
    for (FunctionTime& time : rank.costliest) time.function = our_label[time.function];
    for (LabelId& function : rank.top_level) function = our_label[function];
    rank.outermost = our_label[rank.outermost];
    ranks.push_back(std::move(rank));
  }
  add_counts(irregular.open_at_fini, other.irregular.open_at_fini);
  add_counts(irregular.crossing, other.irregular.crossing);
  add_counts(irregular.abandoned, other.irregular.abandoned);
  for (const auto& [where, tag] : other.wrapped) {
    const auto [ours, added] = wrapped.emplace(where, tag);
    if (!added) ours->second.count += tag.count;
  }
}

std::vector<Profile> profile_file(const std::filesystem::path& file,
                                  const trace::ReadOptions& options) {
  std::deque<Profiler> profilers;
  auto processes =
      trace::summarize_file(file, options, [&](std::size_t process, const trace::Event& event) {
        if (process >= profilers.size()) profilers.resize(process + 1);
        profilers[process].add(event);
      });
  profilers.resize(processes.size());
  std::vector<Profile> profiles;
  profiles.reserve(processes.size());
  for (std::size_t index = 0; index < processes.size(); ++index) {
    profiles.push_back(profilers[index].finish(std::move(processes[index]), index));
  }
  return profiles;
}

}  // namespace dft::report
