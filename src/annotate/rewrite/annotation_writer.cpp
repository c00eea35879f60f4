#include "annotate/rewrite/annotation_writer.h"

#include <algorithm>

#include "annotate/analysis/end_placement.h"
#include "annotate/analysis/project.h"
#include "annotate/analysis/spans.h"
#include "annotate/analysis/statement_queries.h"
#include "annotate/rules/silencing.h"
#include "support/text.h"

namespace dft::annotate {
namespace {

const Lines end_line{"DFTRACER_C_FUNCTION_END();"};

// The START of the function's own span, as opposed to a named region's. It is null if there is
// none, or if the function is not understood.
const AnnotationCall* own_start(const Function& function) {
  if (function.problem) return nullptr;
  const Variant& body = function.variants.front();
  const auto start = std::find_if(
      body.annotations.begin(), body.annotations.end(),
      [](auto& annotation) { return annotation.opens() && annotation.region.empty(); });
  return start == body.annotations.end() ? nullptr : &*start;
}

Dialect dialect_of(const AnnotationCall& start) {
  return start.kind == AnnotationKind::start ? Dialect::c : Dialect::cpp;
}

// The last of the tags that directly follow a START, or the START itself.
StatementIndex last_opening_tag(const Variant& body, StatementIndex start) {
  StatementIndex last = start;
  for (StatementIndex at = body[start].next; at != no_index; at = body[at].next) {
    const AnnotationCall* annotation = body.annotation_at(at);
    if (annotation == nullptr || !annotation->updates()) break;
    last = at;
  }
  return last;
}

// Finds a line for the include that the annotations from `first` to `last` need. The line is above
// them, outside any function or namespace, and compiled whenever they are.
class IncludePlacer {
 public:
  IncludePlacer(const SourceFile& file, Offset first, Offset last)
      : file_(file), conditionals_(file.conditionals()), first_(first), last_(last) {}

  Offset after_last_include() const {
    for (auto include = file_.includes.rbegin(); include != file_.includes.rend(); ++include) {
      const std::optional<Offset> line = after(*include->directive);
      if (line) return *line;
    }
    // With no include to follow, go below the opening comment.
    const Lexed& lexed = file_.parsed->lexed;
    const Offset first_directive =
        lexed.directives.empty() ? first_ : lexed.directives.front().begin;
    const Offset code = std::min(file_.parsed->first_token, first_directive);
    return file_.text().starts_line(code) ? file_.text().line_begin(code) : file_.text().start();
  }

  // The line after the directive, or after the #if groups around it that leave out an annotation.
  // Nothing if that line will not do.
  std::optional<Offset> after(const Directive& directive) const {
    Offset line = directive.end;
    while (line < first_ && !covers_changes(conditionals_.arm_at(line))) {
      line = conditionals_.arm(conditionals_.arm_at(line)).group_end;
    }
    if (line >= first_ || file_.parsed->is_enclosed(line)) return std::nullopt;
    return line;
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

// A header that includes DFTracer's may also define its macros for builds without it, so the file
// must not include DFTracer's itself.
bool gets_dftracer_from_header(const SourceFile& file) {
  const std::vector<const SourceFile*> closure = include_closure(file);
  return std::any_of(closure.begin(), closure.end(), [&file](const SourceFile* each) {
    return each != &file && each->is_header() && each->dftracer_include() != nullptr;
  });
}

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
  const bool has_annotations = first <= last;
  if (!has_annotations) return;

  const IncludePlacer placer(file, first, last);
  for (const Include& include : file.includes) {
    if (include.is_dftracer() && placer.after(*include.directive)) return;
  }
  if (gets_dftracer_from_header(file)) return;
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
    // It is a call of exit(), whose argument is an int.
    editor_.within_return(body, exit_point.statement, "int", lines);
  }
}

void AnnotationWriter::add_ends(const std::vector<ExitPoint>& exit_points) {
  for (const ExitPoint& exit_point : usable_exit_points(project_, exit_points)) {
    add_at_exit(exit_point, end_line);
  }
}

void AnnotationWriter::add_lifecycle(const LifecycleCalls& calls) {
  const Dialect dialect = dialect_of(file_);
  const Lines init{init_line(dialect)};
  const Lines fini{fini_line(dialect)};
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
  Lines lines{start_line(dialect), comp_line(dialect, comp)};
  append(lines, scope_tags(function, project_.symbols(), dialect, Reader::people));
  // After INIT, a parameter may no longer have the value that it came with.
  if (comp != "cpu" && !has_init) {
    append(lines, parameter_tags(function, project_.symbols(), dialect));
  }
  if (has_init) {
    editor_.after(body, init, lines);
  } else {
    editor_.at_start(body, lines);
  }
  if (dialect == Dialect::c) add_ends(plan.exit_points);
}

void AnnotationWriter::complete_span(const Function& function, std::string_view comp) {
  const Variant& body = function.variants.front();
  const AnnotationCall* start = own_start(function);
  if (start == nullptr) return;
  if (!is_in_outer_block(body, start->statement)) return;
  const bool needs_ends = start->kind == AnnotationKind::start &&
                          !function.has_annotation(AnnotationKind::end_on_return);
  if (needs_ends) {
    EndPlacement plan = place_ends_after(project_, function, body.begin_of(start->statement));
    if (plan.jumps_over_start) return;
    drop_exit_points(plan.exit_points, [this](const ExitPoint& exit_point) {
      return is_silenced(file_, exit_point.offset(), DiagnosticId::end_missing) ||
             is_silenced(file_, exit_point.offset(), DiagnosticId::end_before_exit);
    });
    add_ends(plan.exit_points);
  }
  if (!has_own_annotation(function, is_comp_tag)) {
    editor_.after(body, start->statement, {comp_line(dialect_of(*start), comp)});
  }
}

void AnnotationWriter::complete_tags(const Function& function) {
  const Variant& body = function.variants.front();
  const AnnotationCall* start = own_start(function);
  if (start == nullptr) return;
  const StatementIndex last = last_opening_tag(body, start->statement);
  const std::string_view text = file_.text().between(function.open_brace, function.close_brace);
  for (const std::string& line : parameter_tags(function, project_.symbols(), dialect_of(*start))) {
    if (!contains(text, line)) editor_.after(body, last, {line});
  }
}

std::optional<Revision> AnnotationWriter::finish() {
  add_include(file_, editor_);
  if (editor_.empty()) return std::nullopt;
  return Revision{editor_.finish()};
}

}  // namespace dft::annotate
