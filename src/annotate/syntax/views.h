// A view keeps one arm of each #if group, as one configuration of the build would. Arms are chosen
// consistently: within a view, `#ifdef X` and a later `#ifndef X` never both hold.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "annotate/syntax/lexer.h"

namespace dft::annotate {

constexpr std::size_t max_views = 200;

struct Arm {
  Index parent = no_index;
  Index earlier = no_index;    // the arm before it in its group
  Index condition = no_index;  // equal for equal conditions; no_index for #else
  bool negated = false;
  bool dead = false;                     // under #if 0, or after #if 1
  Range tokens;                          // empty for the #else that a group leaves unwritten
  Offset group_end = 0;                  // past the #endif line
  const Directive* directive = nullptr;  // that opens it
};

class Views {
 public:
  explicit Views(const Lexed& lexed);

  // The next view that shows an arm not yet shown; the first call always gives one. `all` are the
  // file's tokens.
  std::optional<Tokens> next(const std::vector<Token>& all);
  // Whether max_views views sufficed.
  bool covered_all() const;
  // The first #else or #endif without an #if, or #if without an #endif.
  std::optional<Offset> unpaired_directive() const { return unpaired_; }

  // The innermost arm around a byte; no_index outside every group.
  Index arm_at(Offset offset) const;
  const Arm& arm(Index index) const { return arms_[index]; }
  const std::vector<Arm>& arms() const { return arms_; }
  bool is_dead(Offset offset) const {
    return arm_at(offset) != no_index && arms_[arm_at(offset)].dead;
  }
  // Whether code in `inner` is only ever compiled together with code in `outer`.
  bool is_within(Index inner, Index outer) const;

 private:
  enum class Truth : std::uint8_t { open, holds, fails };
  using Assumptions = std::vector<Truth>;

  Index add_arm(const Directive& directive, Index parent, Index earlier);
  bool assume_reached(Index arm, Assumptions& assumed) const;

  std::vector<Arm> arms_;                        // in source order
  std::vector<std::pair<Offset, Index>> turns_;  // where the innermost arm changes, and to which
  std::unordered_map<std::string, Index> conditions_;
  std::vector<bool> shown_;
  std::size_t count_ = 0;
  std::optional<Offset> unpaired_;
};

}  // namespace dft::annotate
