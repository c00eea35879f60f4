#include "annotate/rewrite/preamble.h"

#include <algorithm>

#include "annotate/model/project.h"

namespace dft::annotate {
namespace {

// The start of a line above `first` and outside any construct, compiled whenever `first` or `last`
// is.
class PreamblePlacer {
 public:
  PreamblePlacer(const SourceFile& file, Offset first, Offset last)
      : file_(file), views_(*file.views), first_(first), last_(last) {}

  Offset after_last_include() const {
    for (auto include = file_.includes.rbegin(); include != file_.includes.rend(); ++include) {
      if (const auto line = after(*include->directive)) return *line;
    }
    // With no include to follow, go below the opening comment.
    const Lexed& lexed = file_.lexed;
    const Offset code = std::min(
        file_.first_token, lexed.directives.empty() ? first_ : lexed.directives.front().begin);
    return file_.text.starts_line(code) ? file_.text.line_begin(code) : file_.text.start();
  }

  std::optional<Offset> after(const Directive& directive) const {
    Offset line = directive.end;
    while (line < first_ && !covers_changes(views_.arm_at(line)))
      line = views_.arm(views_.arm_at(line)).group_end;
    return line < first_ && !file_.is_enclosed(line) ? std::optional(line) : std::nullopt;
  }

 private:
  bool covers_changes(Index arm) const {
    return views_.is_within(views_.arm_at(first_), arm) &&
           views_.is_within(views_.arm_at(last_), arm);
  }

  const SourceFile& file_;
  const Views& views_;
  Offset first_;
  Offset last_;
};

}  // namespace

void add_include(const SourceFile& file, Editor& editor) {
  Offset first = editor.first_change();
  Offset last = editor.last_change();
  for (const Function& function : file.functions) {
    if (!function.has_marks() || function.is_helper()) continue;
    first = std::min(first, function.open_brace);
    last = std::max(last, function.close_brace);
  }
  if (first > last) return;

  const PreamblePlacer placer(file, first, last);
  for (const Include& include : file.includes) {
    if (include.is_dftracer() && placer.after(*include.directive)) return;
  }
  // A header that includes DFTracer's may also define its macros for builds without it.
  const auto closure = include_closure(file);
  const auto brings_it = [](const SourceFile* each) {
    return each->is_header && each->dftracer_include() != nullptr;
  };
  if (std::any_of(closure.begin() + 1, closure.end(), brings_it)) return;
  editor.add_block(placer.after_last_include(), "#include <dftracer/dftracer.h>\n");
}

}  // namespace dft::annotate
