// Records what a file declares outside its functions.
#pragma once

#include <set>
#include <vector>

#include "annotate/model/source.h"
#include "annotate/syntax/outline.h"

namespace dft::annotate {

// Fills in the file's macros and includes.
void read_directives(SourceFile& file);

class DeclarationCollector {
 public:
  explicit DeclarationCollector(SourceFile& file) : file_(file) {}

  // A declaration that an earlier view showed is added once.
  void add(const Tokens& view, const Declaration& declaration);

 private:
  void add_names(const Tokens& view, const Declaration& declaration);

  SourceFile& file_;
  std::set<std::vector<Offset>> seen_;  // each declaration, as the offsets of its tokens
};

}  // namespace dft::annotate
