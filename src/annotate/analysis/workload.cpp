#include "annotate/analysis/workload.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>

namespace dft::annotate {
namespace {

bool counts_as_work(const Statement& statement) {
  return statement.kind != Stmt::block && statement.kind != Stmt::annotation &&
         !statement.is_label();
}

// The number in ` = 8;`, ` = 8,` or ` = 8 }` at the start of the text.
std::optional<std::uint32_t> literal_initialiser(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const std::size_t sign = text.find_first_not_of(space);
  if (sign == std::string_view::npos || text[sign] != '=') return std::nullopt;
  const std::size_t end = text.find_first_of(";,}", sign);
  const std::size_t first = text.find_first_not_of(space, sign + 1);
  if (end == std::string_view::npos || first >= end) return std::nullopt;
  return whole_number(text.substr(first, text.find_last_not_of(space, end - 1) + 1 - first));
}

// name = value
bool is_initialised(const Tokens& declaration, TokenIndex name) {
  return declaration[name + 1].is(Tok::assign);
}

// The project's macros, enumerators and constants that stand for a plain number. If a name has
// several values, the largest counts.
class Constants {
 public:
  explicit Constants(const Files& files) {
    for (const auto& file : files) {
      for (const Macro& macro : file->parsed->macros) {
        if (macro.body.size() == 1) add(macro.name, whole_number(macro.body[0].text()));
      }
      for (const DeclaredName& each : file->parsed->names) {
        const std::string_view rest = file->text().bytes().substr(each.offset + each.name.size());
        add(each.name, literal_initialiser(rest));
      }
    }
    for (const auto& file : files) {
      for (const Variable& variable : file->parsed->variables) {
        forget_if_changeable(variable.tokens);
      }
    }
  }

  std::optional<std::uint32_t> value_of(const Token& token) const {
    if (token.is(Tok::number)) return whole_number(token.text());
    const auto known = values_.find(token.text());
    return known == values_.end() ? std::nullopt : std::optional(known->second);
  }

 private:
  void add(std::string_view name, std::optional<std::uint32_t> value) {
    if (value) values_[name] = std::max(values_[name], *value);
  }

  // int rows = 8, columns = 8;
  void forget_if_changeable(const Tokens& declaration) {
    const Range all{0, declaration.size()};
    if (declaration.contains(all, "const") || declaration.contains(all, "constexpr")) return;
    for (TokenIndex at = 0; at < declaration.size(); at = declaration.after(at)) {
      if (is_initialised(declaration, at)) values_.erase(declaration[at].text());
    }
  }

