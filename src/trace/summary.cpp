#include "trace/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "dftracer/format.h"
#include "support/parallel.h"
#include "support/text.h"
#include "trace/discover.h"

namespace dft::trace {
namespace {

namespace fact = dftracer::fact;
namespace tag = dftracer::tag;

Ending ending_named(std::string_view name) {
  if (name == dftracer::ending::exit) return Ending::exit;
  if (name == dftracer::ending::exec) return Ending::exec;
  if (name == dftracer::ending::signal) return Ending::signal;
  return Ending::unknown;
}

// The text is "PID PATH".
StartedProgram parse_started_program(std::string_view text) {
  const auto space = text.find(' ');
  return {whole_number(text.substr(0, space)).value_or(0), std::string(text.substr(space + 1))};
}

bool is_of_kind(const std::filesystem::path& file, std::string_view kind) {
  return contains(file.filename().native(),
                  fmt::format("-{}{}", kind, dftracer::trace_file::extension));
}

// The guard's record comes first, and a program's own metadata may have the same name.
void set_once(std::string& field, std::string value) {
  if (field.empty()) field = std::move(value);
}

// Takes the events of one process, in order.
class Summarizer {
 public:
  explicit Summarizer(const std::filesystem::path& file) : process_{file} {
    process_.preloaded = is_of_kind(file, dftracer::trace_file::preloaded_kind);
    process_.forked = is_of_kind(file, dftracer::trace_file::forked_kind);
  }

  void add(const Event& event) {
    if (!process_.pid) process_.pid = event.pid;
    if (event.phase == Phase::metadata) {
      add_metadata(event);
      return;
    }
    // DFTracer counts each call that it aggregates, and the guard each record that it writes.
    events_found_ += process_.guarded ? 1 : event.calls;
    // An aggregated record's time is that of its interval, which may begin before the process did.
    if (event.phase == Phase::complete) extend_lifetime(event);

    if (event.is_call()) {
      add_call(event);
    } else if (event.layer == Layer::tracer && event.name == dftracer::record::start) {
      add_start_record(event);
    } else if (event.layer == Layer::tracer && event.name == dftracer::record::end) {
      add_end_record(event);
    }
  }

  Process finish(FileHealth health) {
    process_.state = state_given(health);
    const std::uint64_t accounted_for = events_found_ + health.broken.count;
    if (claim_is_exact_ && events_claimed_ > accounted_for) {
      process_.lost_events = events_claimed_ - accounted_for;
    }
    auto& children = process_.children;
    const auto shares_file = [this](std::int64_t pid) { return is_child_in_same_file(pid); };
    children.erase(std::remove_if(children.begin(), children.end(), shares_file), children.end());
    process_.health = std::move(health);
    return std::move(process_);
  }

 private:
  State state_given(const FileHealth& health) const {
    if (health.damaged_gzip || health.ends_mid_line) return State::cut;
    if (has_ended_) return State::whole;
    return process_.events == 0 ? State::empty : State::cut;
  }

  bool is_child_in_same_file(std::int64_t pid) const {
    return children_in_same_file_.count(pid) != 0;
  }

  void extend_lifetime(const Event& event) {
    if (process_.start == 0 || event.start < process_.start) process_.start = event.start;
    // A folded record's duration is a sum, so this is no later than the end of its last call.
    process_.end = std::max(process_.end, event.start + event.duration);
  }

  void add_call(const Event& event) {
    process_.events += event.calls;
    if (event.layer == Layer::application) process_.application_events += event.calls;
    if (is_io(event.layer)) process_.io_events += event.calls;
    if (event.phase == Phase::aggregated) process_.aggregated_events += event.calls;
    process_.layers_called.insert(event.layer);

    auto& counts = process_.events_by_category;
    auto count = counts.find(event.category);
    if (count == counts.end()) count = counts.emplace(event.category, 0).first;
    count->second += event.calls;

    // Under the guard, a child that records nothing leaves no file, so an absent one means nothing.
    if (!process_.guarded && event.layer == Layer::process && event.name == "fork") add_fork(event);
  }

  void add_fork(const Event& event) {
    const auto result = event.integer(tag::result);
    if (result == 0) {
      // Under 1.0.8 and 1.0.11 a child goes on writing to this file, with its own pid as the tid.
      children_in_same_file_.insert(event.tid);
      return;
    }
    if (result > 0) process_.children.push_back(*result);
    if (!event.has_type) ++process_.unmarked_children;
  }

  void add_start_record(const Event& event) {
    has_ended_ = false;
    process_.tags_off = event.tag_count == 0;
    process_.parent_pid = event.integer(tag::parent_pid);
    process_.program = strings_by_hash_[event.as_text(tag::program_hash)];
    // DFTracer joins the arguments with semicolons.
    process_.command = strings_by_hash_[event.as_text(tag::command_hash)];
    std::replace(process_.command.begin(), process_.command.end(), ';', ' ');
  }

  void add_end_record(const Event& event) {
    if (is_child_in_same_file(event.tid)) return;
    has_ended_ = true;
    // The end record does not count itself.
    events_claimed_ += event.total(tag::event_count) + 1;
    process_.ending = ending_named(event.text(tag::ending));
    process_.signal = static_cast<int>(event.integer(tag::signal).value_or(0));
    process_.overhead = event.total(tag::overhead);
  }

