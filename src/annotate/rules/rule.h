// What a rule is, and what it is given to look at.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "annotate/model/locals.h"
#include "annotate/model/project.h"
#include "annotate/model/spans.h"
#include "annotate/settings.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {

struct FileCheck;
struct BodyCheck;

// What a finding means for `check --fix`, which in any case adds what is missing.
enum class Repair {
  none,
  place_ends_afresh,  // it takes the function's ENDs out first
  needs_start_first,  // it must not, while START is wrong
};

struct Rule {
  DiagnosticId id;
  std::string_view summary;
  void (*check_body)(BodyCheck&) = nullptr;  // called for each variant of each function with marks
  void (*check_file)(FileCheck&) = nullptr;
  Repair repair = Repair::none;

  const DiagnosticKind& kind() const { return kind_of(id); }
};

// In the order of the documentation.
const std::vector<const Rule*>& all_rules();
// Also true of the rules of earlier releases, which users' settings and comments may still name.
bool is_rule(std::string_view name);

struct Finding {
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

  std::vector<Index> reaches_span;  // as CallGraph::reach gives it, backwards
  std::vector<Index> reaches_init;
  bool uses_dftracer = false;
  bool constructs_tracer =
      false;  // INIT is in a constructor, which globals, aliases and members run unseen
};

struct FileCheck {
  const Project& project;
  const ProjectFacts& facts;
  const Settings& settings;
  const SourceFile& file;
  std::vector<Finding> findings{};
  const Rule* rule = nullptr;

  // Reports a finding of the current rule, with the severity and the fix that its row gives.
  void report(Offset offset, std::string message, std::string help = {},
              const Function* function = nullptr) {
    report_as(rule->kind().severity, offset, std::move(message), std::move(help), function);
  }
  // The same, for a case that is more or less severe than usual.
  void report_as(Severity severity, Offset offset, std::string message, std::string help = {},
                 const Function* function = nullptr) {
    findings.push_back(
        {rule, severity, &file, function, offset, std::move(message), std::move(help)});
  }
};

struct BodyCheck {
  FileCheck& outer;
  const Project& project;
  const Function& function;
  const Variant& body;
  const Flow& flow;
  const std::vector<Span>& spans;
  const std::optional<Hazard>& hazard;  // unless it is remote

  // `statement` may be Flow::end(), which stands for the closing brace.
  void report(Index statement, std::string message, std::string help = {}) const {
    report_as(outer.rule->kind().severity, statement, std::move(message), std::move(help));
  }
  void report_as(Severity severity, Index statement, std::string message,
                 std::string help = {}) const {
    const Offset offset = statement == flow.end() ? function.close_brace : body.begin_of(statement);
    outer.report_as(severity, offset, std::move(message), std::move(help), &function);
  }

  std::size_t line_of(Index statement) const {
    return outer.file.text.line_of(body.begin_of(statement));
  }
  Calls calls_of(Index statement) const {
    return CallScanner(project.symbols(), outer.file).of_statement(body, statement);
  }
  // Whether it is the function's own span, and a FINI may end it.
  bool may_end_at_fini(const Span& span) const {
    return span.region.empty() && (project.graph().traits(function.node) & stops_tracer) != 0;
  }
  // The function's own span, if it has a START.
  const Span* own_span() const;
  // "the span of 'name'" or "region 'name'".
  std::string describe(const Span& span) const;
  // The END macro that closes it.
  static std::string end_macro(const Span& span);

  template <typename Visit>
  void for_each_mark(MarkKind kind, Visit visit) const {
    for (const Span& span : spans) {
      for (const Mark* mark : span.marks) {
        if (mark->kind == kind) visit(span, mark->statement);
      }
    }
  }
  template <typename Visit>
  void for_each_tag(Visit visit) const {
    for (const Span& span : spans) {
      for (const Mark* mark : span.marks) {
        if (mark->updates() && !mark->value.empty())
          visit(span, *mark, without_casts(body.tokens, mark->value));
      }
    }
  }
};

}  // namespace dft::annotate
