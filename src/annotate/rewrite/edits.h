// Collects replacements of byte ranges in a text, and then makes them all at once. So every offset
// refers to the text as it was.
#pragma once

#include <string>
#include <vector>

#include "annotate/syntax/text.h"

namespace dft::annotate {

class Edits {
 public:
  explicit Edits(const Text& text) : text_(text) {}

  bool empty() const { return edits_.empty(); }
  void replace(Offset begin, Offset end, std::string replacement);
  // Insertions at one offset keep their order.
  void insert(Offset at, std::string addition) { replace(at, at, std::move(addition)); }
  // Takes the whole lines if nothing else is on them, and otherwise one adjoining space.
  void erase(Offset begin, Offset end);

  // Returns the edited text. An edit that starts inside an earlier one is dropped, so several
  // variants of a function may ask for the same replacement.
  std::string apply() const;
  // For each line of the edited text, the number of the line that it came from or was added at.
  std::vector<std::size_t> original_lines() const;

 private:
  struct Edit {
    Offset begin;
    Offset end;
    std::string replacement;

    bool is_insertion() const { return begin == end; }
  };

  // Calls keep(begin, end) and add(replacement, offset) for the pieces of the result, in order.
  template <typename Keep, typename Add>
  void for_each_piece(Keep keep, Add add) const;

  const Text& text_;
  std::vector<Edit> edits_;
};

}  // namespace dft::annotate
