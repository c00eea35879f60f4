#include "annotate/rewrite/span_writer.h"

#include <algorithm>

#include "annotate/model/garbled.h"
#include "annotate/model/spans.h"
#include "annotate/silencing.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

const Lines end_line{"DFTRACER_C_FUNCTION_END();"};
constexpr const char* end_on_return_line = "DFTRACER_KIT_END_ON_RETURN();";

bool calls_helper(const Variant& body, Index statement) {
  const Range range = body[statement].tokens;
  return body[statement].kind == Stmt::expression && (starts_with(body.tokens[range.first].text(), helper_prefix) ||
                                                      starts_with(body.tokens[range.first + 2].text(), helper_prefix));
}

// The statement of the outer block that START has to follow: INIT, and the helper calls after it.
Index end_of_set_up(const Variant& body) {
  const auto init =
      std::find_if(body.marks.rbegin(), body.marks.rend(), [](auto& mark) { return mark.kind == MarkKind::init; });
  if (init == body.marks.rend() || body[init->statement].parent != 0) return no_index;
  Index last = init->statement;
  while (body[last].next != no_index && calls_helper(body, body[last].next)) last = body[last].next;
  return last;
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
         (body[previous].is_jump() || body[previous].effect.never_continues || body[previous].kind == Stmt::mark);
}

const Mark* own_start(const Variant& body) {
  const auto start = std::find_if(body.marks.begin(), body.marks.end(),
                                  [](auto& mark) { return mark.opens() && mark.region.empty(); });
  return start == body.marks.end() ? nullptr : &*start;
}

// The views show every #if arm, but not every combination: one of those may leave out all the returns.
bool may_fall_off_unseen(const Function& function) {
  const Variant& body = function.variants.front();
  if (function.variants.size() == 1 || !returns_void(function, body) || function.has_marks()) return false;
  const Index last = body.size() - 1;
  const Views& views = *function.file->views;
  return body[last].parent != 0 || !(body[last].is_jump() || body[last].effect.never_continues) ||
         views.arm_at(body.begin_of(last)) != views.arm_at(function.open_brace);
}

bool has_own_end(const Function& function) {
  return std::any_of(function.variants.begin(), function.variants.end(), [](const Variant& body) {
    return std::any_of(body.marks.begin(), body.marks.end(),
                       [](auto& mark) { return mark.kind == MarkKind::end && mark.region.empty(); });
  });
}

}  // namespace

bool SpanWriter::runs_fini(const Function& function, const Variant& body, Index statement) {
  if (const Mark* mark = body.mark_at(statement)) return mark->kind == MarkKind::fini;
  const Phases& tracer = project_.tracer_phases();
  if (!tracer.changes_phase(function.node) || (tracer.after_statement(body, statement) & phase_after) == 0)
    return false;
  const States before = tracer.at_statement(function, body, statement);
  if ((before & phase_after) == 0) return true;
  // FINI has run on some paths, and this may run it on the others.
  return (before & phase_within) != 0 &&
         (project_.graph().traits(scanner_.of_statement(body, statement), file_) & stops_tracer) != 0;
}

