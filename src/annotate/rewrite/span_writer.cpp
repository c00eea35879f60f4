#include "annotate/rewrite/span_writer.h"

#include <algorithm>

#include "annotate/model/spans.h"
#include "annotate/rewrite/preamble.h"
#include "annotate/silencing.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

const Lines end_line{"DFTRACER_C_FUNCTION_END();"};

// The INIT that START has to follow; no_index unless it stands in the outer block.
Index init_statement(const Variant& body) {
  const auto init = std::find_if(body.marks.rbegin(), body.marks.rend(),
                                 [](auto& mark) { return mark.kind == MarkKind::init; });
  return init == body.marks.rend() || body[init->statement].parent != 0 ? no_index
                                                                        : init->statement;
}

Index statement_at(const Variant& body, Offset offset) {
  for (Index at = body[0].child; at != no_index; at = body[at].next) {
    if (body.begin_of(at) == offset) return at;
  }
  return no_index;
}

bool follows_dead_end(const Variant& body, Index statement) {
  const Index previous = previous_statement(body, statement);
  return previous != no_index &&
         (body[previous].is_jump() || body[previous].effect.never_continues ||
          body[previous].kind == Stmt::mark);
}

const Mark* own_start(const Variant& body) {
  const auto start = std::find_if(body.marks.begin(), body.marks.end(),
                                  [](auto& mark) { return mark.opens() && mark.region.empty(); });
  return start == body.marks.end() ? nullptr : &*start;
}

// The views show every #if arm, but not every combination: one of those may leave out all the
// returns.
bool may_fall_off_unseen(const Function& function) {
  const Variant& body = function.variants.front();
  if (function.variants.size() == 1 || !returns_void(function, body) || function.has_marks())
    return false;
  const Index last = body.size() - 1;
  const Views& views = *function.file->views;
  return body[last].parent != 0 || !(body[last].is_jump() || body[last].effect.never_continues) ||
         views.arm_at(body.begin_of(last)) != views.arm_at(function.open_brace);
}

// Of the function's own span, in any variant.
template <typename Test>
bool has_own_mark(const Function& function, Test test) {
  return std::any_of(function.variants.begin(), function.variants.end(), [&](const Variant& body) {
    return std::any_of(body.marks.begin(), body.marks.end(),
                       [&](const Mark& mark) { return mark.region.empty() && test(body, mark); });
  });
}

bool is_end(const Variant& /*body*/, const Mark& mark) { return mark.kind == MarkKind::end; }

Dialect dialect_of(const Mark& start) {
  return start.kind == MarkKind::start ? Dialect::c : Dialect::cpp;
}

template <typename Test>
void drop_ways(std::vector<WayOut>& ways, Test test) {
  ways.erase(std::remove_if(ways.begin(), ways.end(), test), ways.end());
}

}  // namespace

