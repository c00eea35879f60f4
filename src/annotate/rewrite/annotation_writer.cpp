#include "annotate/rewrite/annotation_writer.h"

#include <algorithm>

#include "annotate/analysis/end_placement.h"
#include "annotate/analysis/project.h"
#include "annotate/analysis/spans.h"
#include "annotate/rules/rule.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

const Lines end_line{"DFTRACER_C_FUNCTION_END();"};

const AnnotationCall* own_start(const Variant& body) {
  const auto start = std::find_if(
      body.annotations.begin(), body.annotations.end(),
      [](auto& annotation) { return annotation.opens() && annotation.region.empty(); });
  return start == body.annotations.end() ? nullptr : &*start;
}

Dialect dialect_of(const AnnotationCall& start) {
  return start.kind == AnnotationKind::start ? Dialect::c : Dialect::cpp;
}

// The start of a line above `first` and outside any construct, compiled whenever `first` or `last`
// is.
class IncludePlacer {
 public:
  IncludePlacer(const SourceFile& file, Offset first, Offset last)
      : file_(file), conditionals_(file.conditionals()), first_(first), last_(last) {}

  Offset after_last_include() const {
    for (auto include = file_.includes.rbegin(); include != file_.includes.rend(); ++include) {
      if (const auto line = after(*include->directive)) return *line;
    }
    // With no include to follow, go below the opening comment.
    const Lexed& lexed = file_.parsed->lexed;
    const Offset code =
        std::min(file_.parsed->first_token,
                 lexed.directives.empty() ? first_ : lexed.directives.front().begin);
    return file_.text().starts_line(code) ? file_.text().line_begin(code) : file_.text().start();
  }

  std::optional<Offset> after(const Directive& directive) const {
    Offset line = directive.end;
    while (line < first_ && !covers_changes(conditionals_.arm_at(line)))
      line = conditionals_.arm(conditionals_.arm_at(line)).group_end;
    return line < first_ && !file_.parsed->is_enclosed(line) ? std::optional(line) : std::nullopt;
  }

 private:
  bool covers_changes(ArmIndex arm) const {
    return conditionals_.is_within(conditionals_.arm_at(first_), arm) &&
           conditionals_.is_within(conditionals_.arm_at(last_), arm);
  }

  const SourceFile& file_;
  const Conditionals& conditionals_;
  Offset first_;
  Offset last_;
};

// Adds DFTracer's include, if the file lacks it, above the file's annotations and everything that
// `editor` has added.
void add_include(const SourceFile& file, Editor& editor) {
  Offset first = editor.first_change();
  Offset last = editor.last_change();
  for (const Function& function : file.functions) {
    if (!function.has_annotations() || function.is_helper()) continue;
    first = std::min(first, function.open_brace);
    last = std::max(last, function.close_brace);
  }
  if (first > last) return;

  const IncludePlacer placer(file, first, last);
  for (const Include& include : file.includes) {
    if (include.is_dftracer() && placer.after(*include.directive)) return;
  }
  // A header that includes DFTracer's may also define its macros for builds without it.
  const auto closure = include_closure(file);
  const auto brings_it = [](const SourceFile* each) {
    return each->is_header() && each->dftracer_include() != nullptr;
  };
  if (std::any_of(closure.begin() + 1, closure.end(), brings_it)) return;
  editor.add_block(placer.after_last_include(), "#include <dftracer/dftracer.h>\n");
}

}  // namespace

void AnnotationWriter::add_at_exit(const ExitPoint& exit_point, const Lines& lines) {
  const Variant& body = *exit_point.body;
  if (exit_point.is_brace()) {
    editor_.at_end(body, lines);
  } else if (!exit_point.has_work) {
    editor_.before(body, exit_point.statement, lines);
  } else if (body[exit_point.statement].kind == Stmt::return_) {
    editor_.within_return(body, exit_point.statement,
                          result_type_of(*body.function, project_.symbols()), lines);
  } else {
    editor_.within_return(body, exit_point.statement, "int", lines);
  }
}

