#include "annotate/fortran/scope.h"

#include "annotate/analysis/workload.h"
#include "support/text.h"

namespace dft::annotate::fortran {
namespace {

// Past the variable in `cell(i)%mass`.
std::size_t after_designator(const SourceStatement& statement, std::size_t first) {
  std::size_t at = first + 1;
  while (statement[at] == "(" || statement[at] == "%")
    at = statement[at] == "%" ? at + 2 : statement.after(at);
  return at;
}

// Keywords are not reserved, so this is asked first.
bool is_assignment(const SourceStatement& statement, std::size_t first) {
  return is_one_of(statement[after_designator(statement, first)], {"=", "=>"});
}

bool is_declaration(const SourceStatement& statement) {
  if (is_one_of(statement[0], {"type", "class"})) return statement[1] == "(";
  return is_one_of(statement[0], {"integer", "real", "double", "doubleprecision", "complex",
                                  "logical", "character", "dimension", "common"});
}

// write (*, *) x
bool writes_to_terminal(const SourceStatement& statement, std::size_t first) {
  return statement[first] == "write" &&
         is_one_of(statement[first + 2], {"*", "0", "6", "output_unit", "error_unit"});
}

bool is_file_io(const SourceStatement& statement, std::size_t first) {
  return !writes_to_terminal(statement, first) &&
         is_one_of(statement[first],
                   {"read", "write", "open", "close", "inquire", "flush", "rewind", "backspace"});
}

// u(:, j) or u(2:n)
bool has_section(const SourceStatement& statement, std::size_t open) {
  const std::size_t end = statement.after(open);
  for (std::size_t at = open + 1; at < end; at = statement.after(at)) {
    if (is_one_of(statement[at], {":", "::"})) return true;
  }
  return false;
}

// size(u) reads none of the array.
bool is_inquiry(std::string_view name) {
  return is_one_of(name, {"size", "lbound", "ubound", "shape", "allocated", "associated", "present",
                          "kind", "len"});
}

}  // namespace

void Scope::read(const SourceStatement& statement) {
  // outer: do i = 1, n
  const std::size_t first = statement[1] == ":" ? 2 : 0;
  if (is_assignment(statement, first)) {
    read_action(statement, first);
  } else {
    read_by_keyword(statement, first);
  }
  // Several loops can end at one label.
  while (!statement.label.empty() && !loops_.empty() && loops_.back().end_label == statement.label)
    loops_.pop_back();
}

void Scope::read_by_keyword(const SourceStatement& statement, std::size_t first) {
  if (is_declaration(statement)) {
    read_declaration(statement);
  } else if (statement[0] == "parameter") {
    read_constants(statement);
  } else if (statement[0] == "use") {
    uses_modules_ = true;
  } else if (statement[first] == "do") {
    read_loop(statement, first);
  } else if (statement[0] == "enddo" || (statement[0] == "end" && statement[1] == "do")) {
    if (!loops_.empty() && loops_.back().end_label.empty()) loops_.pop_back();
  } else if (statement[first] == "if") {
    read_action(statement, statement.after(first + 1));
  } else {
    read_action(statement, first);
  }
}

bool Scope::runs_long() const { return has_long_statement_ || statements_ >= long_call_statements; }

const Scope::Declared* Scope::find(std::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->host_) {
    const auto known = scope->variables_.find(name);
    if (known != scope->variables_.end()) return &known->second;
  }
  return nullptr;
}

std::optional<std::uint32_t> Scope::value_of(std::string_view word) const {
  const Declared* constant = find(word);
  return constant != nullptr ? constant->value : whole_number(word);
}

// (3, 3) and (0:corners) are small; (n), (:) and (*) may be large.
bool Scope::is_large_shape(const SourceStatement& statement, std::size_t open) const {
  const std::size_t close = statement.after(open) - 1;
  double elements = 1;
  for (std::size_t at = open + 1; at <= close; ++at) {
    if (at != close && statement[at] != ",") continue;
    const auto extent = value_of(statement[at - 1]);
    if (!extent || !is_one_of(statement[at - 2], {"(", ",", ":"})) return true;
    elements *= *extent;
  }
  return elements >= long_call_statements;
}

