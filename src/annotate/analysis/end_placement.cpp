#include "annotate/analysis/end_placement.h"

#include <map>

#include "annotate/analysis/spans.h"

namespace dft::annotate {
namespace {
StatementIndex statement_at(const Variant& body, Offset offset) {
  for (StatementIndex at = body[0].child; at != no_index; at = body[at].next) {
    if (body.begin_of(at) == offset) return at;
  }
  return no_index;
}

bool follows_dead_end(const Variant& body, StatementIndex statement) {
  const StatementIndex previous = previous_statement(body, statement);
  return previous != no_index &&
         (body[previous].is_jump() || body[previous].effect.never_continues ||
          body[previous].kind == Stmt::annotation);
}

// The configurations show every #if arm, but not every combination: one of those may leave out all
// the returns.
bool may_fall_off_unseen(const Function& function) {
  const Variant& body = function.variants.front();
  if (function.variants.size() == 1 || !returns_void(function, body) || function.has_annotations())
    return false;
  const StatementIndex last = body.size() - 1;
  const Conditionals& conditionals = function.file->conditionals();
  return body[last].parent != 0 || !(body[last].is_jump() || body[last].effect.never_continues) ||
         conditionals.arm_at(body.begin_of(last)) != conditionals.arm_at(function.open_brace);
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

  void plan_variant(const Function& function, const Variant& body, StatementIndex start,
                    Arrivals& arrivals, EndPlacement& plan);
  bool runs_fini(const Function& function, const Variant& body, StatementIndex statement);

  const Project& project_;
  const SourceFile& file_;
  UseScanner scanner_;
};

bool EndPlanner::runs_fini(const Function& function, const Variant& body,
                           StatementIndex statement) {
  if (const AnnotationCall* annotation = body.annotation_at(statement))
    return annotation->kind == AnnotationKind::fini;
  const Phases& tracer = project_.tracer_phases();
  if (!tracer.changes_phase(function.node) ||
      (tracer.after_statement(body, statement) & phase_after) == 0)
    return false;
  const States before = tracer.at_statement(function, body, statement);
  if ((before & phase_after) == 0) return true;
  // FINI has run on some paths, and this may run it on the others.
  return (before & phase_within) != 0 &&
         (project_.graph().traits(scanner_.of_statement(body, statement), file_) & stops_tracer) !=
             0;
}

void EndPlanner::plan_variant(const Function& function, const Variant& body, StatementIndex start,
                              Arrivals& arrivals, EndPlacement& plan) {
  const Flow flow(body);
  const std::vector<States> arriving =
      flow.propagate(0, span_unopened, [&](StatementIndex at, States states) -> States {
        if (at == start) return span_open;
        const AnnotationCall* annotation = body.annotation_at(at);
        const bool ends = (annotation != nullptr && annotation->kind == AnnotationKind::end &&
                           annotation->region.empty()) ||
                          runs_fini(function, body, at);
        return ends && (states & span_open) != 0 ? (states & ~span_open) | span_closed : states;
      });
  for (StatementIndex at = 1; at <= flow.end(); ++at) {
    const bool is_brace = at == flow.end();
    const bool is_fini = !is_brace && runs_fini(function, body, at);
    const bool is_return = !is_brace && body[at].kind == Stmt::return_;
    States states = arriving[at];
    // A label in a macro could lead to a return that seems dead, and an END there costs nothing.
    if (states == 0 && is_return && start == 0 && !follows_dead_end(body, at)) states = span_open;
    plan.jumps_over_start |= at > start && (states & span_unopened) != 0;
    const bool is_exit = !is_brace && ends_program(project_, body, at, scanner_);
    if (states == 0 || !(is_brace || is_fini || is_return || is_exit || is_plain_exit(body, at)))
      continue;
    plan.exit_points.push_back(is_fini ? ExitPoint{&body, at} : exit_point_at(body, at, scanner_));
    arrivals[plan.exit_points.back().offset()] |= states;
    if (is_fini || is_exit) plan.exits.push_back(plan.exit_points.back());
  }
}

EndPlacement EndPlanner::plan_ends(const Function& function, std::optional<Offset> start) {
  EndPlacement plan;
  Arrivals arrivals;
  for (const Variant& body : function.variants) {
    const StatementIndex statement = start ? statement_at(body, *start) : 0;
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
  return init == body.annotations.rend() || body[init->statement].parent != 0 ? no_index
                                                                              : init->statement;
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
