// Which functions get a span, and why.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "annotate/analysis/project.h"
#include "annotate/analysis/workload.h"
#include "annotate/project/settings.h"

namespace dft::annotate {

enum class Status {
  annotated,
  selected,
  skipped,         // not worth a span, or excluded
  unsafe,          // whatever the settings say
  not_understood,  // it would be selected otherwise
};
std::string_view to_string(Status status);

struct Choice {
  Status status = Status::skipped;
  std::string reason;
  std::string comp;
  bool does_io = false;        // by its own calls or by a vendor's prefix
  bool is_guard_only = false;  // its span is safe under the guard, and is left out of other runs
  bool is_annotated_through_macro = false;  // which is why it is not understood
};

// Where the annotations go. A copy that only the compiler reads can be made of any header, and
// needs no END.
enum class Destination { in_place, compiled_copy };

class Selection {
 public:
  Selection(const Project& project, const Settings& settings,
            Destination destination = Destination::in_place);

  // Why DFTracer's header cannot go into the file; empty if it can.
  std::string obstacle_in(const SourceFile& file) const;
  // `obstacle` is obstacle_in() of its file. If the project is only a part of one, `earlier` is
  // what the whole chose before an edit. That stands, unless the function's own I/O has changed or
  // the part shows a span to be unsafe.
  Choice choose(const Function& function, const std::string& obstacle,
                const Choice* earlier = nullptr) const;
  // Whether it is a main that a compiled copy starts with INIT.
  bool needs_init(const Function& function) const;

 private:
  std::pair<bool, std::string> by_policy(const Function& function, const Choice& choice) const;
  std::string why_unsafe(const Function& function) const;

  const Project& project_;
  const Settings& settings_;
  Destination destination_;
  Workload workload_;
  bool has_c_source_ = false;
  std::unordered_set<const SourceFile*> included_like_headers_;
};

// Whether its name says that it sets a storage backend up or shuts one down.
bool is_backend_lifecycle(const Project& project, const Function& function);

// Guesses a function's comp tag from its name and its calls.
std::string_view infer_comp(const Project& project, const Function& function);

}  // namespace dft::annotate
