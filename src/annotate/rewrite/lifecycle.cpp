#include "annotate/rewrite/lifecycle.h"

#include <algorithm>
#include <map>
#include <set>

#include "annotate/model/spans.h"
#include "annotate/rewrite/init_place.h"
#include "annotate/rewrite/preamble.h"
#include "annotate/rewrite/ways_out.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

Lines init_line(const SourceFile& file) {
  return {file.is_cpp ? "DFTRACER_CPP_INIT(NULL, NULL, NULL);"
                      : "DFTRACER_C_INIT(NULL, NULL, NULL);"};
}
Lines fini_line(const SourceFile& file) {
  return {file.is_cpp ? "DFTRACER_CPP_FINI();" : "DFTRACER_C_FINI();"};
}

bool follows_fini(const Variant& body, Index statement) {
  const Mark* previous = body.mark_at(previous_statement(body, statement));
  return previous != nullptr && previous->kind == MarkKind::fini;
}

struct Program {
  const Function* main;
  bool uses_mpi;
  std::optional<InitPlace> after_mpi;  // otherwise INIT opens main

  const Function& init_holder() const { return after_mpi ? *after_mpi->function : *main; }
};

class LifecycleWriter {
 public:
  LifecycleWriter(const Project& project, const Settings& settings)
      : project_(project),
        graph_(project.graph()),
        settings_(settings),
        selection_(project, settings) {}

  void plan() {
    const std::vector<Program> programs = find_programs();
    for (const Program& program : programs) init_holders_.insert(&program.init_holder());
    const std::vector<Index> has_own_init =
        callers_of([this](auto& each) { return holds_foreign_init(each); });
    const std::vector<Index> has_own_fini =
        callers_of([this](auto& each) { return holds_foreign_fini(each); });
    std::set<const Function*> started;
    std::vector<Index> mpi_programs;
    for (const Program& program : programs) {
      const Index node = program.main->node;
      if (has_own_init[node] != no_index) continue;
      const bool is_first = started.insert(&program.init_holder()).second;
      if (is_first && !holds(program.init_holder(), starts_tracer)) add_init(program);
      if (program.uses_mpi && has_own_fini[node] == no_index) mpi_programs.push_back(node);
    }
    add_fini_before_mpi(mpi_programs);
  }

  std::pair<NewTexts, LineMaps> finish() {
    NewTexts texts(project_.files().size());
    LineMaps lines(texts.size());
    parallel_for(texts.size(), [&](std::size_t index, std::size_t) {
      const SourceFile& file = *project_.files()[index];
      const auto edited = editors_.find(&file);
      if (edited == editors_.end() || edited->second.empty()) return;
      add_include(file, edited->second);
      texts[index] = edited->second.finish();
      lines[index] = edited->second.original_lines();
    });
    return {std::move(texts), std::move(lines)};
  }

 private:
  // Now, or once its file is named.
  bool can_edit(const Function& function) const {
    const SourceFile& file = *function.file;
    const bool can_be_named = !settings_.excludes(file.location);
    return (file.is_target || can_be_named) && !function.problem &&
           selection_.obstacle_in(file).empty();
  }
  bool holds(const Function& function, Trait trait) const {
    return (graph_.own_traits(function.node) & trait) != 0;
  }
  Editor& editor_of(const Function& function) {
    return editors_.try_emplace(function.file, *function.file).first->second;
  }
  Calls calls_of(const Variant& body, Index statement) const {
    return CallScanner(project_.symbols(), *body.function->file).of_statement(body, statement);
  }
  bool is_abrupt_exit(const Variant& body, Index statement) const {
    return (project_.symbols().traits_of_sole_call(body, statement) & exits_abruptly) != 0;
  }
  bool calls_mpi_finalize(const Variant& body, Index statement) const {
    const Stmt kind = body[statement].kind;
    return (kind == Stmt::expression || kind == Stmt::branch || kind == Stmt::return_) &&
           (calls_of(body, statement).traits & stops_mpi) != 0;
  }

  std::vector<Program> find_programs() const {
    std::vector<Program> programs;
    for (const Function* function : graph_.functions()) {
      if (!function->is_main() || !can_edit(*function)) continue;
      if (settings_.matches(settings_.exclude_functions, *function)) continue;
      Program& program = programs.emplace_back(
          Program{function, (graph_.traits(function->node) & starts_mpi) != 0, {}});
      if (!program.uses_mpi) continue;
      program.after_mpi =
          place_after_mpi_init(project_, *function, [this](auto& each) { return can_edit(each); });
    }
    return programs;
  }

