// A span lasts only as long as the block of its START, so one in a nested block does not cover the
// function. Outside a function, START does not compile.
//
//   if (verbose) {
//     START();
//   }
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_start_misplaced(BodyCheck& check) {
  for (const AnnotationCall& annotation : check.body.annotations) {
    if (!annotation.opens() || annotation.region.empty() ||
        !check.body.is_unbraced(annotation.statement)) {
      continue;
    }
    check.report(annotation.statement,
                 fmt::format("region '{}' is the whole body of a statement, and ends with it",
                             annotation.region),
                 "put braces around it and its work");
  }
  const AnnotatedSpan* span = check.own_span();
  if (span == nullptr || is_in_outer_block(check.body, span->start->statement)) return;
  check.report_as(span->closes_itself ? Severity::warning : Severity::error, span->start->statement,
                  "START is in a nested statement, so the span does not cover the function",
                  "make it the first statement of the function, or use a named region");
}

void check_outside_functions(FileCheck& check) {
  const SourceFile& file = check.file;
  // In C++ the macro may be in a lambda that initialises a variable, or in a catch clause.
  if (file.is_cpp()) return;
  auto function = file.functions.begin();
  for (const Offset offset : check.file.parsed->annotation_offsets) {
    while (function != file.functions.end() && function->close_brace < offset) ++function;
    if (function != file.functions.end() && function->open_brace < offset) continue;
    check.report(offset, "this macro is outside any function body",
                 "annotate definitions only, after their opening brace");
  }
}

void check_macro_bodies(FileCheck& check) {
  for (const Macro& macro : check.file.parsed->macros) {
    for (const Token& token : macro.body) {
      const auto name = annotation_macro_named(token.text());
      if (!name || name->kind != AnnotationKind::start || name->names_region) continue;
      check.report_as(Severity::warning, token.begin(),
                      "START is in a macro, so no function that uses it can be checked",
                      "write START in each function");
    }
  }
}

void check_start_misplaced_in_file(FileCheck& check) {
  check_outside_functions(check);
  check_macro_bodies(check);
}

}  // namespace

extern const Rule start_misplaced{
    DiagnosticId::start_misplaced, "START stands in the outer block of a function",
    check_start_misplaced, check_start_misplaced_in_file, Repair::needs_start_first};

}  // namespace dft::annotate::rules
