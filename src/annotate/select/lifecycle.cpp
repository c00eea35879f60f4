#include "annotate/select/lifecycle.h"

#include <algorithm>
#include <set>

#include "annotate/analysis/exit_points.h"
#include "annotate/analysis/statement_queries.h"
#include "annotate/select/init_place.h"
#include "annotate/select/selection.h"
#include "annotate/syntax/flow.h"

namespace dft::annotate {
namespace {

bool follows_fini(const Variant& body, StatementIndex statement) {
  const AnnotationCall* previous = body.annotation_at(previous_statement(body, statement));
  return previous != nullptr && previous->kind == AnnotationKind::fini;
}

struct Program {
  const Function* main;
  bool uses_mpi;
  std::optional<InitPlace> after_mpi;  // otherwise INIT opens main

  const Function& init_holder() const { return after_mpi ? *after_mpi->function : *main; }
};

class LifecyclePlanner {
 public:
  LifecyclePlanner(const Project& project, const Settings& settings)
      : project_(project),
        graph_(project.graph()),
        settings_(settings),
        selection_(project, settings),
        plan_(project.files().size()) {}

  LifecyclePlan plan() && {
    const std::vector<Program> programs = find_programs();
    for (const Program& program : programs) init_holders_.insert(&program.init_holder());
    const SearchTree leads_to_manual_init =
        callers_of([this](auto& each) { return holds_manual_init(each); });
    const SearchTree leads_to_manual_fini =
        callers_of([this](auto& each) { return holds_manual_fini(each); });
    std::set<const Function*> started;
    std::vector<NodeIndex> mpi_programs;
    for (const Program& program : programs) {
      const NodeIndex node = program.main->node;
      if (leads_to_manual_init[node] != no_index) continue;
      const bool is_first = started.insert(&program.init_holder()).second;
      if (is_first && !holds(program.init_holder(), starts_tracer)) add_init(program);
      if (program.uses_mpi && leads_to_manual_fini[node] == no_index) mpi_programs.push_back(node);
    }
    add_fini_before_mpi(mpi_programs);
    return std::move(plan_);
  }

 private:
  // Whether this run can edit the function, or a later one that names its file.
  bool can_edit(const Function& function) const {
    const SourceFile& file = *function.file;
    const bool can_be_named = !settings_.excludes(file.location());
    return (file.is_target || can_be_named) && !function.problem &&
           selection_.obstacle_in(file).empty();
  }
  bool holds(const Function& function, Trait trait) const {
    return graph_.calls(function.node, trait);
  }
  LifecycleCalls& planned_in(const Function& function) { return plan_[function.file->position]; }
  NameUses calls_of(const Variant& body, StatementIndex statement) const {
    return UseScanner(project_.symbols(), *body.function->file).of_statement(body, statement);
  }
  bool is_abrupt_exit(const Variant& body, StatementIndex statement) const {
    return (project_.symbols().traits_of_sole_call(body, statement) & exits_abruptly) != 0;
  }
  bool calls_mpi_finalize(const Variant& body, StatementIndex statement) const {
    const Stmt kind = body[statement].kind;
    return (kind == Stmt::expression || kind == Stmt::branch || kind == Stmt::return_) &&
           (calls_of(body, statement).traits & stops_mpi) != 0;
  }

  std::vector<Program> find_programs() const {
    std::vector<Program> programs;
    for (const Function* function : graph_.functions()) {
      if (!function->is_main() || !can_edit(*function)) continue;
      if (settings_.matches(settings_.exclude_functions, *function)) continue;
      Program program{function, graph_.reaches(function->node, starts_mpi), {}};
      const auto is_editable = [this](const Function& each) { return can_edit(each); };
      if (program.uses_mpi) {
        program.after_mpi = place_after_mpi_init(project_, *function, is_editable);
      }
      programs.push_back(program);
    }
    return programs;
  }

  // The functions that pass the test, and all that lead to them by direct calls.
  template <typename Test>
  SearchTree callers_of(Test test) const {
    std::vector<NodeIndex> seeds;
    for (const Function* function : graph_.functions()) {
      if (test(*function)) seeds.push_back(function->node);
    }
    return graph_.search_callers(seeds, CallEdge::Kind::direct);
  }