  // As CallGraph::reach gives it, backwards from the functions that pass the test.
  template <typename Test>
  std::vector<Index> callers_of(Test test) const {
    std::vector<Index> seeds;
    for (const Function* function : graph_.functions()) {
      if (test(*function)) seeds.push_back(function->node);
    }
    return graph_.reach(seeds, CallEdge::Kind::direct, true);
  }

  // "Foreign" is what stands where this class would not have put it.
  bool holds_foreign_init(const Function& function) const {
    return holds(function, starts_tracer) && init_holders_.count(&function) == 0;
  }

  bool holds_foreign_fini(const Function& function) const {
    if (!holds(function, stops_tracer)) return false;
    for (const Variant& body : function.variants) {
      for (const Mark& mark : body.marks) {
        if (mark.kind != MarkKind::fini) continue;
        const Index next = body[mark.statement].next;
        if (next == no_index || !(calls_mpi_finalize(body, next) || is_abrupt_exit(body, next)))
          return true;
      }
    }
    return !function.has_mark(MarkKind::fini);
  }

  void add_init(const Program& program) {
    const Function& function = program.init_holder();
    const Lines line = init_line(*function.file);
    const std::optional<InitPlace>& place = program.after_mpi;
    if (!place) {
      editor_of(function).at_start(function.variants.front(), line);
    } else if (place->statement == no_index) {
      editor_of(function).at_line(*place->body, place->offset, line);
    } else {
      editor_of(function).after(*place->body, place->statement, line);
    }
    add_fini_before_abrupt_exits(function, place ? place->offset : function.open_brace);
    // In C++ the locals of main() outlive its last statement, so only the FINI that INIT leaves for
    // the exit is in time.
    if (!program.uses_mpi && !function.file->is_cpp) add_fini_to_main(function);
  }

  void add_fini_to_main(const Function& function) {
    CallScanner scanner(project_.symbols(), *function.file);
    std::vector<WayOut> ways;
    for (const Variant& body : function.variants) {
      const Flow flow(body);
      const std::vector<States> reached = flow.reachable_from(0);
      for (Index at = 0; at < body.size(); ++at) {
        const bool is_exit = is_plain_exit(body, at) &&
                             (project_.symbols().traits_of_sole_call(body, at) & exits) != 0;
        if (reached[at] != 0 && (body[at].kind == Stmt::return_ || is_exit)) {
          ways.push_back(way_out_at(body, at, scanner));
        }
      }
      if (reached[flow.end()] != 0) ways.push_back({&body, body.size()});
    }
    add_to_ways_out(project_, function, ways, fini_line(*function.file), editor_of(function));
  }

  // In a function that forks, such an exit is likely the child's, which must leave the parent's
  // trace alone.
  void add_fini_before_abrupt_exits(const Function& function, Offset init) {
    if ((graph_.traits(function.node) & (forks | shares_stack)) != 0) return;
    for (const Variant& body : function.variants) {
      for (Index at = 0; at < body.size(); ++at) {
        if (body.begin_of(at) < init || !is_abrupt_exit(body, at) ||
            !calls_of(body, at).uses.empty())
          continue;
        editor_of(function).before(body, at, fini_line(*function.file));
      }
    }
  }

  void add_fini_before_mpi(const std::vector<Index>& programs) {
    const std::vector<Index> reached = graph_.reach(programs, CallEdge::Kind::direct);
    for (const Function* function : graph_.functions()) {
      if (reached[function->node] == no_index || !holds(*function, stops_mpi) ||
          !can_edit(*function))
        continue;
      // If it may return with MPI running or not, its callers' code is on both sides. FINI is then
      // left to the exit.
      const bool is_mixed =
          project_.mpi_phases().on_return(*function, phase_within) == (phase_within | phase_after);
      if (is_mixed && !function->is_main() && init_holders_.count(function) == 0) continue;
      for (const Variant& body : function->variants) {
        for (Index at = 0; at < body.size(); ++at) {
          if (!calls_mpi_finalize(body, at) || follows_fini(body, at) || !is_in_one_arm(body, at))
            continue;
          editor_of(*function).before(body, at, fini_line(*function->file));
        }
      }
    }
  }

  const Project& project_;
  const CallGraph& graph_;
  const Settings& settings_;
  Selection selection_;
  std::map<const SourceFile*, Editor> editors_;
  std::set<const Function*> init_holders_;  // that have INIT's place in some program
};

}  // namespace

void add_lifecycle(Draft& draft, const Settings& settings) {
  LifecycleWriter writer(draft.project(), settings);
  writer.plan();
  auto [texts, lines] = writer.finish();
  draft.advance(std::move(texts), std::move(lines));
}

}  // namespace dft::annotate
