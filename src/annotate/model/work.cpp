#include "annotate/model/work.h"

#include <algorithm>

namespace dft::annotate {

Bulk bulk_of(const Function& function) {
  Bulk bulk;
  for (const Variant& variant : function.variants) {
    std::size_t count = 0;
    if (variant.problem) count = variant.body_tokens().size() / 8;
    for (const Statement& statement : variant.statements) {
      if (statement.kind != Stmt::block && statement.kind != Stmt::mark && !statement.is_label()) ++count;
      bulk.has_loop |= statement.is_loop();
    }
    bulk.statements = std::max(bulk.statements, count);
  }
  return bulk;
}

}  // namespace dft::annotate
