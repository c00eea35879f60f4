// What a rule is, what it is given to look at, and how it reports a violation.
//
// Each rule has a file of its own, and a line in rules.def. In the examples in those files, START,
// END, UPDATE_INT, UPDATE_STR, INIT and FINI are short for DFTracer's macros, such as
// DFTRACER_C_FUNCTION_START and DFTRACER_C_INIT.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "annotate/analysis/project.h"
#include "annotate/analysis/spans.h"
#include "annotate/analysis/variables.h"
#include "annotate/project/settings.h"
#include "annotate/project/source_file.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {

struct FileCheck;
struct BodyCheck;

// What `check --fix` does about a function that violates the rule. It always adds the annotations
// that are missing.
enum class Repair {
  // It does nothing more.
  none,
  // It removes the function's ENDs, and places them again.
  place_ends_afresh,
  // It leaves the function's ENDs as they are, because their places depend on a correct START.
  needs_start_first,
};

struct Rule {
  DiagnosticId id;
  std::string_view summary;
  // This is called for each variant of each function with annotations.
  void (*check_body)(BodyCheck&) = nullptr;
  // This is called once for each target file.
  void (*check_file)(FileCheck&) = nullptr;
  Repair repair = Repair::none;

  const DiagnosticKind& kind() const { return kind_of(id); }
};

// One place where the code breaks a rule.
struct Violation {
  const Rule* rule = nullptr;
  Severity severity = Severity::error;
  const SourceFile* file = nullptr;
  const Function* function = nullptr;
  Offset offset = 0;
  std::string message;
  std::string help;  // empty for the fix in the rule's row
};

// Facts about the whole project that several rules need.
struct ProjectFacts {
  explicit ProjectFacts(const Project& project);

  // For each function that leads to a span, or to an INIT, these give its next callee on the way.
  SearchTree reaches_span;
  SearchTree reaches_init;
  bool uses_dftracer = false;
  // Whether a constructor leads to INIT. INIT may then run where we see no call, such as when a
  // global object or a member is made.
  bool constructs_tracer = false;
};

// One file that is being checked, and the violations in it so far.
struct FileCheck {
  const Project& project;
  const ProjectFacts& facts;
  const Settings& settings;
  const SourceFile& file;
  std::vector<Violation> violations{};
  const Rule* rule = nullptr;  // the one that is running

  // Reports a violation of the current rule, with the severity and the fix that its row gives.
  void report(Offset offset, std::string message, std::string help = {},
              const Function* function = nullptr) {
    report_as(rule->kind().severity, offset, std::move(message), std::move(help), function);
  }
  // The same, for a case that is more or less severe than usual.
  void report_as(Severity severity, Offset offset, std::string message, std::string help = {},
                 const Function* function = nullptr) {
    violations.push_back(
        {rule, severity, &file, function, offset, std::move(message), std::move(help)});
  }
};

// One variant of a function that is being checked.
struct BodyCheck {
  FileCheck& outer;
  const Project& project;
  const Function& function;
  const Variant& body;
  const Flow& flow;
  const std::vector<AnnotatedSpan>& spans;
  // Why a span is unsafe in this function. It is empty if the hazard is only a remote one.
  const std::optional<Hazard>& hazard;

  // `statement` may be Flow::end(), which stands for the closing brace.
  void report(StatementIndex statement, std::string message, std::string help = {}) const {
    report_as(outer.rule->kind().severity, statement, std::move(message), std::move(help));
  }
  void report_as(Severity severity, StatementIndex statement, std::string message,
                 std::string help = {}) const {
    const Offset offset = statement == flow.end() ? function.close_brace : body.begin_of(statement);
    outer.report_as(severity, offset, std::move(message), std::move(help), &function);
  }

  std::size_t line_of(StatementIndex statement) const {
    return outer.file.text().line_of(body.begin_of(statement));
  }
  NameUses calls_of(StatementIndex statement) const {
    return UseScanner(project.symbols(), outer.file).of_statement(body, statement);
  }
  // The traits of all the library functions that the statement reaches.
  Traits traits_of(StatementIndex statement) const {
    return project.graph().traits(calls_of(statement), outer.file);
  }
  // Whether it is the function's own span, and a FINI may end it.
  bool may_end_at_fini(const AnnotatedSpan& span) const {
    return span.region.empty() && project.graph().reaches(function.node, stops_tracer);
  }
  // The function's own span, if it has a START.
  const AnnotatedSpan* own_span() const;
  // "the span of 'name'" or "region 'name'".
  std::string describe(const AnnotatedSpan& span) const;
  // The END macro that closes it.
  static std::string end_macro(const AnnotatedSpan& span);

  // Calls `visit(span, statement)`.
  template <typename Visit>
  void for_each_annotation(AnnotationKind kind, Visit visit) const {
    for (const AnnotatedSpan& span : spans) {
      for (const AnnotationCall* annotation : span.annotations) {
        if (annotation->kind == kind) visit(span, annotation->statement);
      }
    }
  }
  // Calls `visit(span, annotation, value)`, with the value stripped of its casts.
  template <typename Visit>
  void for_each_tag(Visit visit) const {
    for (const AnnotatedSpan& span : spans) {
      for (const AnnotationCall* annotation : span.annotations) {
        if (annotation->updates() && !annotation->value.empty()) {
          visit(span, *annotation, without_casts(body.tokens, annotation->value));
        }
      }
    }
  }
};

}  // namespace dft::annotate
