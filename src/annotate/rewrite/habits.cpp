#include "annotate/rewrite/habits.h"

#include "annotate/syntax/words.h"

namespace dft::annotate {

std::string body_indentation(const Variant& body) {
  const Text& text = body.function->file->text;
  for (Index at = body[0].child; at != no_index; at = body[at].next) {
    if (!body[at].is_label() && text.starts_line(body.begin_of(at)))
      return std::string(text.indentation(body.begin_of(at)));
  }
  return std::string(text.indentation(body.end_of(0) - 1)) +
         (contains(text.bytes(), "\n\t") ? "\t" : "  ");
}

std::string indentation_step(const Variant& body) {
  const Text& text = body.function->file->text;
  const std::string inner = body_indentation(body);
  const std::string_view outer = text.indentation(body.end_of(0) - 1);
  return inner.size() > outer.size() && starts_with(inner, outer) ? inner.substr(outer.size())
                                                                  : "  ";
}

bool breaks_before_braces(const SourceFile& file) {
  int majority = 0;
  for (const Function& function : file.functions) {
    const Variant& body = function.variants.front();
    for (Index at = 1; at < body.size(); ++at) {
      if (body[at].kind != Stmt::block || body[body[at].parent].kind != Stmt::branch) continue;
      majority += file.text.starts_line(body.begin_of(at)) ? 1 : -1;
    }
  }
  return majority > 0;
}

}  // namespace dft::annotate
