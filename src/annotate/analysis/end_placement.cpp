#include "annotate/analysis/end_placement.h"

#include <map>

#include "annotate/analysis/spans.h"

namespace dft::annotate {
namespace {

// The statement of the outer block that begins at the offset, or no_index.
StatementIndex statement_at(const Variant& body, Offset offset) {
  for (StatementIndex at = body[outer_block].child; at != no_index; at = body[at].next) {
    if (body.begin_of(at) == offset) return at;
  }
  return no_index;
}

bool follows_dead_end(const Variant& body, StatementIndex statement) {
  const StatementIndex previous = previous_statement(body, statement);
  return previous != no_index &&
         (is_dead_end(body[previous]) || body[previous].kind == Stmt::annotation);
}

// The configurations show every #if arm, but not every combination of arms. One of those may leave
// out all the returns, so that control reaches the closing brace.
bool may_fall_off_unseen(const Function& function) {
  const Variant& body = function.variants.front();
  if (function.variants.size() == 1 || !returns_void(function, body) ||
      function.has_annotations()) {
    return false;
  }
  const StatementIndex last = body.size() - 1;
  const bool always_leaves = is_in_outer_block(body, last) && is_dead_end(body[last]) &&
                             is_in_arm_of(function, body.begin_of(last));
  return !always_leaves;
}

bool is_end(const Variant& /*body*/, const AnnotationCall& annotation) {
  return annotation.kind == AnnotationKind::end;
}

class EndPlanner {
 public:
  EndPlanner(const Project& project, const SourceFile& file)
      : project_(project), file_(file), scanner_(project.symbols(), file) {}

  // `start` is the offset of the statement after which the span opens, or nothing for the opening
  // brace.
  EndPlacement plan_ends(const Function& function, std::optional<Offset> start);

 private:
  // The states in which each way out is reached, in any variant, by its offset.
  using Arrivals = std::map<Offset, States>;

  std::vector<States> span_states(const Function& function, const Variant& body,
                                  StatementIndex start);
  void plan_variant(const Function& function, const Variant& body, StatementIndex start,
                    Arrivals& arrivals, EndPlacement& plan);
  bool runs_fini(const Function& function, const Variant& body, StatementIndex statement);

  const Project& project_;
  const SourceFile& file_;
  UseScanner scanner_;
};

bool EndPlanner::runs_fini(const Function& function, const Variant& body,
                           StatementIndex statement) {
  if (const AnnotationCall* annotation = body.annotation_at(statement)) {
    return annotation->kind == AnnotationKind::fini;
  }
  const Phases& tracer = project_.tracer_phases();
  if (!tracer.changes_phase(function.node) ||
      (tracer.after_statement(body, statement) & phase_after) == 0) {
    return false;
  }
  const States before = tracer.at_statement(function, body, statement);
  if ((before & phase_after) == 0) return true;
  // FINI has run on some paths, and this may run it on the others.
  if ((before & phase_within) == 0) return false;
  const Traits traits = project_.graph().traits(scanner_.of_statement(body, statement), file_);
  return (traits & stops_tracer) != 0;
}

// The states on arrival at each statement, of a span that opens after `start`.
std::vector<States> EndPlanner::span_states(const Function& function, const Variant& body,
                                            StatementIndex start) {
  const auto leave = [&](StatementIndex at, States states) -> States {
    if (at == start) return span_open;
    const bool ends_span = is_own_end(body, at) || runs_fini(function, body, at);
    if (!ends_span || (states & span_open) == 0) return states;
    return (states & ~span_open) | span_closed;
  };
  return Flow(body).propagate(outer_block, span_unopened, leave);
}

void EndPlanner::plan_variant(const Function& function, const Variant& body, StatementIndex start,
                              Arrivals& arrivals, EndPlacement& plan) {
  const std::vector<States> arriving = span_states(function, body, start);
  const auto add = [&](const ExitPoint& exit_point, States states) {
    plan.exit_points.push_back(exit_point);
    arrivals[exit_point.offset()] |= states;
  };
  for (StatementIndex at = 1; at < body.size(); ++at) {
    const bool is_return = body[at].kind == Stmt::return_;
    States states = arriving[at];
    // A label in a macro could lead to a return that seems dead, and an END there costs nothing.
    if (states == 0 && is_return && start == outer_block && !follows_dead_end(body, at)) {
      states = span_open;
    }
    if (states == 0) continue;
    plan.jumps_over_start |= at > start && (states & span_unopened) != 0;
    if (runs_fini(function, body, at)) {
      add({&body, at}, states);
      plan.exits.push_back(plan.exit_points.back());
    } else if (ends_program(project_, body, at, scanner_)) {
      add(exit_point_at(body, at, scanner_), states);
      plan.exits.push_back(plan.exit_points.back());
    } else if (is_return || is_plain_exit(body, at)) {
      add(exit_point_at(body, at, scanner_), states);
    }
  }
  const StatementIndex closing_brace = body.size();
  const States at_brace = arriving[closing_brace];
  plan.jumps_over_start |= (at_brace & span_unopened) != 0;
  if (at_brace != 0) add({&body, closing_brace}, at_brace);
}

EndPlacement EndPlanner::plan_ends(const Function& function, std::optional<Offset> start) {
  EndPlacement plan;
  Arrivals arrivals;
  for (const Variant& body : function.variants) {
    const StatementIndex statement = start ? statement_at(body, *start) : outer_block;
    plan.jumps_over_start |= statement == no_index;
    if (statement != no_index) plan_variant(function, body, statement, arrivals, plan);
  }
  const auto may_not_be_open = [&arrivals](const ExitPoint& exit_point) {
    return arrivals.at(exit_point.offset()) != span_open;
  };
  drop_exit_points(plan.exit_points, may_not_be_open);
  drop_exit_points(plan.exits, may_not_be_open);
  if (arrivals.count(function.close_brace) == 0 && may_fall_off_unseen(function)) {
    plan.exit_points.push_back({&function.variants.front(), function.variants.front().size()});
  }
  return plan;
}

}  // namespace

StatementIndex init_statement(const Variant& body) {
  const auto init =
      std::find_if(body.annotations.rbegin(), body.annotations.rend(),
                   [](auto& annotation) { return annotation.kind == AnnotationKind::init; });
  if (init == body.annotations.rend()) return no_index;
  return is_in_outer_block(body, init->statement) ? init->statement : no_index;
}

EndPlacement place_ends_after(const Project& project, const Function& function, Offset start) {
  return EndPlanner(project, *function.file).plan_ends(function, start);
}

EndPlacement place_ends(const Project& project, const Function& function) {
  const Variant& body = function.variants.front();
  const StatementIndex init = init_statement(body);
  if (init != no_index) return place_ends_after(project, function, body.begin_of(init));
  return EndPlanner(project, *function.file).plan_ends(function, std::nullopt);
}

std::string_view why_span_does_not_fit(const Project& project, const Function& function) {
  constexpr std::string_view conditional_init = "calls INIT on some paths only";
  const bool has_init = function.has_annotation(AnnotationKind::init);
  if (has_init && init_statement(function.variants.front()) == no_index) return conditional_init;
  if (has_own_annotation(function, is_end)) return "has an END, but no START";
  if (has_init && place_ends(project, function).jumps_over_start) return conditional_init;
  return {};
}

}  // namespace dft::annotate
