#include "report/profile/profiler.h"

#include <algorithm>
#include <filesystem>

#include "dftracer/calls.h"
#include "dftracer/format.h"

namespace dft::report {
namespace {

namespace tag = dftracer::tag;

LabelView label_of(const trace::Event& event) {
  LabelView label{event.name, event.category, {}, event.layer};
  if (event.layer == Layer::application) {
    label.comp = event.text(tag::comp);
    label.class_name = event.text(tag::class_name);
    label.source = event.text(tag::source);
  } else if (event.layer == Layer::libc) {
    label.detail = event.text(tag::direction);
  }
  return label;
}

void add_all_aside(const CallLog& log, std::string_view title, Accumulator& accumulator) {
  for (CallLog::Backwards backwards(log); !backwards.done();) {
    const CallRecord call = backwards.next();
    accumulator.add_to_activity(call);
    accumulator.add_aside(call, title);
  }
}

// Whether the call's time says how slow its rank was. In a collective MPI-IO or HDF5 call it is the
// quick ranks that wait, and one rank usually makes the folders and removes the files for all.
bool is_ranks_own_io(const Label& label) {
  if (label.layer != Layer::libc) return false;
  const dftracer::Call* function = dftracer::find_traced_call(label.name);
  return function != nullptr && function->effect != dftracer::Effect::metadata;
}

void add_function_times(const CallTree& tree, ProcessProfile& process) {
  const auto& nodes = tree.nodes();
  const std::vector<bool> in_io_call = io_call_nodes(tree);
  const std::vector<LabelId> function_of = function_of_nodes(tree);
  std::map<LabelId, FunctionTime> times;
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    const Label& label = tree.label(node);
    FunctionTime& time = times[function_of[id]];
    time.function = function_of[id];
    if (in_io_call[id]) {
      if (is_ranks_own_io(label)) time.io += node.totals.exclusive;
    } else if (label.is_annotated() || label.is_omp_thread()) {
      time.own += node.totals.exclusive;
    }
  }

  std::vector<FunctionTime> sorted;
  sorted.reserve(times.size());
  for (const auto& [function, time] : times) {
    sorted.push_back(time);
    process.in_all_functions.own += time.own;
    process.in_all_functions.io += time.io;
  }
  std::stable_sort(sorted.begin(), sorted.end(), [](const FunctionTime& a, const FunctionTime& b) {
    return a.total() > b.total();
  });
  sorted.resize(std::min(sorted.size(), ProcessProfile::most_functions));
  // This stays in memory for every process.
  sorted.shrink_to_fit();
  process.costliest = std::move(sorted);
}

void add_io_totals(const CallTree& tree, const FileTable& files, ProcessProfile& process) {
  const std::vector<bool> in_io_call = io_call_nodes(tree);
  for (NodeId id = 1; id < in_io_call.size(); ++id) {
    const Totals& totals = tree.nodes()[id].totals;
    process.bytes_read += totals.bytes_read;
    process.bytes_written += totals.bytes_written;
    if (in_io_call[id]) process.in_io_calls += totals.exclusive;
  }
  for (const File& file : files.files()) {
    if (file.kind() == FileKind::data) process.data_bytes += file.total_cost().bytes;
  }
}

void add_top_level_functions(const CallTree& tree, ProcessProfile& process) {
  Nanoseconds longest = 0;
  for (const Node& node : tree.nodes()) {
    if (node.parent != CallTree::root || !tree.label(node).is_annotated()) continue;
    process.top_level.push_back(node.label);
    if (node.totals.calls == 1 && node.totals.inclusive > longest) {
      longest = node.totals.inclusive;
      process.outermost = node.label;
    }
  }
}

}  // namespace

void Profiler::add(const trace::Event& event) {
  if (!event.is_call()) {
    add_tracer_record(event);
    return;
  }
  CallRecord call{profile_.tree.intern(label_of(event)), event.start, event.duration};
  call.calls = event.calls;
  read_guards_tags(event, call);
  if (event.layer == Layer::libc) file_calls_.add_call(event, call);

  if (event.phase == trace::Phase::aggregated) {
    aggregated_.append(call);
  } else if (event.layer == Layer::other) {
    // GPU work and the like runs beside the thread that it is recorded on.
    asynchronous_.append(call);
  } else {
    add_to_thread(event, call);
  }
}

void Profiler::add_tracer_record(const trace::Event& event) {
  if (event.name == dftracer::record::file_name) {
    file_calls_.add_file_name(event);
  } else if (event.name == dftracer::record::start) {
    working_folder_ = file_calls_.add_working_folder(event);
  } else if (event.name == dftracer::record::metadata) {
    add_fact(event.text(tag::name), event.text(tag::value));
  }
}

void Profiler::add_fact(std::string_view name, std::string_view value) {
  if (name == dftracer::fact::executable) {
    executable_ = value;
  } else if (name == dftracer::fact::uses) {
    if (value == dftracer::io_library::mpi_io) uses_.mpi_io = true;
    if (value == dftracer::io_library::fortran_mpi_io) uses_.fortran_mpi_io = true;
    if (value == dftracer::io_library::hdf5) uses_.hdf5 = true;
  }
}

