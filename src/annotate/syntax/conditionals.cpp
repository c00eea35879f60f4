#include "annotate/syntax/conditionals.h"

#include <algorithm>
#include <iterator>

namespace dft::annotate {
namespace {

constexpr ConditionIndex constant_zero = 0;
constexpr ConditionIndex constant_one = 1;

struct Condition {
  std::string spelling;  // each token, with a space after it
  bool negated = false;
};

// Matches `! X` and `! defined X`.
bool negates_one_test(const std::vector<std::string_view>& words) {
  const bool is_one_test = words.size() == 2 || (words.size() == 3 && words[1] == "defined");
  return is_one_test && words[0] == "!";
}

// `#ifdef X`, `#if defined X` and `#if !defined(X)` get one spelling.
Condition condition_of(const Directive& directive) {
  const std::vector<Token>& operands = directive.operands;
  if (ends_with(directive.name, "def")) {
    const std::string_view name = operands.empty() ? "" : operands.front().text();
    return {"defined " + std::string(name) + ' ', ends_with(directive.name, "ndef")};
  }
  const auto is_parenthesis = [](const Token& token) {
    return token.is(Tok::open_paren) || token.is(Tok::close_paren);
  };
  // Parentheses cannot change the meaning of so few words.
  constexpr std::size_t longest_simple_test = 3;
  const std::size_t parentheses = std::count_if(operands.begin(), operands.end(), is_parenthesis);
  const bool is_simple = operands.size() - parentheses <= longest_simple_test;
  std::vector<std::string_view> words;
  for (const Token& token : operands) {
    if (!is_simple || !is_parenthesis(token)) words.push_back(token.text());
  }
  Condition condition;
  condition.negated = negates_one_test(words);
  if (condition.negated) words.erase(words.begin());
  for (const std::string_view word : words) {
    condition.spelling += word;
    condition.spelling += ' ';
  }
  return condition;
}

bool is_else(const Arm& arm) { return arm.condition == no_index; }
bool always_holds(const Arm& arm) {
  return is_else(arm) || arm.condition == (arm.negated ? constant_zero : constant_one);
}
bool never_holds(const Arm& arm) {
  return arm.condition == (arm.negated ? constant_one : constant_zero);
}

}  // namespace

Conditionals::Conditionals(const Lexed& lexed)
    : conditions_{{"0 ", constant_zero}, {"1 ", constant_one}} {
  ArmIndex current = no_index;
  std::vector<Offset> open_groups;
  for (const Directive& directive : lexed.directives) {
    const bool opens = directive.opens_group();
    if (!opens && !directive.continues_group() && !directive.closes_group()) continue;
    const bool is_misplaced = opens ? open_groups.size() >= max_nesting : open_groups.empty();
    if (is_misplaced) {
      unpaired_ = directive.begin;
      return;
    }
    if (opens) open_groups.push_back(directive.begin);
    if (directive.closes_group()) open_groups.pop_back();
    current = opens ? add_arm(directive, current, no_index) : end_arm(current, directive);
    boundaries_.emplace_back(directive.end, current);
  }
  if (!open_groups.empty()) unpaired_ = open_groups.back();
}

ArmIndex Conditionals::add_arm(const Directive& directive, ArmIndex parent, ArmIndex earlier) {
  Arm arm;
  arm.parent = parent;
  arm.earlier = earlier;
  arm.tokens = {directive.next_token, directive.next_token};
  arm.directive = &directive;
  if (directive.name != "else" && !directive.closes_group()) {
    const Condition condition = condition_of(directive);
    arm.condition = number_of(condition.spelling);
    arm.negated = condition.negated;
    // A #define or #undef can make an arm live that contradicts those around it. Its condition
    // therefore counts as a new one.
    if (arm.condition > constant_one && is_tested_around(parent, arm.condition)) {
      arm.condition = number_of(std::to_string(directive.begin));
    }
  }
  arm.dead = is_never_taken(arm);
  arms_.push_back(arm);
  return static_cast<ArmIndex>(arms_.size() - 1);
}

// Ends an arm at an #elif, #else or #endif, and returns the innermost arm after that directive.
ArmIndex Conditionals::end_arm(ArmIndex arm, const Directive& directive) {
  arms_[arm].tokens.last = directive.next_token;
  const ArmIndex parent = arms_[arm].parent;
  if (directive.continues_group()) return add_arm(directive, parent, arm);
  const ArmIndex last = is_else(arms_[arm]) ? arm : add_arm(directive, parent, arm);
  for (ArmIndex at = last; at != no_index; at = arms_[at].earlier) {
    arms_[at].group_end = directive.end;
  }
  return parent;
}

ConditionIndex Conditionals::number_of(const std::string& condition) {
  return conditions_.try_emplace(condition, conditions_.size()).first->second;
}

// Whether the condition is tested on the way to `arm`.
bool Conditionals::is_tested_around(ArmIndex arm, ConditionIndex condition) const {
  for (ArmIndex outer = arm; outer != no_index; outer = arms_[outer].parent) {
    for (ArmIndex at = outer; at != no_index; at = arms_[at].earlier) {
      if (arms_[at].condition == condition) return true;
    }
  }
  return false;
}

bool Conditionals::is_never_taken(const Arm& arm) const {
  if (never_holds(arm) || (arm.parent != no_index && arms_[arm.parent].dead)) return true;
  ArmIndex at = arm.earlier;
  for (std::size_t steps = 0; at != no_index && steps < max_configurations; ++steps) {
    const Arm& before = arms_[at];
    const bool is_same_test = before.condition == arm.condition && before.negated == arm.negated;
    // `#if X ... #elif !X` leaves nothing for an #else.
    const bool exhausts_group =
        before.earlier != no_index && arms_[before.earlier].condition == before.condition;
    if (always_holds(before) || is_same_test || exhausts_group) return true;
    at = before.earlier;
  }
  return false;
}

std::vector<Conditionals::Boundary>::const_iterator Conditionals::boundary_after(
    Offset offset) const {
  return std::partition_point(boundaries_.begin(), boundaries_.end(),
                              [offset](const Boundary& each) { return each.first <= offset; });
}

ArmIndex Conditionals::arm_at(Offset offset) const {
  const auto later = boundary_after(offset);
  return later == boundaries_.begin() ? no_index : std::prev(later)->second;
}

bool Conditionals::has_boundary_between(Offset first, Offset last) const {
  const auto later = boundary_after(first);
  return later != boundaries_.end() && later->first <= last;
}

bool Conditionals::is_dead(Offset offset) const {
  const ArmIndex arm = arm_at(offset);
  return arm != no_index && arms_[arm].dead;
}

bool Conditionals::is_within(ArmIndex inner, ArmIndex outer) const {
  while (inner != outer && inner != no_index) inner = arms_[inner].parent;
  return inner == outer;
}

Configurations::Configurations(const Conditionals& conditionals,
                               const std::vector<Token>& all_tokens)
    : arms_(conditionals.arms()),
      all_tokens_(all_tokens),
      assumed_(conditionals.condition_count()) {
  for (const Arm& arm : arms_) is_covered_.push_back(arm.dead);
}

// An arm is compiled if its condition holds and those of the earlier arms fail, and likewise for
// each arm around it. This calls test(condition, truth) for each of those, until one is false. It
// is false too for an arm that comes too late in its group ever to be reached.
template <typename Test>
bool Configurations::all_requirements(ArmIndex arm, Test test) const {
  for (ArmIndex taken = arm; taken != no_index; taken = arms_[taken].parent) {
    std::size_t position = 0;
    for (ArmIndex at = taken; at != no_index; at = arms_[at].earlier) {
      ++position;
      if (position > max_configurations) return false;
      if (is_else(arms_[at])) continue;
      const bool must_hold = (at == taken) != arms_[at].negated;
      if (!test(arms_[at].condition, must_hold ? Truth::holds : Truth::fails)) return false;
    }
  }
  return true;
}

// Assumes what the arm requires, unless that contradicts what is assumed already.
bool Configurations::try_to_take(ArmIndex arm) {
  const auto is_possible = [this](ConditionIndex condition, Truth truth) {
    return assumed_[condition] == Truth::unknown || assumed_[condition] == truth;
  };
  if (arms_[arm].dead || !all_requirements(arm, is_possible)) return false;
  return all_requirements(arm, [&](ConditionIndex condition, Truth truth) {
    if (!is_possible(condition, truth)) return false;
    assumed_[condition] = truth;
    return true;
  });
}

// Chooses the arms of the next configuration, and returns the runs of tokens that it keeps.
std::vector<Range> Configurations::choose_tokens() {
  std::fill(assumed_.begin(), assumed_.end(), Truth::unknown);
  assumed_[constant_zero] = Truth::fails;
  assumed_[constant_one] = Truth::holds;
  // The arms that no configuration has had yet get the first choice.
  for (ArmIndex arm = 0; arm < arms_.size(); ++arm) {
    if (!is_covered_[arm]) try_to_take(arm);
  }

  std::vector<Range> kept;
  TokenIndex next = 0;
  for (ArmIndex arm = 0; arm < arms_.size(); ++arm) {
    const bool is_taken = try_to_take(arm);
    if (is_taken) {
      is_covered_[arm] = true;
      continue;
    }
    const Range left_out = arms_[arm].tokens;
    // An arm around it may have been left out already.
    if (left_out.first < next) continue;
    kept.push_back({next, left_out.first});
    next = left_out.last;
  }
  kept.push_back({next, static_cast<TokenIndex>(all_tokens_.size())});
  return kept;
}

Tokens Configurations::next() {
  ++count_;
  const std::vector<Range> kept = choose_tokens();
  std::size_t size = 0;
  for (const Range range : kept) size += range.size();
  std::vector<Token> tokens;
  tokens.reserve(size);
  const auto all = all_tokens_.begin();
  for (const Range range : kept) tokens.insert(tokens.end(), all + range.first, all + range.last);
  return Tokens(std::move(tokens));
}

bool Configurations::covered_all() const {
  return std::find(is_covered_.begin(), is_covered_.end(), false) == is_covered_.end();
}

}  // namespace dft::annotate