  void add_metadata(const Event& event) {
    namespace record = dftracer::record;
    // Releases up to 2.0.2 count every record and every START, so their total cannot show a loss.
    claim_is_exact_ = !event.has_id;
    const std::string_view name = event.text(tag::name);
    if (event.name == record::host_name) {
      process_.host = name;
    } else if (event.name == record::string_name) {
      // Only the start record's strings are needed, and they come before any event.
      if (events_found_ == 0) strings_by_hash_[event.as_text(tag::value)] = name;
    } else if (event.name == record::metadata || event.name == record::process_metadata) {
      add_fact(name, event.as_text(tag::value));
    }
  }

  void add_fact(std::string_view name, std::string value) {
    // Without the guard, a forked child of an MPI build repeats its parent's rank.
    const bool rank_is_its_own = process_.guarded || !process_.forked;
    if (name == fact::rank) {
      if (rank_is_its_own && !process_.rank) process_.rank = whole_number(value);
    } else if (name == fact::ranks) {
      if (rank_is_its_own && !process_.ranks) process_.ranks = whole_number(value);
    } else if (name == fact::guard) {
      process_.guarded = true;
    } else if (process_.guarded) {
      // Without the guard, any other name can only be a program's own metadata.
      add_guards_fact(name, std::move(value));
    }
  }

  void add_guards_fact(std::string_view name, std::string value) {
    if (name == fact::run) {
      set_once(process_.run, std::move(value));
    } else if (name == fact::job) {
      set_once(process_.job, std::move(value));
    } else if (name == fact::layers) {
      set_once(process_.layers, std::move(value));
    } else if (name == fact::unused_core) {
      set_once(process_.unused_core, std::move(value));
    } else if (name == fact::late_library) {
      set_once(process_.late_library, std::move(value));
    } else if (name == fact::data_dir) {
      set_once(process_.data_dir, std::move(value));
    } else if (name == fact::disabled) {
      process_.disabled.push_back(std::move(value));
    } else if (name == fact::started) {
      process_.started.push_back(parse_started_program(value));
    } else if (starts_with(name, fact::unseen_prefix)) {
      name.remove_prefix(std::string_view(fact::unseen_prefix).size());
      process_.unseen.push_back({std::string(name), std::move(value)});
    }
  }

  Process process_;
  std::map<std::string, std::string> strings_by_hash_;
  std::set<std::int64_t> children_in_same_file_;
  std::uint64_t events_found_ = 0;
  std::uint64_t events_claimed_ = 0;  // By its end records.
  bool claim_is_exact_ = false;
  bool has_ended_ = false;
};

// Numbers the processes of one file in the order in which they appear.
class ProcessNumbering {
 public:
  std::size_t index_of(const Event& event) {
    if (event.pid == last_pid_) return last_index_;
    last_pid_ = event.pid;
    // An aggregated record may have the rank in place of the pid, so it begins no new process.
    if (event.phase != Phase::aggregated || index_by_pid_.count(event.pid) != 0) {
      last_index_ = index_by_pid_.try_emplace(event.pid, index_by_pid_.size()).first->second;
    }
    return last_index_;
  }

 private:
  std::unordered_map<std::int64_t, std::size_t> index_by_pid_;
  std::optional<std::int64_t> last_pid_;
  std::size_t last_index_ = 0;
};

std::vector<Process> summarize_trace(const std::filesystem::path& file, const ReadOptions& options,
                                     const EventObserver& observe) {
  std::vector<Summarizer> summarizers{Summarizer(file)};
  ProcessNumbering numbering;
  const auto handle = [&](const Event& event) {
    const std::size_t index = numbering.index_of(event);
    if (index == summarizers.size()) summarizers.emplace_back(file);
    summarizers[index].add(event);
    if (observe) observe(index, event);
  };
  const FileHealth health = read_events(file, handle, options);

  std::vector<Process> processes;
  processes.reserve(summarizers.size());
  for (Summarizer& summarizer : summarizers) {
    const bool is_last = &summarizer == &summarizers.back();
    processes.push_back(summarizer.finish(is_last ? health : FileHealth()));
  }
  return processes;
}

}  // namespace

std::string_view to_string(State state) {
  if (state == State::whole) return "whole";
  return state == State::cut ? "cut" : "empty";
}

std::string Process::label() const {
  if (rank) return fmt::format("rank {}", *rank);
  if (!pid) return file.filename().string();
  return host.empty() ? fmt::format("pid {}", *pid) : fmt::format("{}:{}", host, *pid);
}

bool Process::has_compiled_spans() const {
  const auto& compiled = dftracer::category::compiled;
  return std::any_of(std::begin(compiled), std::end(compiled), [this](const char* category) {
    return events_by_category.count(category) != 0;
  });
}

std::vector<Process> summarize_file(const std::filesystem::path& file, const ReadOptions& options,
                                    const EventObserver& observe) {
  const std::optional<ErrorMarker> marker = parse_error_marker(file);
  if (!marker) return summarize_trace(file, options, observe);

  std::error_code ignored;
  std::vector<Process> processes = std::filesystem::exists(marker->trace, ignored)
                                       ? summarize_trace(marker->trace, options, observe)
                                       : std::vector{Summarizer(file).finish({})};
  processes.back().guarded = true;
  processes.back().write_error = marker->error;
  return processes;
}

std::size_t threads_for_each(std::size_t files) {
  return std::max<std::size_t>(worker_count() / std::max<std::size_t>(files, 1), 1);
}

std::vector<Process> summarize(const std::vector<std::filesystem::path>& files,
                               const Progress& progress) {
  std::vector<std::vector<Process>> by_file(files.size());
  const ReadOptions options{threads_for_each(files.size()), progress};
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    by_file[index] = summarize_file(files[index], options);
  });
  std::vector<Process> processes;
  for (auto& some : by_file) std::move(some.begin(), some.end(), std::back_inserter(processes));
  return processes;
}

}  // namespace dft::trace
