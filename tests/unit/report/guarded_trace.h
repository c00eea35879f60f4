// Makes small traces by the rules of docs/traces.md, and reports on them.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "../trace/samples.h"
#include "dftracer/format.h"
#include "report/build_report.h"

namespace dft::report {

// One process under the guard. Times are in microseconds, and the process lasts from 1 to `end`.
class GuardedTrace {
 public:
  GuardedTrace()
      : text_(samples::opening() + samples::record("CM", "guard", "1") +
              samples::record("CM", "run", "r")) {}

  GuardedTrace& setting(std::string_view name, std::string_view value) {
    text_ += samples::record("CM", name, value);
    return *this;
  }

  GuardedTrace& on_thread(long tid) {
    tid_ = tid;
    return *this;
  }

  GuardedTrace& add(std::string_view name, std::string_view category, int depth, long start,
                    long duration, std::string_view tags = "") {
    const auto args = fmt::format(R"("dft_depth":{},"dft_ns":{}{}{})", depth, duration * 1000,
                                  tags.empty() ? "" : ",", tags);
    text_ += samples::call(name, category, start, duration, args, tid_);
    return *this;
  }

  GuardedTrace& span(std::string_view name, int depth, long start, long duration,
                     std::string_view tags = "") {
    return add(name, "C_APP", depth, start, duration, tags);
  }

  GuardedTrace& io(std::string_view name, const std::string& path, int depth, long start,
                   long duration, std::string_view tags) {
    text_ += samples::record("FH", path, path);
    return add(name, "POSIX", depth, start, duration,
               fmt::format(R"("fhash":"{}",{})", path, tags));
  }

  // One of DFTracer's own records.
  GuardedTrace& library(std::string_view name, std::string_view category, int depth, long start,
                        long duration) {
    text_ += samples::call(name, category, start, duration, fmt::format(R"("dft_depth":{})", depth),
                           tid_);
    return *this;
  }

  // As DFTracer 2.1.1 and later write it: the type tells the library, and the category is a family
  // of its calls.
  GuardedTrace& typed(dftracer::RecordType type, std::string_view name, std::string_view family,
                      int depth, long start, long duration) {
    const std::size_t record = text_.size();
    library(name, family, depth, start, duration);
    text_.insert(text_.find('{', record) + 1, fmt::format(R"("type":{},)", static_cast<int>(type)));
    return *this;
  }

  std::string ended(long end = 1001, std::string_view tags = "") const {
    return text_ + samples::closing(end, tags);
  }

 private:
  std::string text_;
  long tid_ = 7;
};

inline Report report_on(const std::vector<std::string>& traces) {
  samples::Folder folder;
  Request request;
  for (const std::string& text : traces) request.traces.push_back(folder.add(text));
  return build_report(request);
}

}  // namespace dft::report
