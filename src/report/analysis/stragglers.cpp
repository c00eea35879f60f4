#include "report/analysis/stragglers.h"

#include <algorithm>
#include <functional>
#include <set>
#include <vector>

#include "support/units.h"

namespace dft::report {
namespace {

// The lower one, if there are two in the middle.
template <typename Value>
Value median_of(std::vector<Value> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Nanoseconds counted_part(const FunctionTime& time, bool only_io) {
  return only_io ? time.io : time.total();
}

// A rank keeps only its costliest functions, so of any other only an upper bound may be known.
struct TimeInFunction {
  Nanoseconds time = 0;
  bool is_upper_bound = false;

  bool operator<(const TimeInFunction& other) const { return time < other.time; }
};

TimeInFunction time_in(const ProcessProfile& rank, LabelId function, bool only_io) {
  for (const FunctionTime& time : rank.costliest) {
    if (time.function == function) return {counted_part(time, only_io)};
  }
  if (rank.costliest.size() < ProcessProfile::most_functions) return {};
  const Nanoseconds in_all_functions = counted_part(rank.in_all_functions, only_io);
  return {std::min(rank.costliest.back().total(), in_all_functions), true};
}

class StragglerSearch {
 public:
  StragglerSearch(const ProcessSelection& ranks, const CallTree& tree)
      : ranks_(ranks), tree_(tree) {}

  std::optional<Straggler> find_in(LabelId function) const {
    const Label& label = tree_.label(function);
    if (mpi_calls_are_recorded_in(label)) return find_by_work(function);
    if (is_tagged_as_work(label)) {
      // It could still wait inside a library, so the others must be seen to wait for it.
      const std::optional<Straggler> straggler = compare_ranks(function, /*only_io=*/false);
      if (straggler && others_wait_for(*straggler)) return straggler;
    }
    return find_by_io(function);
  }

 private:
  using Measure = std::function<Nanoseconds(const ProcessProfile&)>;

  bool mpi_calls_are_recorded_in(const Label& function) const {
    return std::all_of(ranks_.begin(), ranks_.end(), [&function](const ProcessProfile* rank) {
      return rank->records_mpi_calls_of(function);
    });
  }

  // A function that is tagged `io`, or not at all, may call MPI as well.
  static bool is_tagged_as_work(const Label& function) {
    return !function.comp.empty() && function.comp != comp::io && function.comp != comp::comm;
  }

  std::optional<Straggler> find_by_work(LabelId function) const {
    return if_slower_in_all(compare_ranks(function, /*only_io=*/false));
  }

  std::optional<Straggler> find_by_io(LabelId function) const {
    return if_slower_in_all(compare_ranks(function, /*only_io=*/true));
  }

  // The slowest rank in this function, if it is slow enough to matter.
  std::optional<Straggler> compare_ranks(LabelId function, bool only_io) const {
    // Smaller differences come from the scheduler.
    constexpr Nanoseconds least_delay = 50 * trace::millisecond;
    constexpr double least_share = 0.1;
    Straggler slowest{nullptr, function, only_io};
    std::vector<TimeInFunction> times;
    times.reserve(ranks_.size());
    for (const ProcessProfile* rank : ranks_) {
      times.push_back(time_in(*rank, function, only_io));
      if (!times.back().is_upper_bound && times.back().time > slowest.time) {
        slowest.rank = rank;
        slowest.time = times.back().time;
      }
    }
    const TimeInFunction median = median_of(std::move(times));
    slowest.median = median.time;
    slowest.median_is_upper_bound = median.is_upper_bound;
    if (slowest.time < median.time + std::max(median.time, least_delay)) return std::nullopt;
    if (ratio_of(slowest.delay(), slowest.rank->wall_time()) < least_share) return std::nullopt;
    return slowest;
  }

  // Ranks that have different tasks are each the slowest in some function, and yet none is late.
  std::optional<Straggler> if_slower_in_all(const std::optional<Straggler>& straggler) const {
    if (!straggler) return std::nullopt;
    const Measure work = [&straggler](const ProcessProfile& rank) {
      return counted_part(rank.in_all_functions, straggler->only_io);
    };
    const bool is_slower = work(*straggler->rank) >= median(work) + straggler->delay() / 2;
    return is_slower ? straggler : std::nullopt;
  }

  bool others_wait_for(const Straggler& straggler) const {
    const Measure in_communication = [this](const ProcessProfile& rank) {
      Nanoseconds sum = 0;
      for (const FunctionTime& time : rank.costliest) {
        if (tree_.label(time.function).comp == comp::comm) sum += time.own;
      }
      return sum;
    };
    return median(in_communication) >= in_communication(*straggler.rank) + straggler.delay() / 2;
  }

  Nanoseconds median(const Measure& measure) const {
    std::vector<Nanoseconds> values;
    values.reserve(ranks_.size());
    for (const ProcessProfile* rank : ranks_) values.push_back(measure(*rank));
    return median_of(std::move(values));
  }

  const ProcessSelection& ranks_;
  const CallTree& tree_;
};

}  // namespace

std::optional<Straggler> find_straggler(const ProcessSelection& ranks, const CallTree& tree) {
  std::set<LabelId> functions;
  for (const ProcessProfile* rank : ranks) {
    for (const FunctionTime& time : rank->costliest) functions.insert(time.function);
  }
  const StragglerSearch search(ranks, tree);
  std::optional<Straggler> worst;
  for (const LabelId function : functions) {
    const std::optional<Straggler> straggler = search.find_in(function);
    if (straggler && (!worst || straggler->delay() > worst->delay())) worst = straggler;
  }
  return worst;
}

}  // namespace dft::report
