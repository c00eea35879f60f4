#include "annotate/rewrite/lifecycle.h"

#include <algorithm>
#include <map>
#include <set>

#include "annotate/model/spans.h"
#include "annotate/rewrite/init_place.h"
#include "annotate/rewrite/ways_out.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

constexpr const char* register_fini_line = "atexit(dftkit_fini);";

Lines fini_line(const SourceFile& file) { return {file.is_cpp ? "DFTRACER_CPP_FINI();" : "DFTRACER_C_FINI();"}; }

class LifecycleWriter {
 public:
  LifecycleWriter(const Project& project, const Settings& settings, const RewriteStyle& style)
      : project_(project), graph_(project.graph()), settings_(settings), style_(style), selection_(project, settings) {}

  std::pair<NewTexts, LineMaps> run(Programs programs) {
    std::vector<Index> mpi_programs;
    for (const Function* function : graph_.functions()) {
      if (function->has_mark(MarkKind::init)) complete_program(*function, programs);
      if (programs != Programs::all || !function->is_main() || (graph_.traits(function->node) & starts_tracer) != 0)
        continue;
      if (!can_edit(*function) || settings_.matches(settings_.exclude_functions, *function)) continue;
      const bool uses_mpi = (graph_.traits(function->node) & starts_mpi) != 0;
      if (uses_mpi) mpi_programs.push_back(function->node);
      if (!uses_mpi || !start_after_mpi(*function)) start_in_main(*function, uses_mpi);
    }
    if (style_.sees_whole_program) stop_before_mpi(mpi_programs);

    NewTexts texts(project_.files().size());
    LineMaps lines(texts.size());
    parallel_for(texts.size(), [&](std::size_t index, std::size_t) {
      const SourceFile& file = *project_.files()[index];
      const auto edited = editors_.find(&file);
      if (edited == editors_.end() || edited->second.empty()) return;
      const auto helpers = helpers_.find(&file);
      add_preamble(file, (helpers == helpers_.end() ? 0 : helpers->second) | style_.helpers_for(file), edited->second);
      texts[index] = edited->second.finish();
      lines[index] = edited->second.original_lines();
    });
    return {std::move(texts), std::move(lines)};
  }

 private:
  bool can_edit(const Function& function) const {
    return function.file->is_target && !function.problem && selection_.obstacle_in(*function.file).empty();
  }
  Editor& editor_of(const Function& function) {
    return editors_.try_emplace(function.file, *function.file, style_.layout).first->second;
  }
  Calls calls_of(const Function& function, const Variant& body, Index statement) const {
    return CallScanner(project_.symbols(), *function.file).of_statement(body, statement);
  }

  Lines init_lines(const Function& function, bool records_rank) {
    holds_init_.insert(&function);
    helpers_[function.file] |= helper_fini_at_exit | (records_rank ? helper_record_rank : 0);
    Lines lines{function.file->is_cpp ? "DFTRACER_CPP_INIT(NULL, NULL, NULL);" : "DFTRACER_C_INIT(NULL, NULL, NULL);",
                register_fini_line};
    if (records_rank) lines.emplace_back("dftkit_record_rank();");
    return lines;
  }

  // `check --fix` comes here only for a fault; `apply` only if the function leads to no FINI at all.
  void complete_program(const Function& function, Programs programs) {
    if (!can_edit(function) || project_.hazards().registers_fini(function)) return;
    const std::vector<Index> callers = graph_.reach({function.node}, CallEdge::Kind::direct, true);
    for (const Function* caller : graph_.functions()) {
      if (callers[caller->node] == no_index || !caller->is_main()) continue;
      const bool stays_open = (project_.tracer_phases().on_return(*caller, phase_before) & phase_within) != 0;
      const bool lacks_fini = (graph_.traits(caller->node) & stops_tracer) == 0;
      if (project_.hazards().registers_fini(*caller) ||
          !(lacks_fini || (stays_open && programs == Programs::with_init)))
        continue;
      helpers_[function.file] |= helper_fini_at_exit;
      for (const Variant& body : function.variants) {
        for (const Mark& mark : body.marks) {
          if (mark.kind == MarkKind::init) editor_of(function).after(body, mark.statement, {register_fini_line});
        }
      }
    }
  }

