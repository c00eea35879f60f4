// Records a file's function definitions.
#pragma once

#include <map>

#include "annotate/model/source.h"
#include "annotate/syntax/outline.h"

namespace dft::annotate {

// Merges the definitions of all views: those that share an opening brace are one function.
class FunctionCollector {
 public:
  explicit FunctionCollector(SourceFile& file) : file_(file) {}

  // Later views add few variants, which are not worth keeping a whole view for.
  void add(const Tokens& view, const Definition& definition, bool is_first_view);
  // Moves the functions into the file.
  void finish();

 private:
  bool has_thread_pragma(const Function& function) const;
  void describe(Function& function, const Tokens& view, const Definition& definition) const;

  SourceFile& file_;
  std::map<Offset, Function> functions_;
  std::map<Offset, Function*> by_close_brace_;
};

}  // namespace dft::annotate
