#include "annotate/rewrite/preamble.h"

#include <fmt/format.h>

#include <array>

#include "annotate/model/project.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

struct HelperText {
  Helper helper;
  std::string_view guard;  // Unity builds join files that each have the helper.
  std::string_view code;
};

constexpr std::array<HelperText, 7> helper_texts{{
    {helper_null, "DFTKIT_NULL", "#include <stddef.h> /* END uses NULL. */\n"},
    {helper_mixed_declarations, "DFTKIT_MIXED_DECLARATIONS",
     R"(#ifndef __cplusplus /* DFTracer's macros put statements before a function's declarations. */
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#endif
)"},
    {helper_fini_at_exit, "DFTKIT_FINI", R"(#include <stdlib.h>
/* Completes the trace wherever the program exits. A second FINI does nothing. */
__attribute__((unused)) static void dftkit_fini(void) { DFTRACER_C_FINI(); }
)"},
    {helper_record_rank, "DFTKIT_RECORD_RANK", R"(#include <stdio.h>
#include <stdlib.h>
/* Most builds of DFTracer record no MPI rank themselves. */
__attribute__((unused)) static void dftkit_record_rank(void) {
  int dftkit_number = 0, dftkit_count = 0;
  char dftkit_text[16];
#ifdef MPI_VERSION
  MPI_Initialized(&dftkit_number);
  if (!dftkit_number) return;
  MPI_Comm_rank(MPI_COMM_WORLD, &dftkit_number);
  MPI_Comm_size(MPI_COMM_WORLD, &dftkit_count);
#else /* This file does not include mpi.h, so ask the launcher. */
  const char *dftkit_own = getenv("OMPI_COMM_WORLD_RANK"), *dftkit_all = getenv("OMPI_COMM_WORLD_SIZE");
  if (!dftkit_own) dftkit_own = getenv("PMI_RANK");
  if (!dftkit_all) dftkit_all = getenv("PMI_SIZE");
  if (!dftkit_own || !dftkit_all) return;
  dftkit_number = atoi(dftkit_own);
  dftkit_count = atoi(dftkit_all);
#endif
  snprintf(dftkit_text, sizeof dftkit_text, "%d", dftkit_number);
  DFTRACER_C_METADATA(dftkit_rank, "rank", dftkit_text)
  snprintf(dftkit_text, sizeof dftkit_text, "%d", dftkit_count);
  DFTRACER_C_METADATA(dftkit_ranks, "ranks", dftkit_text)
}
)"},
    {helper_end_on_return, "DFTKIT_END_ON_RETURN",
     R"(/* Ends the span on every return, in macros too, as START alone does from DFTracer 2.1.0; or earlier, just once. */
#if defined(DFTRACER_DFTRACER_H) && !defined(DFTRACER_C_REGION_CLEANUP)
__attribute__((unused)) static void dftkit_end(struct DFTracerData **dftkit_span) {
  if (*dftkit_span) finalize_region(*dftkit_span);
  *dftkit_span = NULL;
}
#define DFTRACER_KIT_END_ON_RETURN() struct DFTracerData *dftkit_guard __attribute__((cleanup(dftkit_end), unused)) = data_fn
#define DFTRACER_KIT_END_NOW() dftkit_end(&dftkit_guard)
#else
#define DFTRACER_KIT_END_ON_RETURN() (void)0
#define DFTRACER_KIT_END_NOW() do { DFTRACER_C_FUNCTION_END(); } while (0)
#endif
)"},
    {helper_cpp_end_now, "DFTKIT_CPP_END_NOW", R"(/* DFTracer drops a span that is still open at FINI or exit(). */
#ifdef DFTRACER_DFTRACER_H
#define DFTRACER_KIT_CPP_END_NOW() profiler_dft_fn.finalize()
#else
#define DFTRACER_KIT_CPP_END_NOW() static_cast<void>(0)
#endif
)"},
    {helper_copy_text, "DFTKIT_COPY_TEXT",
     R"(/* DFTracer keeps a tag by pointer and writes it unescaped, so tag a copy, and only of short, plain text. */
__attribute__((unused)) static int dftkit_copy_text(char *dftkit_to, const char *dftkit_from) {
  int dftkit_size = 0;
  if (!dftkit_from) return 0;
  for (; dftkit_from[dftkit_size]; ++dftkit_size) {
    const char dftkit_byte = dftkit_from[dftkit_size];
    if (dftkit_size == 255 || dftkit_byte < ' ' || dftkit_byte > '~' || dftkit_byte == '"' || dftkit_byte == '\\') return 0;
  }
  for (; dftkit_size >= 0; --dftkit_size) dftkit_to[dftkit_size] = dftkit_from[dftkit_size];
  return 1;
}
)"},
}};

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
    block += fmt::format("#ifndef {0}\n#define {0}\n{1}#endif\n", guard, code);
  }
  if (!block.empty()) editor.add_block(line ? *line : placer.after_last_include(), block);
}

}  // namespace dft::annotate
