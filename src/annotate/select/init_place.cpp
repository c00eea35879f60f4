#include "annotate/select/init_place.h"

#include <algorithm>
#include <set>
#include <vector>

#include "annotate/analysis/statement_queries.h"

namespace dft::annotate {
namespace {

struct MpiStart {
  const Variant* body;
  StatementIndex statement;
};

StatementIndex outermost_statement(const Variant& body, StatementIndex statement) {
  while (!is_in_outer_block(body, statement)) statement = body[statement].parent;
  return statement;
}

// In each variant that has one, the first statement that leads to MPI_Init.
std::vector<MpiStart> mpi_starts(const Project& project, const Function& function) {
  UseScanner scanner(project.symbols(), *function.file);
  std::vector<MpiStart> starts;
  for (const Variant& body : function.variants) {
    for (StatementIndex at = 0; at < body.size(); ++at) {
      const Traits traits = project.graph().traits(scanner.of_statement(body, at), *function.file);
      if ((traits & starts_mpi) == 0) continue;
      starts.push_back({&body, at});
      break;
    }
  }
  return starts;
}

// The one function of the project through which the statement starts MPI, or null.
const Function* sole_mpi_starter(const Project& project, const Function& function,
                                 const MpiStart& start) {
  const CallGraph& graph = project.graph();
  const NameUses calls =
      UseScanner(project.symbols(), *function.file).of_statement(*start.body, start.statement);
  std::vector<CallEdge> pending = graph.callees(calls, *function.file);
  std::set<const Function*> starters;
  while (!pending.empty()) {
    const CallEdge edge = pending.back();
    pending.pop_back();
    if (edge.kind != CallEdge::Kind::direct || !graph.reaches(edge.node, starts_mpi)) continue;
    if (const Function* starter = graph.function(edge.node)) {
      starters.insert(starter);
    } else {
      append(pending, graph.callees(edge.node));
    }
  }
  return starters.size() == 1 && (calls.traits & starts_mpi) == 0 ? *starters.begin() : nullptr;
}

// Whether `offset` lies between two statements of the outer block, and is reached before
// MPI_Finalize.
bool suits_init(const Project& project, const Function& function, const Variant& body,
                Offset offset) {
  StatementIndex next = body[outer_block].child;
  while (next != no_index && body.end_of(next) <= offset) next = body[next].next;
  if (next != no_index && body.begin_of(next) < offset) return false;
  const States phases =
      project.mpi_phases().at_statement(function, body, next == no_index ? body.size() : next);
  return phases != 0 && (phases & phase_after) == 0;
}

// The first place in the function that follows the start of MPI in every variant.
std::optional<InitPlace> place_within(const Project& project, const Function& function,
                                      const std::vector<MpiStart>& starts) {
  InitPlace place{&function};
  for (const auto& [body, statement] : starts) {
    const StatementIndex outermost = outermost_statement(*body, statement);
    if (body->end_of(outermost) > place.offset) {
      place = {&function, body, outermost, body->end_of(outermost)};
    }
  }
  const Conditionals& conditionals = function.file->conditionals();
  while (!is_in_arm_of(function, place.offset)) {
    place.offset = conditionals.arm(conditionals.arm_at(place.offset)).group_end;
    place.statement = no_index;
  }
  const auto suits = [&](const Variant& body) {
    return suits_init(project, function, body, place.offset);
  };
  if (!std::all_of(function.variants.begin(), function.variants.end(), suits)) return std::nullopt;
  return place;
}

}  // namespace

std::optional<InitPlace> place_after_mpi_init(
    const Project& project, const Function& program,
    const std::function<bool(const Function&)>& can_edit) {
  std::optional<InitPlace> deepest;
  std::set<const Function*> visited;
  const Function* function = &program;
  while (function != nullptr && can_edit(*function) && visited.count(function) == 0) {
    visited.insert(function);
    const std::vector<MpiStart> starts = mpi_starts(project, *function);
    if (starts.empty()) break;
    if (const auto place = place_within(project, *function, starts)) deepest = place;
    const auto& [body, statement] = starts.front();
    const bool is_unconditional = starts.size() == function->variants.size() &&
                                  is_in_outer_block(*body, statement) &&
                                  is_in_arm_of(*function, body->begin_of(statement));
    function = is_unconditional ? sole_mpi_starter(project, *function, starts.front()) : nullptr;
  }
  return deepest;
}

}  // namespace dft::annotate
