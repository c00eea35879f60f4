#include "trace/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <unordered_map>

#include "support/parallel.h"
#include "support/text.h"
#include "trace/discover.h"

namespace dft::trace {
namespace {

Ending ending_named(std::string_view name) {
  if (name == "exit") return Ending::exit;
  if (name == "exec") return Ending::exec;
  return name == "signal" ? Ending::signal : Ending::unknown;
}

// From "PID PATH".
StartedProgram started_program(std::string_view value) {
  const auto space = value.find(' ');
  return {whole_number(value.substr(0, space)).value_or(0), std::string(value.substr(space + 1))};
}

class ProcessTally {
 public:
  explicit ProcessTally(const std::filesystem::path& file) : process_{file} {
    const std::string name = file.filename().string();
    process_.preloaded = contains(name, "-preload.pfw");
    process_.forked = contains(name, "-fork.pfw");
  }

  void add(const Event& event) {
    if (!process_.pid) process_.pid = event.pid;
    if (event.phase == Phase::metadata) return add_metadata(event);
    // DFTracer numbers each call that it aggregates, and the guard each record that it writes.
    numbered_ += process_.guarded ? 1 : event.calls;
    // An aggregated record's time is that of its interval, which may begin before the process did.
    if (event.phase == Phase::complete) {
      process_.start = process_.start == 0 ? event.start : std::min(process_.start, event.start);
      // A folded record's duration is a sum over its calls, and so no later than the end of the
      // last.
      process_.end = std::max(process_.end, event.start + event.duration);
    }
    if (event.is_call()) {
      add_call(event);
    } else if (event.layer == Layer::tracer) {
      add_bookend(event);
    }
  }

  Process finish(FileHealth health) {
    const bool cut = !closed_ || health.damaged_gzip || health.ends_mid_line;
    process_.state = cut ? State::cut : State::whole;
    if (process_.events == 0 && !closed_ && !health.damaged_gzip && !health.ends_mid_line)
      process_.state = State::empty;
    if (count_is_exact_ && claimed_ > numbered_ + health.broken.count) {
      process_.lost_events = claimed_ - numbered_ - health.broken.count;
    }
    auto& children = process_.children;
    const auto lodges = [this](std::int64_t child) { return lodgers_.count(child) != 0; };
    children.erase(std::remove_if(children.begin(), children.end(), lodges), children.end());
    process_.health = std::move(health);
    return std::move(process_);
  }

 private:
  void add_call(const Event& event) {
    process_.events += event.calls;
    if (event.layer == Layer::application) process_.application_events += event.calls;
    if (is_io(event.layer)) process_.io_events += event.calls;
    if (event.phase == Phase::aggregated) process_.aggregated_events += event.calls;
    // Under the guard, a child that records nothing leaves no file, so an absent one means nothing.
    if (!process_.guarded && event.layer == Layer::process && event.name == "fork") add_fork(event);
    auto& counts = process_.events_by_category;
    auto count = counts.find(event.category);
    if (count == counts.end()) count = counts.emplace(event.category, 0).first;
    process_.layers_called.insert(event.layer);
    count->second += event.calls;
  }

  void add_fork(const Event& event) {
    const auto result = event.integer("ret");
    if (result == 0) {
      // Under 1.0.8 and 1.0.11 a child goes on writing here, with its own pid as the tid.
      lodgers_.insert(event.tid);
      return;
    }
    if (result > 0) process_.children.push_back(*result);
    if (!event.has_type) ++process_.unmarked_children;
  }

  void add_bookend(const Event& event) {
    if (event.name == "start") {
      closed_ = false;
      process_.tags_off = event.tag_count == 0;
      process_.program = strings_[event.spelled("exec_hash")];
      process_.command = strings_[event.spelled("cmd_hash")];
      std::replace(process_.command.begin(), process_.command.end(), ';', ' ');
    } else if (event.name == "end" && lodgers_.count(event.tid) == 0) {
      closed_ = true;
      claimed_ += event.total("num_events") + 1;  // The closing record does not count itself.
      process_.ending = ending_named(event.text("ending"));
      process_.signal = static_cast<int>(event.integer("signal").value_or(0));
      process_.overhead = event.total("dft_overhead_ns");
    }
  }

  void add_metadata(const Event& event) {
    // Releases up to 2.0.2 number every record and every START, so their total says nothing about
    // loss.
    count_is_exact_ = !event.has_id;
    const std::string_view key = event.text("name");
    if (event.name == "HH") {
      process_.host = key;
    } else if (event.name == "SH" && numbered_ == 0) {
      strings_[event.spelled("value")] = key;
    } else if (event.name == "CM" || event.name == "PR") {
      add_setting(key, event.spelled("value"));
    }
  }

  void add_setting(std::string_view key, std::string value) {
    constexpr std::string_view unseen = "unseen_";
    if (key == "rank" || key == "ranks") {
      auto& number = key == "rank" ? process_.rank : process_.ranks;
      // A forked child of an MPI build repeats its parent's rank.
      if (!number && (process_.guarded || !process_.forked)) number = whole_number(value);
    } else if (key == "guard") {
      process_.guarded = true;
    } else if (!process_.guarded) {
      return;  // Without the guard, the other names can only be a program's own metadata.
    } else if (key == "disabled") {
      process_.disabled.push_back(std::move(value));
    } else if (key == "started") {
      process_.started.push_back(started_program(value));
    } else if (starts_with(key, unseen)) {
      process_.unseen.push_back({std::string(key.substr(unseen.size())), std::move(value)});
    } else if (std::string* field = text_field(key); field != nullptr && field->empty()) {
      *field = std::move(
          value);  // The guard's record comes first, and a program's own may share its name.
    }
  }

  std::string* text_field(std::string_view key) {
    if (key == "run") return &process_.run;
    if (key == "job") return &process_.job;
    if (key == "layers") return &process_.layers;
    return key == "data_dir" ? &process_.data_dir : nullptr;
  }

  Process process_;
  std::map<std::string, std::string> strings_;
  std::set<std::int64_t> lodgers_;
  std::uint64_t numbered_ = 0;
  std::uint64_t claimed_ = 0;
  bool count_is_exact_ = false;
  bool closed_ = false;
};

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

std::vector<Process> summarize_file(const std::filesystem::path& file, const ReadOptions& options,
                                    const EventObserver& observe) {
  if (const auto marker = parse_error_marker(file)) {
    std::error_code absent;
    auto processes = std::filesystem::exists(marker->trace, absent)
                         ? summarize_file(marker->trace, options, observe)
                         : std::vector{ProcessTally(file).finish({})};
    processes.back().guarded = true;
    processes.back().write_error = marker->error;
    return processes;
  }
  std::vector<ProcessTally> tallies{ProcessTally(file)};
  std::unordered_map<std::int64_t, std::size_t> index_of_pid;
  std::optional<std::int64_t> pid;
  std::size_t index = 0;
  const auto handle = [&](const Event& event) {
    if (event.pid != pid) {
      pid = event.pid;
      // Aggregated records may carry the rank in place of the pid.
      if (event.phase != Phase::aggregated || index_of_pid.count(event.pid) != 0) {
        index = index_of_pid.try_emplace(event.pid, index_of_pid.size()).first->second;
        if (index == tallies.size()) tallies.emplace_back(file);
      }
    }
    tallies[index].add(event);
    if (observe) observe(index, event);
  };
  const FileHealth health = read_events(file, handle, options);

  std::vector<Process> processes;
  processes.reserve(tallies.size());
  for (auto& tally : tallies)
    processes.push_back(tally.finish(&tally == &tallies.back() ? health : FileHealth()));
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