// real(8), dimension(:, :), intent(in) :: u, v   or   REAL*8 A(N), X   or   integer, parameter ::
// corners = 8
void Scope::read_declaration(const SourceStatement& statement) {
  const std::size_t colons = statement.find("::");
  const bool has_attributes = colons < statement.size();
  const std::size_t dimension = statement.find("dimension", 1);
  const bool are_large =
      dimension < colons && has_attributes && is_large_shape(statement, dimension + 1);
  const bool are_constants = has_attributes && statement.find("parameter") < colons;
  for (std::size_t at = has_attributes ? colons + 1 : 1; at < statement.size();
       at = statement.after(at)) {
    if (!statement.is_name(at)) continue;
    Declared& variable = variables_[statement.words[at]];
    variable.is_large |= statement[at + 1] == "(" ? is_large_shape(statement, at + 1) : are_large;
    const std::size_t next = statement[at + 1] == "(" ? statement.after(at + 1) : at + 1;
    if (!is_one_of(statement[next], {"=", "=>"})) continue;
    at = statement.find(",", next);
    if (are_constants && at == next + 2) variable.value = value_of(statement[next + 1]);
  }
}

// PARAMETER (N = 3, M = 8)
void Scope::read_constants(const SourceStatement& statement) {
  for (std::size_t at = 2; at < statement.size(); ++at) {
    if (statement[at + 1] != "=" || !is_one_of(statement[at + 3], {",", ")"})) continue;
    const auto value = value_of(statement[at + 2]);
    variables_[statement.words[at]].value = value;
  }
}

// do i = 1, n   or   DO 10, I = 1, 3   or   do concurrent (i = 1:n)   or   do while (x > 0)   or do
void Scope::read_loop(const SourceStatement& statement, std::size_t keyword) {
  const std::size_t sign = statement.find("=", keyword);
  double rounds = rounds_of_other_loop;
  if (statement.find("concurrent", keyword) < statement.size()) rounds = rounds_of_counting_loop;
  if (sign < statement.size()) {
    const auto from = value_of(statement[sign + 1]);
    const auto to = value_of(statement[sign + 3]);
    const bool is_constant =
        from && to && statement[sign + 2] == "," && is_one_of(statement[sign + 4], {"", ","});
    rounds = is_constant ? std::max(*from, *to) : rounds_of_counting_loop;
  }
  const std::string_view label = whole_number(statement[keyword + 1]) ? statement[keyword + 1] : "";
  loops_.push_back({std::string(label), runs() * rounds});
}

void Scope::read_action(const SourceStatement& statement, std::size_t first) {
  if (is_assignment(statement, first)) {
    statements_ += runs();
    const std::size_t sign = after_designator(statement, first);
    if (statement[sign] == "=>") return;
    // Another file's module may have declared the target as an array.
    has_long_statement_ |=
        uses_modules_ && statement.is_name(sign - 1) && find(statement[sign - 1]) == nullptr;
    read_operands(statement, first);
  } else if (statement[first] == "call") {
    statements_ += runs();
    // call solve(u)  or  call grid%solve(u)
    const std::size_t arguments = statement.find("(", first);
    subroutines_.emplace(statement[arguments - 1]);
  } else {
    has_long_statement_ |= is_file_io(statement, first) ||
                           is_one_of(statement[first], {"where", "forall", "allocate"});
  }
}

void Scope::read_operands(const SourceStatement& statement, std::size_t first) {
  for (std::size_t at = first; at < statement.size(); ++at) {
    if (!statement.is_name(at) || (statement[at - 1] == "(" && is_inquiry(statement[at - 2])))
      continue;
    const Declared* variable = find(statement[at]);
    const bool has_brackets = statement[at + 1] == "(";
    const bool may_be_large = variable == nullptr ? has_brackets : variable->is_large;
    if (may_be_large && (!has_brackets || has_section(statement, at + 1)))
      has_long_statement_ = true;
    if (has_brackets && (variable == nullptr || !variable->is_large))
      functions_.insert(statement.words[at]);
  }
}

}  // namespace dft::annotate::fortran