  void start_in_main(const Function& function, bool uses_mpi) {
    editor_of(function).at_start(function.variants.front(), init_lines(function, false));
    stop_before_abrupt_exits(function, function.open_brace);
    // In C++ the locals of main() outlive its last statement, so only the exit handler comes late enough.
    if (uses_mpi || function.file->is_cpp || style_.layout == Layout::same_lines) return;
    CallScanner scanner(project_.symbols(), *function.file);
    std::vector<WayOut> ways;
    for (const Variant& body : function.variants) {
      const Flow flow(body);
      const std::vector<States> reached = flow.reachable_from(0);
      for (Index at = 0; at < body.size(); ++at) {
        if (body[at].effect.may_return || body[at].effect.is_opaque) return;
        const bool is_exit = is_plain_exit(body, at) && (project_.symbols().traits_of_sole_call(body, at) & exits) != 0;
        if (reached[at] != 0 && (body[at].kind == Stmt::return_ || is_exit))
          ways.push_back(way_out_at(body, at, scanner));
      }
      if (reached[flow.end()] != 0) ways.push_back({&body, body.size()});
    }
    add_to_ways_out(project_, function, ways, fini_line(*function.file), editor_of(function));
  }

  // In a function that forks, such an exit is likely the child's, which must leave the parent's trace alone.
  void stop_before_abrupt_exits(const Function& function, Offset init) {
    if ((graph_.traits(function.node) & (forks | shares_stack)) != 0) return;
    for (const Variant& body : function.variants) {
      for (Index at = 0; at < body.size(); ++at) {
        if (body.begin_of(at) < init || (project_.symbols().traits_of_sole_call(body, at) & exits_abruptly) == 0)
          continue;
        if (calls_of(function, body, at).uses.empty()) editor_of(function).before(body, at, fini_line(*function.file));
      }
    }
  }

  bool start_after_mpi(const Function& program) {
    const auto place = place_after_mpi_init(project_, program, [this](const Function& each) { return can_edit(each); });
    if (!place) return false;
    const Function& function = *place->function;
    if (holds_init_.count(&function) > 0) return true;
    const Lines lines = init_lines(function, true);
    place->statement == no_index ? editor_of(function).at_line(*place->body, place->offset, lines)
                                 : editor_of(function).after(*place->body, place->statement, lines);
    stop_before_abrupt_exits(function, place->offset);
    return true;
  }

  // Where a function may return with MPI running or not, its callers' code is on both sides: leave FINI to the exit.
  void stop_before_mpi(const std::vector<Index>& programs) {
    const std::vector<Index> reached = graph_.reach(programs, CallEdge::Kind::direct);
    for (const Function* function : graph_.functions()) {
      if (reached[function->node] == no_index || (graph_.own_traits(function->node) & stops_mpi) == 0) continue;
      const bool is_mixed = project_.mpi_phases().on_return(*function, phase_within) == (phase_within | phase_after);
      if (!can_edit(*function) || (is_mixed && !function->is_main() && holds_init_.count(function) == 0)) continue;
      for (const Variant& body : function->variants) {
        for (Index at = 0; at < body.size(); ++at) {
          const bool is_simple =
              body[at].kind == Stmt::expression || body[at].kind == Stmt::branch || body[at].kind == Stmt::return_;
          if (!is_simple || (calls_of(*function, body, at).traits & stops_mpi) == 0) continue;
          if (editor_of(*function).can_wrap(body, at))
            editor_of(*function).before(body, at, fini_line(*function->file));
        }
      }
    }
  }

  const Project& project_;
  const CallGraph& graph_;
  const Settings& settings_;
  const RewriteStyle& style_;
  Selection selection_;
  std::map<const SourceFile*, Editor> editors_;
  std::map<const SourceFile*, Helpers> helpers_;
  std::set<const Function*> holds_init_;
};

}  // namespace

void add_lifecycle(Draft& draft, const Settings& settings, const RewriteStyle& style, Programs programs) {
  auto [texts, lines] = LifecycleWriter(draft.project(), settings, style).run(programs);
  // `check --fix` goes on to report on the files as it leaves them.
  draft.advance(std::move(texts), programs == Programs::all ? std::move(lines) : LineMaps());
}

}  // namespace dft::annotate
