// Merges the function definitions of a file's configurations. Those that share an opening brace are
// one function, which gets a variant for each different run of tokens. A function whose extent
// depends on the configuration gets a Problem, since no edit could be right for every build.
#pragma once

#include <map>
#include <vector>

#include "annotate/syntax/outline.h"
#include "annotate/syntax/parsed_file.h"

namespace dft::annotate {

class DefinitionCollector {
 public:
  explicit DefinitionCollector(const ParsedFile& file) : file_(file) {}

  void add_configuration(const Tokens& tokens, const std::vector<Definition>& definitions);
  // In source order. Call it once, after the last configuration.
  std::vector<ParsedFunction> take_functions();

 private:
  void add(const Tokens& tokens, const Definition& definition);
  void check_extent(ParsedFunction& function, Offset close_brace);

  const ParsedFile& file_;
  std::map<Offset, ParsedFunction> by_open_brace_;
  std::map<Offset, ParsedFunction*> by_close_brace_;
  bool is_first_configuration_ = true;
};

}  // namespace dft::annotate