  // An INIT or a FINI counts as manual if it stands where this class would not have put it.
  bool holds_manual_init(const Function& function) const {
    return holds(function, starts_tracer) && init_holders_.count(&function) == 0;
  }

  bool holds_manual_fini(const Function& function) const {
    if (!holds(function, stops_tracer)) return false;
    for (const Variant& body : function.variants) {
      for (const AnnotationCall& annotation : body.annotations) {
        if (annotation.kind != AnnotationKind::fini) continue;
        const StatementIndex next = body[annotation.statement].next;
        if (next == no_index || !(calls_mpi_finalize(body, next) || is_abrupt_exit(body, next))) {
          return true;
        }
      }
    }
    // A FINI that is no annotation of its own is hidden in a macro.
    return !function.has_annotation(AnnotationKind::fini);
  }

  void add_init(const Program& program) {
    const Function& function = program.init_holder();
    const InitPlace at_start{&function, &function.variants.front(), no_index, function.open_brace};
    const InitPlace place = program.after_mpi.value_or(at_start);
    planned_in(function).inits.push_back(place);
    add_fini_before_abrupt_exits(function, place.offset);
    // In C++ the locals of main() outlive its last statement, so only the FINI that INIT leaves for
    // the exit is in time.
    if (!program.uses_mpi && !function.file->is_cpp()) add_fini_to_main(function);
  }

  void add_fini_to_main(const Function& function) {
    UseScanner scanner(project_.symbols(), *function.file);
    std::vector<ExitPoint> exit_points;
    for (const Variant& body : function.variants) {
      const Flow flow(body);
      const std::vector<States> reached = flow.reachable_from(outer_block);
      for (StatementIndex at = 0; at < body.size(); ++at) {
        const bool is_exit = is_plain_exit(body, at) &&
                             (project_.symbols().traits_of_sole_call(body, at) & exits) != 0;
        if (reached[at] != 0 && (body[at].kind == Stmt::return_ || is_exit)) {
          exit_points.push_back(exit_point_at(body, at, scanner));
        }
      }
      if (reached[flow.end()] != 0) exit_points.push_back({&body, body.size()});
    }
    append(planned_in(function).finis, usable_exit_points(project_, exit_points));
  }

  // In a function that forks, such an exit is likely the child's, which must leave the parent's
  // trace alone.
  void add_fini_before_abrupt_exits(const Function& function, Offset init) {
    if (graph_.reaches(function.node, forks | shares_stack)) return;
    for (const Variant& body : function.variants) {
      for (StatementIndex at = 0; at < body.size(); ++at) {
        if (body.begin_of(at) < init || !is_abrupt_exit(body, at)) continue;
        // A function that is called in the argument would run after FINI.
        if (calls_of(body, at).uses.empty()) planned_in(function).finis.push_back({&body, at});
      }
    }
  }

  void add_fini_before_mpi(const std::vector<NodeIndex>& programs) {
    const SearchTree reached = graph_.search_callees(programs, CallEdge::Kind::direct);
    for (const Function* function : graph_.functions()) {
      if (reached[function->node] == no_index || !holds(*function, stops_mpi) ||
          !can_edit(*function)) {
        continue;
      }
      // If it may return with MPI running or not, its callers' code is on both sides. FINI is then
      // left to the exit.
      const bool is_mixed =
          project_.mpi_phases().on_return(*function, phase_within) == (phase_within | phase_after);
      if (is_mixed && !function->is_main() && init_holders_.count(function) == 0) continue;
      for (const Variant& body : function->variants) {
        for (StatementIndex at = 0; at < body.size(); ++at) {
          if (!calls_mpi_finalize(body, at) || follows_fini(body, at) || !is_in_one_arm(body, at)) {
            continue;
          }
          planned_in(*function).finis.push_back({&body, at});
        }
      }
    }
  }

  const Project& project_;
  const CallGraph& graph_;
  const Settings& settings_;
  Selection selection_;
  LifecyclePlan plan_;
  std::set<const Function*> init_holders_;  // the functions in which some program's INIT belongs
};

}  // namespace

LifecyclePlan plan_lifecycle(const Project& project, const Settings& settings) {
  return LifecyclePlanner(project, settings).plan();
}

}  // namespace dft::annotate
