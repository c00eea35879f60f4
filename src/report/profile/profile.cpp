#include "report/profile/profile.h"

#include <deque>

#include "report/profile/silent_files.h"
#include "report/profile/transfers.h"
#include "report/profile/wraps.h"

namespace dft::report {
namespace {

class Profiler {
 public:
  void add(const trace::Event& event) {
    if (event.phase == trace::Phase::metadata && event.name == "FH") silent_files_.see_name(event);
    if (!event.is_call()) return;
    const auto own_tag = [&event](std::string_view key) {
      return event.layer == Layer::application ? event.text(key) : "";
    };
    const LabelId label =
        tree_.intern(event.name, event.category, event.text("comp"), event.layer, own_tag("class"), own_tag("source"));
    Span span{label, event.start, event.duration};
    if (event.layer == Layer::libc) add_bytes(event, span);
    if (event.phase == trace::Phase::aggregated || event.layer == Layer::other) {
      // GPU work and the like runs beside the thread that it is recorded on.
      const NodeId group = tree_.aside(event.phase == trace::Phase::aggregated ? "(aggregated)" : "(asynchronous)");
      tree_.totals(tree_.child(group, label)) += {event.calls, span.duration, 0, span.bytes_read, span.bytes_written};
      return;
    }
    if (thread_ == nullptr || tid_ != event.tid) thread_ = &threads_[tid_ = event.tid];
    thread_->log.append(span);
    if (const auto wrap = thread_->wraps.see(event)) {
      WrappedTag& tag = oddities_.wrapped[{std::string(event.name), std::string(wrap->key)}];
      if (tag.count++ == 0) tag = {1, wrap->recorded, wrap->actual};
    }
  }

  Profile finish(trace::Process process, std::size_t index_in_file) {
    Nester nester(tree_);
    for (auto& [tid, thread] : threads_) nester.add_thread(thread.log);
    nester.place_ties();
    oddities_.open_at_fini = nester.open_at_fini();
    oddities_.crossing = nester.crossing();
    oddities_.silent_files = silent_files_.names();
    return {std::move(process), index_in_file, threads_.size(), std::move(tree_), std::move(oddities_)};
  }

 private:
  struct Thread {
    SpanLog log;
    WrapWatch wraps;
  };

  void add_bytes(const trace::Event& event, Span& span) {
    while (transfers_.size() <= span.label) transfers_.push_back(Transfer::of(tree_.label(transfers_.size()).name));
    const Transfer& transfer = transfers_[span.label];
    silent_files_.see_call(event, transfer.reads || transfer.writes);
    const std::uint64_t bytes = transfer.bytes(event);
    if (transfer.reads) span.bytes_read = bytes;
    if (transfer.writes) span.bytes_written = bytes;
  }

  CallTree tree_;
  std::vector<Transfer> transfers_;  // By label.
  std::map<std::int64_t, Thread> threads_;
  Thread* thread_ = nullptr;
  std::int64_t tid_ = 0;
  SilentFiles silent_files_;
  Oddities oddities_;
};

}  // namespace

void Oddities::merge(const Oddities& other) {
  for (const auto& [name, count] : other.open_at_fini) open_at_fini[name] += count;
  for (const auto& [name, count] : other.crossing) crossing[name] += count;
  silent_files.insert(other.silent_files.begin(), other.silent_files.end());
  for (const auto& [where, tag] : other.wrapped) {
    if (const auto [ours, added] = wrapped.emplace(where, tag); !added) ours->second.count += tag.count;
  }
}

std::vector<Profile> profile_file(const std::filesystem::path& file, const trace::ReadOptions& options) {
  std::deque<Profiler> profilers;
  auto processes = trace::summarize_file(file, options, [&](std::size_t process, const trace::Event& event) {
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