bool SpanWriter::runs_fini(const Function& function, const Variant& body, Index statement) {
  if (const Mark* mark = body.mark_at(statement)) return mark->kind == MarkKind::fini;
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

void SpanWriter::plan_variant(const Function& function, const Variant& body, Index start,
                              Arrivals& arrivals, Plan& plan) {
  const Flow flow(body);
  const std::vector<States> arriving =
      flow.propagate(0, span_unopened, [&](Index at, States states) -> States {
        if (at == start) return span_open;
        const Mark* mark = body.mark_at(at);
        const bool ends =
            (mark != nullptr && mark->kind == MarkKind::end && mark->region.empty()) ||
            runs_fini(function, body, at);
        return ends && (states & span_open) != 0 ? (states & ~span_open) | span_closed : states;
      });
  for (Index at = 1; at <= flow.end(); ++at) {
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
    plan.ways.push_back(is_fini ? WayOut{&body, at} : way_out_at(body, at, scanner_));
    arrivals[plan.ways.back().offset()] |= states;
    if (is_fini || is_exit) plan.exits.push_back(plan.ways.back());
  }
}

SpanWriter::Plan SpanWriter::plan_ends(const Function& function, std::optional<Offset> start) {
  Plan plan;
  Arrivals arrivals;
  for (const Variant& body : function.variants) {
    const Index statement = start ? statement_at(body, *start) : 0;
    plan.jumps_over_start |= statement == no_index;
    if (statement != no_index) plan_variant(function, body, statement, arrivals, plan);
  }
  const auto may_not_be_open = [&arrivals](const WayOut& way) {
    return arrivals.at(way.offset()) != span_open;
  };
  drop_ways(plan.ways, may_not_be_open);
  drop_ways(plan.exits, may_not_be_open);
  if (arrivals.count(function.close_brace) == 0 && may_fall_off_unseen(function)) {
    plan.ways.push_back({&function.variants.front(), function.variants.front().size()});
  }
  return plan;
}

std::string SpanWriter::add_span(const Function& function, std::string_view comp) {
  const Variant& body = function.variants.front();
  const bool has_init = function.has_mark(MarkKind::init);
  const Index init = has_init ? init_statement(body) : no_index;
  if (has_init && init == no_index) return "calls INIT on some paths only";
  if (has_own_mark(function, is_end)) return "has an END, but no START";
  const Plan plan =
      plan_ends(function, has_init ? std::optional(body.begin_of(init)) : std::nullopt);
  if (plan.jumps_over_start) return "calls INIT on some paths only";

  // DFTracer's C++ macro has no END, which exit() and FINI need.
  const Dialect dialect = file_.is_cpp && plan.exits.empty() ? Dialect::cpp : Dialect::c;
  Lines lines{dialect == Dialect::cpp ? "DFTRACER_CPP_FUNCTION();" : "DFTRACER_C_FUNCTION_START();",
              comp_line(dialect, comp)};
  if (auto line = scope_line(function, project_.symbols(), dialect, Reader::people))
    lines.push_back(std::move(*line));
  // After INIT, a parameter may no longer have the value that it came with.
  if (comp != "cpu" && !has_init)
    append(lines, parameter_tags(function, project_.symbols(), dialect));
  if (has_init) {
    editor_.after(body, init, lines);
  } else {
    editor_.at_start(body, lines);
  }
  if (dialect == Dialect::c) {
    add_to_ways_out(project_, function, plan.ways, end_line, editor_);
  }
  return {};
}

void SpanWriter::complete_span(const Function& function, std::string_view comp) {
  const Variant& body = function.variants.front();
  const Mark* start = function.problem ? nullptr : own_start(body);
  if (start == nullptr || body[start->statement].parent != 0) return;
  if (start->kind == MarkKind::start && !function.has_mark(MarkKind::end_on_return)) {
    Plan plan = plan_ends(function, body.begin_of(start->statement));
    if (plan.jumps_over_start) return;
    drop_ways(plan.ways, [this](const WayOut& way) {
      return is_silenced(file_, way.offset(), DiagnosticId::end_missing) ||
             is_silenced(file_, way.offset(), DiagnosticId::end_before_exit);
    });
    add_to_ways_out(project_, function, plan.ways, end_line, editor_);
  }
  if (!has_own_mark(function, is_comp_tag))
    editor_.after(body, start->statement, {comp_line(dialect_of(*start), comp)});
}

void SpanWriter::complete_tags(const Function& function) {
  const Variant& body = function.variants.front();
  const Mark* start = function.problem ? nullptr : own_start(body);
  if (start == nullptr) return;
  Index last = start->statement;
  while (body.mark_at(body[last].next) != nullptr && body.mark_at(body[last].next)->updates())
    last = body[last].next;
  const std::string_view text = file_.text.between(function.open_brace, function.close_brace);
  for (const std::string& line : parameter_tags(function, project_.symbols(), dialect_of(*start))) {
    if (!contains(text, line)) editor_.after(body, last, {line});
  }
}

std::optional<std::string> SpanWriter::finish() {
  add_include(file_, editor_);
  return editor_.empty() ? std::nullopt : std::optional(editor_.finish());
}

}  // namespace dft::annotate
