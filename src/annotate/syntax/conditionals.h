// The #if groups of a file, and the configurations in which it is parsed.
//
// A configuration keeps one arm of each group, as a build would. Configurations are made greedily,
// each with as many new arms as fit together, until every live arm has been in one. Conditions are
// compared by their spelling, so `#ifdef X` and a later `#ifndef X` never both hold. Only `0` and
// `1` are evaluated, and not every combination of arms is tried.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "annotate/syntax/lexer.h"

namespace dft::annotate {

// The position of an arm among those of its file, in source order.
using ArmIndex = std::uint32_t;
// Numbers the distinct conditions of a file.
using ConditionIndex = std::uint32_t;

constexpr std::size_t max_configurations = 200;

// The code from an #if, #elif or #else to the next directive of its group. A group that has no
// #else gets an empty one, which its #endif opens.
struct Arm {
  ArmIndex parent = no_index;
  ArmIndex earlier = no_index;          // the arm before it in its group
  ConditionIndex condition = no_index;  // no_index for #else
  bool negated = false;
  bool dead = false;                     // no build compiles it, as under #if 0
  Range tokens;                          // among all the tokens of the file
  Offset group_end = 0;                  // past the #endif line
  const Directive* directive = nullptr;  // that opens it
};

class Conditionals {
 public:
  explicit Conditionals(const Lexed& lexed);

  // The first #else or #endif without an #if, or #if without an #endif.
  std::optional<Offset> unpaired_directive() const { return unpaired_; }

  // The innermost arm around a byte; no_index outside every group.
  ArmIndex arm_at(Offset offset) const;
  const Arm& arm(ArmIndex index) const { return arms_[index]; }
  const std::vector<Arm>& arms() const { return arms_; }
  std::size_t condition_count() const { return conditions_.size(); }
  bool is_dead(Offset offset) const;
  // Whether code in `inner` is only ever compiled together with code in `outer`.
  bool is_within(ArmIndex inner, ArmIndex outer) const;
  // Whether an arm begins or ends between two bytes.
  bool has_boundary_between(Offset first, Offset last) const;

 private:
  // Where the innermost arm changes, and to which.
  using Boundary = std::pair<Offset, ArmIndex>;

  ArmIndex add_arm(const Directive& directive, ArmIndex parent, ArmIndex earlier);
  ArmIndex end_arm(ArmIndex arm, const Directive& directive);
  ConditionIndex number_of(const std::string& condition);
  bool is_tested_around(ArmIndex arm, ConditionIndex condition) const;
  bool is_never_taken(const Arm& arm) const;
  std::vector<Boundary>::const_iterator boundary_after(Offset offset) const;

  std::vector<Arm> arms_;
  std::vector<Boundary> boundaries_;
  std::unordered_map<std::string, ConditionIndex> conditions_;
  std::optional<Offset> unpaired_;
};

// Makes the configurations of a file, one after another. There is always at least one.
class Configurations {
 public:
  // `all_tokens` are those of the whole file. Both arguments must outlive this.
  Configurations(const Conditionals& conditionals, const std::vector<Token>& all_tokens);

  bool has_next() const { return count_ == 0 || (count_ < max_configurations && !covered_all()); }
  Tokens next();
  // Whether every live arm has been in some configuration.
  bool covered_all() const;

 private:
  enum class Truth : std::uint8_t { unknown, holds, fails };

  template <typename Test>
  bool all_requirements(ArmIndex arm, Test test) const;
  bool try_to_take(ArmIndex arm);
  std::vector<Range> choose_tokens();

  const std::vector<Arm>& arms_;
  const std::vector<Token>& all_tokens_;
  std::vector<Truth> assumed_;  // of each condition, in the configuration that is being made
  std::vector<bool> is_covered_;
  std::size_t count_ = 0;
};

}  // namespace dft::annotate
