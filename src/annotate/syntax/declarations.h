// Records what a file declares outside its functions: macros, includes, prototypes, typedefs,
// variables and their names. Each declaration is sorted by its shape, without knowing which names
// are types, so `Type object(name);` passes for a prototype. Of `int a, b;`, both are recorded as
// names, but there is one variable.
#pragma once

#include <set>
#include <tuple>
#include <vector>

#include "annotate/syntax/outline.h"
#include "annotate/syntax/parsed_file.h"

namespace dft::annotate {

// Fills in the file's macros and includes.
void read_directives(ParsedFile& file);

class DeclarationCollector {
 public:
  explicit DeclarationCollector(ParsedFile& file) : file_(file) {}

  // It ignores a declaration that an earlier configuration had, token for token.
  void add(const Tokens& tokens, const Declaration& declaration);

 private:
  // The offsets of a declaration's first and last token. Only where an #if lies between them can
  // the other tokens differ, and then their offsets follow.
  using Identity = std::tuple<Offset, Offset, std::vector<Offset>>;

  Identity identity_of(const Tokens& tokens, Range range) const;
  void add_names(const Tokens& tokens, const Declaration& declaration);
  void add_prototype_or_variable(const Tokens& tokens, const Declaration& declaration);
  void add_variable(const Tokens& tokens, const Declaration& declaration, Variable::Kind kind);

  ParsedFile& file_;
  std::set<Identity> seen_;
};

}  // namespace dft::annotate