void AnnotationWriter::add_ends(const std::vector<ExitPoint>& exit_points) {
  for (const ExitPoint& exit_point : usable_exit_points(project_, exit_points))
    add_at_exit(exit_point, end_line);
}

void AnnotationWriter::add_lifecycle(const LifecycleCalls& calls) {
  const Lines init{file_.is_cpp() ? "DFTRACER_CPP_INIT(NULL, NULL, NULL);"
                                  : "DFTRACER_C_INIT(NULL, NULL, NULL);"};
  const Lines fini{file_.is_cpp() ? "DFTRACER_CPP_FINI();" : "DFTRACER_C_FINI();"};
  for (const InitPlace& place : calls.inits) {
    if (place.opens_function()) {
      editor_.at_start(*place.body, init);
    } else if (place.statement == no_index) {
      editor_.at_line(*place.body, place.offset, init);
    } else {
      editor_.after(*place.body, place.statement, init);
    }
  }
  for (const ExitPoint& exit_point : calls.finis) add_at_exit(exit_point, fini);
}

void AnnotationWriter::add_span(const Function& function, std::string_view comp) {
  const Variant& body = function.variants.front();
  const StatementIndex init = init_statement(body);
  const bool has_init = init != no_index;
  const EndPlacement plan = place_ends(project_, function);

  // DFTracer's C++ macro has no END, which exit() and FINI need.
  const Dialect dialect = file_.is_cpp() && plan.exits.empty() ? Dialect::cpp : Dialect::c;
  Lines lines{dialect == Dialect::cpp ? "DFTRACER_CPP_FUNCTION();" : "DFTRACER_C_FUNCTION_START();",
              comp_line(dialect, comp)};
  if (auto line = scope_line(function, project_.symbols(), dialect, Reader::people))
    lines.push_back(std::move(*line));
  // After INIT, a parameter may no longer have the value that it came with.
  if (comp != "cpu" && !has_init)
    append(lines, parameter_tags(function, project_.symbols(), dialect));
  if (has_init) {
    editor_.after(body, init, lines);
  } else {
    editor_.at_start(body, lines);
  }
  if (dialect == Dialect::c) add_ends(plan.exit_points);
}

void AnnotationWriter::complete_span(const Function& function, std::string_view comp) {
  const Variant& body = function.variants.front();
  const AnnotationCall* start = function.problem ? nullptr : own_start(body);
  if (start == nullptr || body[start->statement].parent != 0) return;
  if (start->kind == AnnotationKind::start &&
      !function.has_annotation(AnnotationKind::end_on_return)) {
    EndPlacement plan = place_ends_after(project_, function, body.begin_of(start->statement));
    if (plan.jumps_over_start) return;
    drop_exit_points(plan.exit_points, [this](const ExitPoint& exit_point) {
      return is_silenced(file_, exit_point.offset(), DiagnosticId::end_missing) ||
             is_silenced(file_, exit_point.offset(), DiagnosticId::end_before_exit);
    });
    add_ends(plan.exit_points);
  }
  if (!has_own_annotation(function, is_comp_tag))
    editor_.after(body, start->statement, {comp_line(dialect_of(*start), comp)});
}

void AnnotationWriter::complete_tags(const Function& function) {
  const Variant& body = function.variants.front();
  const AnnotationCall* start = function.problem ? nullptr : own_start(body);
  if (start == nullptr) return;
  StatementIndex last = start->statement;
  while (body.annotation_at(body[last].next) != nullptr &&
         body.annotation_at(body[last].next)->updates())
    last = body[last].next;
  const std::string_view text = file_.text().between(function.open_brace, function.close_brace);
  for (const std::string& line : parameter_tags(function, project_.symbols(), dialect_of(*start))) {
    if (!contains(text, line)) editor_.after(body, last, {line});
  }
}

std::optional<std::string> AnnotationWriter::finish() {
  add_include(file_, editor_);
  return editor_.empty() ? std::nullopt : std::optional(editor_.finish());
}

}  // namespace dft::annotate
