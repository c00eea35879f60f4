#include "annotate/syntax/conditionals.h"

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

struct Condition {
  std::string key;
  bool negated = false;
};

// `#ifdef X`, `#if defined X` and `#if !defined(X)` share one key.
Condition condition_of(const Directive& directive) {
  if (ends_with(directive.name, "def")) {
    const std::string_view name =
        directive.operands.empty() ? "" : directive.operands.front().text();
    return {"defined " + std::string(name) + ' ', ends_with(directive.name, "ndef")};
  }
  std::vector<std::string_view> words;
  for (const Token& token : directive.operands) {
    if (!token.is(Tok::open_paren) && !token.is(Tok::close_paren)) words.push_back(token.text());
  }
  Condition condition;
  condition.negated =
      (words.size() == 2 || (words.size() == 3 && words[1] == "defined")) && words[0] == "!";
  if (words.size() > 3) {
    words.clear();
    for (const Token& token : directive.operands) words.push_back(token.text());
  }
  for (std::size_t at = condition.negated ? 1 : 0; at < words.size(); ++at)
    (condition.key += words[at]) += ' ';
  return condition;
}

constexpr ConditionIndex constant_zero = 0;
constexpr ConditionIndex constant_one = 1;

}  // namespace

Conditionals::Conditionals(const Lexed& lexed)
    : conditions_{{"0 ", constant_zero}, {"1 ", constant_one}} {
  struct OpenGroup {
    ArmIndex arm;
    Offset begin;
  };
  std::vector<OpenGroup> open;
  for (const Directive& directive : lexed.directives) {
    const bool turns = directive.continues_group() || directive.closes_group();
    if (!turns && !directive.opens_group()) continue;
    if (turns ? open.empty() : open.size() >= max_nesting) {
      unpaired_ = directive.begin;
      return;
    }
    const ArmIndex current = open.empty() ? no_index : open.back().arm;
    if (!turns) {
      open.push_back({add_arm(directive, current, no_index), directive.begin});
    } else {
      arms_[current].tokens.last = directive.next_token;
      if (arms_[current].condition != no_index || directive.continues_group()) {
        open.back().arm = add_arm(directive, arms_[current].parent, current);
      }
    }
    if (directive.closes_group()) {
      for (ArmIndex at = open.back().arm; at != no_index; at = arms_[at].earlier)
        arms_[at].group_end = directive.end;
      open.pop_back();
    }
    turns_.emplace_back(directive.end, open.empty() ? no_index : open.back().arm);
  }
  if (!open.empty()) unpaired_ = open.back().begin;
  for (const Arm& each : arms_) shown_.push_back(each.dead);
}

ArmIndex Conditionals::add_arm(const Directive& directive, ArmIndex parent, ArmIndex earlier) {
  Arm added{parent, earlier,   no_index, false, false, {directive.next_token, directive.next_token},
            0,      &directive};
  if (directive.name != "else" && !directive.closes_group()) {
    const Condition condition = condition_of(directive);
    added.condition = conditions_.try_emplace(condition.key, conditions_.size()).first->second;
    added.negated = condition.negated;
    // A #define or #undef can make an arm live that contradicts those around it: its condition is
    // then a new one.
    for (ArmIndex outer = parent; outer != no_index && added.condition > constant_one;
         outer = arms_[outer].parent) {
      for (ArmIndex at = outer; at != no_index; at = arms_[at].earlier) {
        if (arms_[at].condition != added.condition) continue;
        added.condition =
            conditions_.try_emplace(std::to_string(directive.begin), conditions_.size())
                .first->second;
      }
    }
  }
  added.dead = (parent != no_index && arms_[parent].dead) ||
               added.condition == (added.negated ? constant_one : constant_zero);
  std::size_t position = 0;
  for (ArmIndex at = earlier; at != no_index && position < max_configurations;
       at = arms_[at].earlier, ++position) {
    const Arm& before = arms_[at];
    added.dead |= before.condition == no_index ||
                  before.condition == (before.negated ? constant_zero : constant_one) ||
                  (before.condition == added.condition && before.negated == added.negated);
    // `#if X ... #elif !X` leaves nothing for an #else.
    if (before.earlier != no_index)
      added.dead |= arms_[before.earlier].condition == before.condition;
  }
  arms_.push_back(added);
  return static_cast<ArmIndex>(arms_.size() - 1);
}

// Adds what must hold for `arm` to be compiled, unless that contradicts what is assumed already.
bool Conditionals::assume_reached(ArmIndex arm, Assumptions& assumed) const {
  for (const bool commit : {false, true}) {
    for (ArmIndex taken = arm; taken != no_index; taken = arms_[taken].parent) {
      std::size_t position = 0;
      for (ArmIndex at = taken; at != no_index; at = arms_[at].earlier) {
        if (++position > max_configurations) return false;
        if (arms_[at].condition == no_index) continue;
        const Truth needed = (at == taken) != arms_[at].negated ? Truth::holds : Truth::fails;
        Truth& truth = assumed[arms_[at].condition];
        if (truth != Truth::open && truth != needed) return false;
        if (commit) truth = needed;
      }
    }
  }
  return true;
}

std::optional<Tokens> Conditionals::next(const std::vector<Token>& all) {
  if (count_ > 0 && (covered_all() || count_ == max_configurations)) return std::nullopt;
  ++count_;
  Assumptions assumed(conditions_.size(), Truth::open);
  assumed[constant_zero] = Truth::fails;
  assumed[constant_one] = Truth::holds;
  for (ArmIndex at = 0; at < arms_.size(); ++at) {
    if (!shown_[at]) assume_reached(at, assumed);
  }

  std::vector<Token> kept;
  kept.reserve(all.size());
  TokenIndex copied = 0;
  for (ArmIndex at = 0; at < arms_.size(); ++at) {
    const Range range = arms_[at].tokens;
    if (!arms_[at].dead && assume_reached(at, assumed)) {
      shown_[at] = true;
    } else if (range.first >= copied) {
      kept.insert(kept.end(), all.begin() + copied, all.begin() + range.first);
      copied = range.last;
    }
  }
  kept.insert(kept.end(), all.begin() + copied, all.end());
  return Tokens(std::move(kept));
}

bool Conditionals::covered_all() const {
  return std::find(shown_.begin(), shown_.end(), false) == shown_.end();
}

ArmIndex Conditionals::arm_at(Offset offset) const {
  const auto later = std::upper_bound(turns_.begin(), turns_.end(), std::pair(offset, no_index));
  return later == turns_.begin() ? no_index : std::prev(later)->second;
}

bool Conditionals::is_within(ArmIndex inner, ArmIndex outer) const {
  while (inner != outer && inner != no_index) inner = arms_[inner].parent;
  return inner == outer;
}

}  // namespace dft::annotate
