// Records what a file declares outside its functions.
#pragma once

#include <set>
#include <vector>

#include "annotate/syntax/outline.h"
#include "annotate/syntax/parsed_file.h"

namespace dft::annotate {

// Fills in the file's macros and includes.
void read_directives(ParsedFile& file);

class DeclarationCollector {
 public:
  explicit DeclarationCollector(ParsedFile& file) : file_(file) {}

  // A declaration that an earlier tokens showed is added once.
  void add(const Tokens& tokens, const Declaration& declaration);

 private:
  void add_names(const Tokens& tokens, const Declaration& declaration);

  ParsedFile& file_;
  std::set<std::vector<Offset>> seen_;  // each declaration, as the offsets of its tokens
};

}  // namespace dft::annotate
