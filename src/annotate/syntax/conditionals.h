// The #if groups of a file, and the configurations in which it is parsed. A configuration keeps one
// arm of each group, as a build would. Its arms are chosen consistently: `#ifdef X` and a later
// `#ifndef X` never both hold.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "annotate/syntax/lexer.h"

namespace dft::annotate {

using ArmIndex = std::uint32_t;
using ConditionIndex = std::uint32_t;

constexpr std::size_t max_configurations = 200;

struct Arm {
  ArmIndex parent = no_index;
  ArmIndex earlier = no_index;          // the arm before it in its group
  ConditionIndex condition = no_index;  // equal for equal conditions; no_index for #else
  bool negated = false;
  bool dead = false;                     // under #if 0, or after #if 1
  Range tokens;                          // empty for the #else that a group leaves unwritten
  Offset group_end = 0;                  // past the #endif line
  const Directive* directive = nullptr;  // that opens it
};

class Conditionals {
 public:
  explicit Conditionals(const Lexed& lexed);

  // The next configuration that shows an arm not yet shown; the first call always gives one. `all`
  // are the file's tokens.
  std::optional<Tokens> next(const std::vector<Token>& all);
  // Whether every live arm has been in some configuration, within max_configurations.
  bool covered_all() const;
  // The first #else or #endif without an #if, or #if without an #endif.
  std::optional<Offset> unpaired_directive() const { return unpaired_; }

  // The innermost arm around a byte; no_index outside every group.
  ArmIndex arm_at(Offset offset) const;
  const Arm& arm(ArmIndex index) const { return arms_[index]; }
  const std::vector<Arm>& arms() const { return arms_; }
  bool is_dead(Offset offset) const {
    return arm_at(offset) != no_index && arms_[arm_at(offset)].dead;
  }
  // Whether code in `inner` is only ever compiled together with code in `outer`.
  bool is_within(ArmIndex inner, ArmIndex outer) const;

 private:
  enum class Truth : std::uint8_t { open, holds, fails };
  using Assumptions = std::vector<Truth>;

  ArmIndex add_arm(const Directive& directive, ArmIndex parent, ArmIndex earlier);
  bool assume_reached(ArmIndex arm, Assumptions& assumed) const;

  std::vector<Arm> arms_;                           // in source order
  std::vector<std::pair<Offset, ArmIndex>> turns_;  // where the innermost arm changes, and to which
  std::unordered_map<std::string, ConditionIndex> conditions_;
  std::vector<bool> shown_;
  std::size_t count_ = 0;
  std::optional<Offset> unpaired_;
};

}  // namespace dft::annotate
