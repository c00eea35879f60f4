// Replacements of byte ranges in a file.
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

  // An edit that starts inside an earlier one is dropped, as are those that several variants of a function repeat.
  std::string apply() const;

 private:
  struct Edit {
    Offset begin;
    Offset end;
    std::string replacement;
  };

  const Text& text_;
  std::vector<Edit> edits_;
};

}  // namespace dft::annotate
