#include "annotate/rewrite/preamble.h"

#include <algorithm>

#include "annotate/model/project.h"
#include "annotate/rewrite/shield.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool surely_has_null(const SourceFile& file) {
  const auto defines_null = [](const Include& each) {
    return is_one_of(each.path, {"stddef.h", "stdio.h", "stdlib.h", "string.h", "unistd.h"});
  };
  const auto closure = include_closure(file);
  return file.is_cpp || std::any_of(closure.begin(), closure.end(), [&](const SourceFile* each) {
           return std::any_of(each->includes.begin(), each->includes.end(), [&](const Include& include) {
             return defines_null(include) &&
                    (each->is_header || each->views->arm_at(include.directive->begin) == no_index);
           });
         });
}

// The start of a line above `first` and outside any construct, compiled whenever `first` or `last` is.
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
    const Offset code = std::min(file_.first_token, lexed.directives.empty() ? first_ : lexed.directives.front().begin);
    return file_.text.starts_line(code) ? file_.text.line_begin(code) : file_.text.start();
  }

  std::optional<Offset> after(const Directive& directive) const {
    Offset line = directive.end;
    while (line < first_ && !covers_changes(views_.arm_at(line))) line = views_.arm(views_.arm_at(line)).group_end;
    return line < first_ && !file_.is_enclosed(line) ? std::optional(line) : std::nullopt;
  }

 private:
  bool covers_changes(Index arm) const {
    return views_.is_within(views_.arm_at(first_), arm) && views_.is_within(views_.arm_at(last_), arm);
  }

  const SourceFile& file_;
  const Views& views_;
  Offset first_;
  Offset last_;
};

}  // namespace

bool can_end_early(const SourceFile& file) {
  return !contains(file.text.bytes(), "#define DFTKIT_END_ON_RETURN") ||
         contains(file.text.bytes(), "DFTRACER_KIT_END_NOW");
}

bool opens_helper(const Directive& directive) {
  return directive.name == "ifndef" && directive.operands.size() == 1 &&
         starts_with(directive.operands[0].text(), "DFTKIT_");
}

void add_preamble(const SourceFile& file, Helpers helpers, Editor& editor) {
  Offset first = editor.first_change();
  Offset last = editor.last_change();
  for (const Function& function : file.functions) {
    if (!function.has_marks() || function.is_helper()) continue;
    first = std::min(first, function.open_brace);
    last = std::max(last, function.close_brace);
  }
  if (first > last) return;

  const PreamblePlacer placer(file, first, last);
  std::optional<Offset> line;
  for (const Include& include : file.includes) {
    if (include.is_dftracer() && !line) line = placer.after(*include.directive);
  }
  // A header that includes DFTracer's may also define its macros for builds without it.
  const auto closure = include_closure(file);
  const bool has_include = line || std::any_of(closure.begin() + 1, closure.end(), [](const SourceFile* each) {
                             return each->is_header && each->dftracer_include() != nullptr;
                           });
  if (!editor.empty() && !surely_has_null(file) && (helpers & helper_fini_at_exit) == 0) helpers |= helper_null;
  std::string block = has_include ? "" : "#include <dftracer/dftracer.h>\n";
  for (const auto& [helper, guard, code] : helper_texts) {
    if ((helpers & helper) == 0 || (file.mentions_dftracer() && contains(file.text.between(0, first), guard))) continue;
    block += as_helper(guard, code);
  }
  if (!has_include) block = shielded(block, closure);
  if (!block.empty()) editor.add_block(line ? *line : placer.after_last_include(), block);
}

}  // namespace dft::annotate
