// Decides which functions get a span, and gives the reason for each.
//
// A function has to be wanted, by the settings or by the default policy. Then its span has to be
// safe, and it has to be possible to write it. The choice rests on the source alone, never on a
// run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "annotate/analysis/project.h"
#include "annotate/analysis/workload.h"
#include "annotate/project/settings.h"
#include "annotate/select/comp.h"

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
  // `obstacle` is obstacle_in() of its file. When only a part of a project is analysed again after
  // an edit, `earlier` is the choice that was made with the whole. That choice stands, unless the
  // function's own I/O has changed or the part shows a span to be unsafe.
  Choice choose(const Function& function, const std::string& obstacle,
                const Choice* earlier = nullptr) const;
  // Whether it is a main that a compiled copy starts with INIT.
  bool needs_init(const Function& function) const;

 private:
  struct Wish {
    bool is_wanted = false;
    std::string reason;
  };
  static Wish wanted(std::string reason) { return {true, std::move(reason)}; }
  static Wish unwanted(std::string reason) { return {false, std::move(reason)}; }

  Wish by_settings(const Function& function, const Choice& choice) const;
  Wish by_default_policy(const Function& function, const Choice& choice) const;
  std::optional<Hazard> hazard_of(const Function& function) const;
  bool runs_only_outside_mpi(const Function& function) const;
  std::string why_unsafe(const Function& function) const;

  const Project& project_;
  const Settings& settings_;
  Destination destination_;
  Workload workload_;
  bool has_c_source_ = false;
  std::unordered_set<const SourceFile*> included_like_headers_;
};

}  // namespace dft::annotate