void SpanWriter::plan_variant(const Function& function, const Variant& body, Index start,
                              std::map<Offset, States>& seen, Plan& plan) {
  const Flow flow(body);
  const std::vector<States> arriving = flow.propagate(0, span_unopened, [&](Index at, States states) -> States {
    if (at == start) return span_open;
    const Mark* mark = body.mark_at(at);
    const bool ends =
        (mark != nullptr && mark->kind == MarkKind::end && mark->region.empty()) || runs_fini(function, body, at);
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
    if (!is_brace && (states & span_open) != 0) {
      plan.has_hidden_return |= body[at].effect.may_return;
      plan.has_opaque_macro |= body[at].effect.is_opaque;
    }
    const bool is_exit = !is_brace && ends_program(project_, body, at, scanner_);
    if (states == 0 || !(is_brace || is_fini || is_return || is_exit || is_plain_exit(body, at))) continue;
    States& everywhere = seen[is_brace ? function.close_brace : body.begin_of(at)];
    everywhere |= states;
    if ((everywhere & span_open) == 0) continue;
    plan.is_ambiguous |= everywhere != span_open;
    plan.ends_before_fini |= is_fini && (project_.tracer_phases().on_return(function, phase_within) & phase_after) != 0;
    plan.ways.push_back(is_fini ? WayOut{&body, at} : way_out_at(body, at, scanner_));
    if (is_fini || is_exit) plan.exits.push_back(plan.ways.back());
  }
}

SpanWriter::Plan SpanWriter::plan_ends(const Function& function, std::optional<Offset> start) {
  Plan plan;
  std::map<Offset, States> seen;
  for (const Variant& body : function.variants) {
    const Index statement = start ? statement_at(body, *start) : 0;
    plan.jumps_over_start |= statement == no_index;
    if (statement != no_index) plan_variant(function, body, statement, seen, plan);
  }
  if (seen.count(function.close_brace) == 0 && may_fall_off_unseen(function)) {
    plan.ways.push_back({&function.variants.front(), function.variants.front().size()});
  }
  return plan;
}

// A span that closes itself does so on a return: after FINI, and after exit() never.
bool SpanWriter::end_early(const Function& function, const Plan& plan, Dialect dialect) {
  if (plan.exits.empty()) return true;
  const bool is_cpp = dialect == Dialect::cpp;
  const Lines line{is_cpp ? "DFTRACER_KIT_CPP_END_NOW();" : "DFTRACER_KIT_END_NOW();"};
  if (!(is_cpp || can_end_early(file_)) || !add_to_ways_out(project_, function, plan.exits, line, editor_))
    return false;
  if (is_cpp) helpers_ |= helper_cpp_end_now;
  return true;
}

std::string SpanWriter::add_span(const Function& function, std::string_view comp) {
  const Variant& body = function.variants.front();
  const bool has_init = function.has_mark(MarkKind::init);
  const Index set_up = has_init ? end_of_set_up(body) : no_index;
  if (has_init && set_up == no_index) return "calls INIT on some paths only";
  if (has_own_end(function)) return "has an END, but no START";
  const Plan plan = plan_ends(function, has_init ? std::optional(body.begin_of(set_up)) : std::nullopt);
  if (plan.jumps_over_start) return "calls INIT on some paths only";

  const bool prefers_ends = !file_.is_cpp && style_.layout == Layout::own_lines && !plan.has_opaque_macro;
  const bool has_ends = (prefers_ends || plan.ends_before_fini) && !plan.is_ambiguous && !plan.has_hidden_return &&
                        add_to_ways_out(project_, function, plan.ways, end_line, editor_);
  // Only a C span can be ended early twice.
  const Dialect dialect = file_.is_cpp && !has_ends && !plan.is_ambiguous ? Dialect::cpp : Dialect::c;
  if (!has_ends && !end_early(function, plan, dialect) && plan.ends_before_fini) {
    return "has no place for an END before FINI on every path";
  }
  // After INIT, a parameter may no longer have the value that it came with; after FINI, the span is gone.
  const Tags tags = comp == "cpu" || project_.tracer_phases().changes_phase(function.node)
                        ? Tags{}
                        : parameter_tags(function, project_.symbols(), dialect);
  Lines lines = tags.buffers;
  lines.emplace_back(dialect == Dialect::cpp ? "DFTRACER_CPP_FUNCTION();" : "DFTRACER_C_FUNCTION_START();");
  if (dialect == Dialect::c && !has_ends) {
    lines.emplace_back(end_on_return_line);
    helpers_ |= helper_end_on_return;
  }
  lines.push_back(comp_line(dialect, comp));
  if (auto line = scope_line(function, project_.symbols(), dialect, style_.layout)) lines.push_back(std::move(*line));
  append(lines, tags.updates);
  for (const Tags::AtUse& use : tags.at_uses) editor_.before(*use.body, use.statement, use.lines);
  if (!tags.buffers.empty()) helpers_ |= helper_copy_text;
  has_init ? editor_.after(body, set_up, lines) : editor_.at_start(body, lines);
  return {};
}

void SpanWriter::complete_span(const Function& function, std::string_view comp) {
  const Variant& body = function.variants.front();
  const Mark* start = function.problem ? nullptr : own_start(body);
  if (start == nullptr || body[start->statement].parent != 0) return;
  Lines lines;
  if (start->kind == MarkKind::start && !function.has_mark(MarkKind::end_on_return)) {
    Plan plan = plan_ends(function, body.begin_of(start->statement));
    const auto is_wanted_open = [&](const WayOut& way) {
      const Offset offset =
          way.statement == way.body->size() ? function.close_brace : way.body->begin_of(way.statement);
      return is_silenced(file_, offset, "end-missing") || is_silenced(file_, offset, "end-before-exit");
    };
    plan.ways.erase(std::remove_if(plan.ways.begin(), plan.ways.end(), is_wanted_open), plan.ways.end());
    if (plan.jumps_over_start || plan.is_ambiguous) return;
    const bool has_ends = !plan.has_hidden_return && add_to_ways_out(project_, function, plan.ways, end_line, editor_);
    if (!has_ends && !has_own_end(function) && !plan.ends_before_fini) {
      lines.emplace_back(end_on_return_line);
      helpers_ |= helper_end_on_return;
    }
  }
  const bool has_comp = std::any_of(function.variants.begin(), function.variants.end(), [](const Variant& each) {
    return std::any_of(each.marks.begin(), each.marks.end(),
                       [&](auto& mark) { return mark.region.empty() && is_comp_tag(each, mark); });
  });
  if (!has_comp) lines.push_back(comp_line(start->kind == MarkKind::start ? Dialect::c : Dialect::cpp, comp));
  if (!lines.empty()) editor_.after(body, start->statement, lines);
}

void SpanWriter::add_detours() {
  for (const GarbledCall& call : garbled_calls(file_, project_.symbols())) {
    const Token& callee = call.callee;
    if (!call.has_detour() || is_silenced(file_, callee.begin(), "garbled-call")) continue;
    editor_.prefix(callee, detour_prefix);
    helpers_ |= starts_with(callee.text(), "exec") ? helper_exec : helper_direct_calls;
  }
}

std::optional<std::string> SpanWriter::finish() {
  add_preamble(file_, editor_.empty() ? 0 : helpers_ | style_.helpers_for(file_), editor_);
  return editor_.empty() ? std::nullopt : std::optional(editor_.finish());
}

}  // namespace dft::annotate
