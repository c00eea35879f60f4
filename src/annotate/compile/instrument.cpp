#include "annotate/compile/instrument.h"

#include <fmt/format.h>

#include "annotate/rewrite/edits.h"
#include "annotate/rewrite/tags.h"

namespace dft::annotate {
namespace {

// Directly after the opening brace, or after an INIT that the author has put in the outer block.
Offset start_of_span(const Function& function) {
  const Variant& body = function.variants.front();
  Offset start = body.tokens[body.open_brace].end();
  for (const Mark& mark : body.marks) {
    if (mark.kind == MarkKind::init) start = body.end_of(mark.statement);
  }
  return start;
}

Lines span_lines(const Function& function, std::string_view comp, const Symbols& symbols) {
  const Dialect dialect = function.file->is_cpp ? Dialect::cpp : Dialect::c;
  Lines lines{dialect == Dialect::cpp ? "DFTRACER_CPP_FUNCTION();" : "DFTRACER_C_FUNCTION_START();",
              comp_line(dialect, comp)};
  if (auto line = scope_line(function, symbols, dialect, Layout::same_lines)) lines.push_back(std::move(*line));
  // After INIT, a parameter may no longer have the value that it came with.
  if (comp != "cpu" && !function.has_mark(MarkKind::init) && !function.is_main() && !function.problem)
    append(lines, parameter_tags(function, symbols, dialect));
  return lines;
}

}  // namespace

std::optional<std::string> instrumented(const SourceFile& file, const std::vector<Choice>& choices,
                                        const Project& project, const Selection& selection) {
  Edits edits(file.text);
  for (std::size_t index = 0; index < choices.size(); ++index) {
    const Function& function = file.functions[index];
    Lines lines;
    if (selection.needs_init(function))
      lines.emplace_back(file.is_cpp ? "DFTRACER_CPP_INIT(NULL, NULL, NULL);" : "DFTRACER_C_INIT(NULL, NULL, NULL);");
    if (choices[index].status == Status::selected)
      append(lines, span_lines(function, choices[index].comp, project.symbols()));
    if (!lines.empty()) edits.insert(start_of_span(function), fmt::format(" {}", fmt::join(lines, " ")));
  }
  return edits.empty() ? std::nullopt : std::optional(edits.apply());
}

}  // namespace dft::annotate