  std::unordered_map<std::string_view, std::uint32_t> values_;
};

// The last name or number in `i < 8` or `i <= mesh::corners`; no_index if the bound is any other
// expression.
TokenIndex plain_bound(const Tokens& tokens, Range condition) {
  TokenIndex bound = condition.first + 2;
  while (tokens[bound + 1].is(Tok::scope)) bound += 2;
  const bool counts_up = is_one_of(tokens[condition.first + 1].text(), {"<", "<="});
  return counts_up && bound + 1 == condition.last ? bound : no_index;
}

// [&](int i) { ... } or [] { ... }
bool has_lambda(const Tokens& tokens, Range expression) {
  for (TokenIndex at = expression.first; at < expression.last; ++at) {
    if (tokens[at].is(Tok::open_brace) && is_one_of(tokens[at - 1].text(), {")", "]", "mutable"})) {
      return true;
    }
  }
  return false;
}

// The `condition` of `for (start; condition; step)`; nothing for `for (auto& cell : cells)`.
std::optional<Range> condition_of_for(const Tokens& tokens, TokenIndex keyword) {
  const Range head = tokens.inside(keyword + 1);
  const TokenIndex first = tokens.find_outside_brackets(head, Tok::semicolon);
  if (first == no_index) return std::nullopt;
  const TokenIndex second = tokens.find_outside_brackets({first + 1, head.last}, Tok::semicolon);
  if (second == no_index) return std::nullopt;
  return Range{first + 1, second};
}

double rounds_of(const Variant& body, const Statement& loop, const Constants& constants) {
  const Tokens& tokens = body.tokens;
  if (loop.kind == Stmt::macro_head) return rounds_of_counting_loop;
  if (!tokens[loop.tokens.first].is("for")) return rounds_of_other_loop;
  const std::optional<Range> condition = condition_of_for(tokens, loop.tokens.first);
  if (!condition) return rounds_of_counting_loop;
  // `for (;;)` and `for (p = list; p; p = p->next)` compare nothing.
  constexpr TokenIndex shortest_comparison = 3;
  if (condition->size() < shortest_comparison) return rounds_of_other_loop;
  const TokenIndex bound = plain_bound(tokens, *condition);
  const auto value = bound == no_index ? std::nullopt : constants.value_of(tokens[bound]);
  return value ? *value : rounds_of_counting_loop;
}

// do { ... } while (0)
bool runs_once(const Variant& body, const Statement& loop) {
  return loop.kind == Stmt::do_loop && body.tokens[loop.tokens.last - 3].is("0") &&
         body.tokens[loop.tokens.last - 4].is(Tok::open_paren);
}

using NameSet = std::unordered_set<std::string_view>;

void add_called_names(const Tokens& tokens, Range expression, NameSet& names) {
  for (TokenIndex at = expression.first; at < expression.last; ++at) {
    if (tokens.is_call(at)) names.insert(tokens[at].text());
  }
}

// The number of statements that one call runs. The names that it calls in two nested loops over
// data are added to `called_per_element`.
double statements_run(const Variant& body, const Constants& constants,
                      NameSet& called_per_element) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  if (body.problem) return unbounded;
  // How often the children of each statement run. A parent always comes before its children.
  std::vector<double> runs(body.size(), 1);
  double total = 0;
  for (StatementIndex at = 1; at < body.size(); ++at) {
    const Statement& statement = body[at];
    runs[at] = runs[statement.parent];
    if (counts_as_work(statement)) total += runs[at];
    const bool is_per_element = runs[at] >= rounds_of_counting_loop * rounds_of_counting_loop;
    // The loops of main are more often over steps and stages than over data.
    if (is_per_element && !body.function->is_main()) {
      add_called_names(body.tokens, statement.expression, called_per_element);
    }
    if (statement.is_loop() && !runs_once(body, statement)) {
      runs[at] *= rounds_of(body, statement, constants);
    }
    // A lambda is most often the body of a loop, as in std::for_each and Kokkos::parallel_for.
    if (body.function->file->is_cpp() && has_lambda(body.tokens, statement.expression)) {
      total = unbounded;
    }
  }
  return total;
}

// The functions that are long by their own statements, or that transfer data.
std::vector<NodeIndex> long_by_themselves(const Project& project) {
  const CallGraph& graph = project.graph();
  const Constants constants(project.files());
  NameSet called_per_element;
  std::vector<double> statements(graph.size());
  for (const Function* function : graph.functions()) {
    for (const Variant& body : function->variants) {
      const double count = statements_run(body, constants, called_per_element);
      statements[function->node] = std::max(statements[function->node], count);
    }
  }
  // What is called for each element of a matrix or a mesh loops over a few neighbours at most.
  constexpr double most_in_one_small_loop = 10 * rounds_of_counting_loop;
  std::vector<NodeIndex> nodes;
  for (const Function* function : graph.functions()) {
    const double least = called_per_element.count(function->name) > 0 ? most_in_one_small_loop
                                                                      : long_call_statements;
    if (statements[function->node] >= least || graph.usually_transfers(function->node)) {
      nodes.push_back(function->node);
    }
  }
  return nodes;
}

// A function is also long if it usually calls a long one.
std::vector<bool> long_nodes(const Project& project) {
  const CallGraph& graph = project.graph();
  std::vector<NodeIndex> pending = long_by_themselves(project);
  std::vector<bool> is_long(graph.size());
  while (!pending.empty()) {
    const NodeIndex node = pending.back();
    pending.pop_back();
    if (is_long[node]) continue;
    is_long[node] = true;
    for (const CallEdge& caller : graph.callers(node)) {
      if (caller.kind == CallEdge::Kind::direct && !caller.is_guess && !caller.is_rare) {
        pending.push_back(caller.node);
      }
    }
  }
  return is_long;
}

// What is called in a loop or calls itself, and all that this leads to, as far as it is not long.
std::vector<bool> repeated_nodes(const CallGraph& graph, const std::vector<bool>& is_long) {
  std::vector<NodeIndex> pending;
  for (NodeIndex node = 0; node < graph.size(); ++node) {
    for (const CallEdge& edge : graph.callees(node)) {
      if (edge.in_loop || edge.node == node) pending.push_back(edge.node);
    }
  }
  std::vector<bool> is_repeated(graph.size());
  while (!pending.empty()) {
    const NodeIndex node = pending.back();
    pending.pop_back();
    // A hub stands for several functions, of which some may be brief.
    if (is_repeated[node] || (is_long[node] && graph.function(node) != nullptr)) continue;
    is_repeated[node] = true;
    for (const CallEdge& edge : graph.callees(node)) pending.push_back(edge.node);
  }
  return is_repeated;
}

}  // namespace

FunctionSize size_of_function(const Function& function) {
  constexpr std::size_t tokens_in_a_statement = 8;
  FunctionSize size;
  for (const Variant& variant : function.variants) {
    std::size_t count = variant.problem ? variant.body_tokens().size() / tokens_in_a_statement : 0;
    for (const Statement& statement : variant.statements) {
      if (counts_as_work(statement)) ++count;
      size.has_loop |= statement.is_loop();
    }
    size.statements = std::max(size.statements, count);
  }
  return size;
}

Workload::Workload(const Project& project)
    : is_long_(long_nodes(project)), is_repeated_(repeated_nodes(project.graph(), is_long_)) {}

}  // namespace dft::annotate