void Profiler::read_guards_tags(const trace::Event& event, CallRecord& call) {
  const std::int64_t depth = event.integer(tag::depth).value_or(0);
  if (depth <= 0) return;
  has_depths_ = true;
  call.depth = static_cast<std::uint64_t>(depth);
  call.gaps = event.until - event.start - event.duration;
  if (event.folded) call.flags |= CallRecord::folded;
  if (event.tag(tag::nanoseconds) == nullptr) call.flags |= CallRecord::off_stack;

  const bool is_span = event.layer == Layer::application || event.layer == Layer::openmp;
  if (!is_span) return;
  call.overhead = event.total(tag::overhead);
  if (event.total(tag::unended) != 0) call.flags |= CallRecord::unended;
  if (event.total(tag::inherited) != 0) call.flags |= CallRecord::inherited;
  if (event.layer == Layer::openmp) read_openmp_tags(event, call);
}

void Profiler::read_openmp_tags(const trace::Event& event, CallRecord& call) {
  if (event.name == dftracer::record::omp_parallel) call.flags |= CallRecord::omp_parallel;
  if (event.name == dftracer::record::omp_thread) call.flags |= CallRecord::omp_thread;
  const std::uint64_t next_number = region_numbers_.size() + 1;
  call.region = region_numbers_.try_emplace(event.as_text(tag::region), next_number).first->second;
  call.thread = event.total(tag::thread);
}

void Profiler::add_to_thread(const trace::Event& event, const CallRecord& call) {
  ThreadState& state = threads_[event.tid];
  state.thread.log.append(call);
  const bool is_workers_share = call.is(CallRecord::omp_thread) && call.depth == 1;
  if (is_workers_share) state.thread.works_for.insert(call.region);
  if (event.layer == Layer::application) {
    state.longest_annotated_call = std::max(state.longest_annotated_call, call.duration);
  }

  const std::optional<TagOverflow> overflow = state.overflow_detector.check(event);
  if (!overflow) return;
  Overflows& all = profile_.overflows[{std::string(event.name), std::string(overflow->key)}];
  if (all.count == 0) all = {0, overflow->recorded, overflow->actual};
  ++all.count;
}

// The main thread is the one with the longest annotated call, or else the process's first.
void Profiler::mark_main_thread(const trace::Process& summary) {
  const auto priority = [&summary](const auto& entry) {
    const auto& [tid, state] = entry;
    return std::pair(state.longest_annotated_call, tid == summary.pid);
  };
  const auto main = std::max_element(
      threads_.begin(), threads_.end(),
      [&priority](const auto& a, const auto& b) { return priority(a) < priority(b); });
  if (main != threads_.end()) main->second.thread.is_main = true;
}

void Profiler::accumulate_calls(Accumulator& accumulator) {
  std::vector<Thread*> threads;
  threads.reserve(threads_.size());
  for (auto& [tid, state] : threads_) threads.push_back(&state.thread);
  profile_.irregular = has_depths_ ? nest_by_depth(threads, profile_.tree, accumulator)
                                   : nest_by_time(threads, profile_.tree, accumulator);
  add_all_aside(aggregated_, "(aggregated)", accumulator);
  add_all_aside(asynchronous_, "(asynchronous)", accumulator);
  accumulator.finish();
}

// Without the guard's record of it, the path is known only if the command names the program by one.
std::string Profiler::executable_of(const trace::Process& summary) const {
  if (!executable_.empty()) return executable_;
  const std::filesystem::path named = summary.command.substr(0, summary.command.find(' '));
  const bool known = named.is_absolute() || (named.has_parent_path() && !working_folder_.empty());
  return known ? (working_folder_ / named).string() : "";
}

Profile Profiler::finish(trace::Process summary) {
  ActivityRecorder activity(TimeGrid(summary.start, summary.end));
  Accumulator accumulator(profile_.tree, profile_.files, activity);
  mark_main_thread(summary);
  accumulate_calls(accumulator);
  profile_.files.finish_process(activity.io_concurrency());
  profile_.teams = accumulator.teams();
  if (summary.state == trace::State::whole) profile_.unannotated_io = unannotated_io(profile_.tree);

  // The tree is about to be merged with others, so take from it what is the process's own.
  ProcessProfile process{std::move(summary)};
  process.threads = threads_.size();
  process.executable = executable_of(process.summary);
  process.uses = uses_;
  process.by_comp =
      split_time(profile_.tree, {process.wall_time(), accumulator.main_thread_times(),
                                 activity.io_beside_main_thread(), process.summary.overhead});
  process.activity = activity.activity();
  add_function_times(profile_.tree, process);
  add_io_totals(profile_.tree, profile_.files, process);
  add_top_level_functions(profile_.tree, process);
  profile_.processes.push_back(std::move(process));
  return std::move(profile_);
}

}  // namespace dft::report
