#include "annotate/fortran/scope.h"

#include <algorithm>

#include "annotate/analysis/workload.h"
#include "support/text.h"

namespace dft::annotate::fortran {
namespace {

// The first word after the construct's name, if there is one, as in `outer: do i = 1, n`.
WordIndex after_construct_name(const SourceStatement& statement) {
  return statement[1] == ":" ? 2 : 0;
}

// The word after the variable in `cell(i)%mass`.
WordIndex after_designator(const SourceStatement& statement, WordIndex first) {
  WordIndex at = first + 1;
  while (statement[at] == "(" || statement[at] == "%") {
    at = statement[at] == "%" ? at + 2 : statement.after(at);
  }
  return at;
}

// `u(i) = 0` or `next => cell`. Keywords are not reserved, so this must be asked first.
bool is_assignment(const SourceStatement& statement, WordIndex first) {
  return is_one_of(statement[after_designator(statement, first)], {"=", "=>"});
}

// `real :: x` or `type(cell) c`, but not the definition `type cell`
bool is_declaration(const SourceStatement& statement) {
  if (is_one_of(statement[0], {"type", "class"})) return statement[1] == "(";
  return is_one_of(statement[0], {"integer", "real", "double", "doubleprecision", "complex",
                                  "logical", "character", "dimension", "common"});
}

// `end do` or `enddo`
bool ends_loop(const SourceStatement& statement) {
  return statement[0] == "enddo" || (statement[0] == "end" && statement[1] == "do");
}

// The `10` of `DO 10 I = 1, 3`. It is empty for a loop without a label.
std::string_view end_label_of(const SourceStatement& statement, WordIndex keyword) {
  const std::string_view word = statement[keyword + 1];
  return whole_number(word) ? word : std::string_view();
}

// The `1` and the `n` of `do i = 1, n`, if each is a single word.
std::optional<std::pair<std::string_view, std::string_view>> simple_bounds(
    const SourceStatement& statement, WordIndex equals) {
  const bool are_single_words =
      statement[equals + 2] == "," && is_one_of(statement[equals + 4], {"", ","});
  if (!are_single_words) return std::nullopt;
  return std::pair(statement[equals + 1], statement[equals + 3]);
}

// The `call` of `if (x > 0) call step`.
WordIndex after_condition(const SourceStatement& statement, WordIndex keyword) {
  return statement.after(keyword + 1);
}

// The `solve` of `call solve(u)` or `call grid%solve(u)`.
std::string_view called_subroutine(const SourceStatement& statement, WordIndex keyword) {
  return statement[statement.find("(", keyword) - 1];
}

// The `(` of `name(...)`, if there is one.
std::optional<WordIndex> bracket_after(const SourceStatement& statement, WordIndex name) {
  if (statement[name + 1] != "(") return std::nullopt;
  return name + 1;
}

// The `n` of `(n)`, `(0:n)` or `(n, 3)`, given the word after it. It is empty for a bound of
// several words, as in `(n + 1)`.
std::string_view simple_upper_bound(const SourceStatement& statement, WordIndex end) {
  return is_one_of(statement[end - 2], {"(", ",", ":"}) ? statement[end - 1] : std::string_view();
}

// The `8` of `name = 8`. It is empty unless the value is a single word.
std::string_view simple_value(const SourceStatement& statement, WordIndex equals) {
  return is_one_of(statement[equals + 2], {"", ",", ")"}) ? statement[equals + 1]
                                                          : std::string_view();
}

// `write (*, *) x` or `write (6, 10) x`
bool writes_to_terminal(const SourceStatement& statement, WordIndex first) {
  return statement[first] == "write" &&
         is_one_of(statement[first + 2], {"*", "0", "6", "output_unit", "error_unit"});
}

bool is_file_io(const SourceStatement& statement, WordIndex first) {
  return !writes_to_terminal(statement, first) &&
         is_one_of(statement[first],
                   {"read", "write", "open", "close", "inquire", "flush", "rewind", "backspace"});
}

// `u(:, j)` or `u(2:n)`
bool has_section(const SourceStatement& statement, WordIndex open) {
  const WordIndex end = statement.after(open);
  for (WordIndex at = open + 1; at < end; at = statement.after(at)) {
    if (is_one_of(statement[at], {":", "::"})) return true;
  }
  return false;
}

// The `u` of `size(u)` and its like, which read none of the array.
bool is_only_inquired(const SourceStatement& statement, WordIndex name) {
  return statement[name - 1] == "(" &&
         is_one_of(statement[name - 2], {"size", "lbound", "ubound", "shape", "allocated",
                                         "associated", "present", "kind", "len"});
}

}  // namespace

void Scope::read(const SourceStatement& statement) {
  const WordIndex first = after_construct_name(statement);
  if (is_assignment(statement, first)) {
    read_action(statement, first);
  } else {
    read_by_keyword(statement, first);
  }
  // Several loops can end at one label.
  while (!statement.label.empty() && !loops_.empty() &&
         loops_.back().end_label == statement.label) {
    loops_.pop_back();
  }
}

void Scope::read_by_keyword(const SourceStatement& statement, WordIndex first) {
  if (is_declaration(statement)) {
    read_declaration(statement);
  } else if (statement[0] == "parameter") {
    read_constants(statement);
  } else if (statement[0] == "use") {
    uses_modules_ = true;
  } else if (statement[first] == "do") {
    read_loop(statement, first);
  } else if (ends_loop(statement)) {
    if (!loops_.empty() && loops_.back().end_label.empty()) loops_.pop_back();
  } else if (statement[first] == "if") {
    read_action(statement, after_condition(statement, first));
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

// `(3, 3)` and `(0:corners)` are small; `(n)`, `(:)` and `(*)` may be large.
bool Scope::is_large_shape(const SourceStatement& statement, WordIndex open) const {
  const WordIndex close = statement.after(open) - 1;
  double elements = 1;
  for (WordIndex at = open + 1; at <= close; ++at) {
    const bool ends_dimension = at == close || statement[at] == ",";
    if (!ends_dimension) continue;
    const std::optional<std::uint32_t> extent = value_of(simple_upper_bound(statement, at));
    if (!extent) return true;
    elements *= *extent;
  }
  return elements >= long_call_statements;
}

// `real(8), dimension(:, :), intent(in) :: u, v`
// `integer, parameter :: corners = 8`
// `REAL*8 A(N), X`
void Scope::read_declaration(const SourceStatement& statement) {
  const WordIndex colons = statement.find("::");
  const bool has_attributes = colons < statement.size();
  const WordIndex dimension = statement.find("dimension", 1);
  const bool are_large =
      has_attributes && dimension < colons && is_large_shape(statement, dimension + 1);
  const bool are_constants = has_attributes && statement.find("parameter") < colons;
  const WordIndex first_name = has_attributes ? colons + 1 : 1;
  for (WordIndex at = first_name; at < statement.size(); at = statement.after(at)) {
    if (!statement.is_name(at)) continue;
    Declared& variable = variables_[statement.words[at]];
    const std::optional<WordIndex> shape = bracket_after(statement, at);
    const bool is_large = shape ? is_large_shape(statement, *shape) : are_large;
    if (is_large) variable.is_large = true;

    const WordIndex equals = statement.after(shape.value_or(at));
    if (!is_one_of(statement[equals], {"=", "=>"})) continue;
    const std::string_view value = simple_value(statement, equals);
    if (are_constants && !value.empty()) variable.value = value_of(value);
    // The names in an initial value are not being declared.
    at = statement.find(",", equals);
  }
}

// `PARAMETER (N = 3, M = 8)`
void Scope::read_constants(const SourceStatement& statement) {
  for (WordIndex equals = 1; equals < statement.size(); ++equals) {
    if (statement[equals] != "=") continue;
    const std::string_view word = simple_value(statement, equals);
    if (word.empty()) continue;
    const std::optional<std::uint32_t> value = value_of(word);
    const std::string& name = statement.words[equals - 1];
    variables_[name].value = value;
  }
}

// `do i = 1, n`, `do concurrent (i = 1:n)`, `do while (x > 0)` or a bare `do`
double Scope::rounds_of(const SourceStatement& statement, WordIndex keyword) const {
  const WordIndex equals = statement.find("=", keyword);
  if (equals == statement.size()) {
    const bool is_concurrent = statement.find("concurrent", keyword) < statement.size();
    return is_concurrent ? rounds_of_counting_loop : rounds_of_other_loop;
  }
  const auto bounds = simple_bounds(statement, equals);
  if (!bounds) return rounds_of_counting_loop;
  const std::optional<std::uint32_t> from = value_of(bounds->first);
  const std::optional<std::uint32_t> to = value_of(bounds->second);
  if (!from || !to) return rounds_of_counting_loop;
  // The loop may count down.
  return std::max(*from, *to);
}

void Scope::read_loop(const SourceStatement& statement, WordIndex keyword) {
  loops_.push_back(
      {std::string(end_label_of(statement, keyword)), runs() * rounds_of(statement, keyword)});
}

// Takes an executable statement that begins at `first`.
void Scope::read_action(const SourceStatement& statement, WordIndex first) {
  if (is_assignment(statement, first)) {
    statements_ += runs();
    read_assignment(statement, first);
  } else if (statement[first] == "call") {
    statements_ += runs();
    subroutines_.emplace(called_subroutine(statement, first));
  } else if (is_file_io(statement, first) ||
             is_one_of(statement[first], {"where", "forall", "allocate"})) {
    has_long_statement_ = true;
  }
}

void Scope::read_assignment(const SourceStatement& statement, WordIndex first) {
  const WordIndex sign = after_designator(statement, first);
  // To point at an array copies none of it.
  if (statement[sign] == "=>") return;
  // In `name = 0`, another file's module may have declared the name as an array.
  const WordIndex target = sign - 1;
  const bool is_undeclared = statement.is_name(target) && find(statement[target]) == nullptr;
  if (uses_modules_ && is_undeclared) has_long_statement_ = true;
  read_operands(statement, first);
}

// Looks for arrays that are used whole or by sections, and for calls of functions.
void Scope::read_operands(const SourceStatement& statement, WordIndex first) {
  for (WordIndex at = first; at < statement.size(); ++at) {
    if (!statement.is_name(at) || is_only_inquired(statement, at)) continue;
    const Declared* variable = find(statement[at]);
    const bool is_large = variable != nullptr && variable->is_large;
    const std::optional<WordIndex> open = bracket_after(statement, at);
    if (!open) {
      if (is_large) has_long_statement_ = true;
      continue;
    }
    const bool may_be_large = is_large || variable == nullptr;
    if (may_be_large && has_section(statement, *open)) has_long_statement_ = true;
    if (!is_large) functions_.insert(statement.words[at]);
  }
}

}  // namespace dft::annotate::fortran
