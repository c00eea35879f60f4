#include "annotate/rewrite/repair.h"

#include <algorithm>
#include <set>

#include "annotate/analysis/statement_queries.h"
#include "annotate/project/source_file.h"
#include "annotate/rewrite/annotation_writer.h"
#include "annotate/rewrite/remove.h"
#include "annotate/rules/check.h"
#include "annotate/select/selection.h"

namespace dft::annotate {
namespace {

// A comment that silences a finding shows that the author has decided where the ENDs go.
bool has_silenced_finding(const Function& function) {
  const std::vector<Comment>& comments = function.file->parsed->lexed.tool_comments;
  return std::any_of(comments.begin(), comments.end(), [&](const Comment& comment) {
    return comment.begin > function.open_brace &&
           comment.begin < function.file->text().next_line(function.close_brace);
  });
}

// Whether the body has one START, in its outer block, and no END that is meant to be the whole body
// of an `if`.
bool has_plain_span(const Variant& body) {
  int starts = 0;
  for (const AnnotationCall& annotation : body.annotations) {
    if (!annotation.region.empty()) continue;
    const StatementIndex statement = annotation.statement;
    if (annotation.opens()) {
      if (!is_in_outer_block(body, statement)) return false;
      ++starts;
    } else if (annotation.kind == AnnotationKind::end && body.is_unbraced(statement)) {
      if (!displaces_return(body, statement, body.function->file->text())) return false;
    }
  }
  return starts == 1;
}

// That takes a plain span, in a function that leads to neither INIT nor FINI.
bool can_place_ends_afresh(const Function& function, const Project& project) {
  return !project.tracer_phases().changes_phase(function.node) && !has_silenced_finding(function) &&
         std::all_of(function.variants.begin(), function.variants.end(), has_plain_span);
}

bool is_fault(const Finding& finding) { return finding.severity != Severity::note; }

// The functions that have a faulty END, and no faulty START that would have to be mended first.
std::set<const Function*> functions_with_faulty_ends(const std::vector<Finding>& findings) {
  std::set<const Function*> functions;
  for (const Finding& finding : findings) {
    if (finding.rule->repair == Repair::place_ends_afresh && is_fault(finding))
      functions.insert(finding.function);
  }
  for (const Finding& finding : findings) {
    if (finding.rule->repair == Repair::needs_start_first && finding.severity == Severity::error)
      functions.erase(finding.function);
  }
  return functions;
}

void erase_ends(const Function& function, Edits& edits) {
  for (const Variant& body : function.variants) {
    for (const AnnotationCall& annotation : body.annotations) {
      if (annotation.kind == AnnotationKind::end && annotation.region.empty())
        erase_statement(body, annotation.statement, edits);
    }
  }
}

Revisions without_faulty_ends(const Project& project, const std::vector<Finding>& findings) {
  const std::set<const Function*> faulty = functions_with_faulty_ends(findings);
  return revise_files(project, [&](const SourceFile& file) -> std::optional<Revision> {
    Edits edits(file.text());
    for (const Function& function : file.functions) {
      if (faulty.count(&function) > 0 && can_place_ends_afresh(function, project))
        erase_ends(function, edits);
    }
    if (edits.empty()) return std::nullopt;
    return Revision{edits.apply()};
  });
}

// Adds the ENDs, comp tags and includes that are missing in the files of those paths.
Revisions with_complete_spans(const Project& project, const Settings& settings,
                              const std::set<std::string>& paths) {
  std::set<const Function*> faulty;
  for (const Finding& finding : find_faults(project, settings)) {
    if (is_fault(finding)) faulty.insert(finding.function);
  }
  return revise_files(project, [&](const SourceFile& file) -> std::optional<Revision> {
    if (paths.count(file.path()) == 0) return std::nullopt;
    AnnotationWriter writer(project, file);
    for (const Function& function : file.functions) {
      if (faulty.count(&function) == 0) continue;
      const std::string_view comp =
          settings.comp_of(function).value_or(infer_comp(project, function));
      writer.complete_span(function, comp);
    }
    return writer.finish();
  });
}

// The #if conditions with which a file keeps DFTracer out of a build.
struct FileSwitches {
  BuildSwitches around_macros;
  BuildSwitches around_macros_and_include;
};

FileSwitches switches_of(const SourceFile& file) {
  std::vector<Offset> offsets = file.parsed->annotation_offsets;
  const BuildSwitches around_macros = switches_around(file, offsets);
  const Include* include = file.dftracer_include();
  if (include != nullptr) offsets.push_back(include->directive->begin);
  return {around_macros, switches_around(file, offsets)};
}

// A macro or an include that was added outside a file's switches would break the build without
// DFTracer, so such a file gets its original text back.
Revisions originals_where_switches_are_lost(const WorkingCopy& working_copy,
                                            const std::vector<FileSwitches>& switches) {
  return revise_files(
      working_copy.project(), [&](const SourceFile& file) -> std::optional<Revision> {
        const std::optional<std::string>& original = working_copy.original(file.position);
        const FileSwitches& before = switches[file.position];
        if (!original || before.around_macros.empty()) return std::nullopt;
        const FileSwitches after = switches_of(file);
        const bool keeps_switches =
            after.around_macros == before.around_macros &&
            after.around_macros_and_include == before.around_macros_and_include;
        if (keeps_switches) return std::nullopt;
        return Revision{*original};
      });
}

}  // namespace

void repair(WorkingCopy& working_copy, const Settings& settings) {
  const std::vector<Finding> findings = find_faults(working_copy.project(), settings);
  std::set<std::string> faulty_files;
  for (const Finding& finding : findings) {
    if (is_fault(finding)) faulty_files.insert(finding.file->path());
  }
  std::vector<FileSwitches> switches;
  for (const auto& file : working_copy.project().files()) switches.push_back(switches_of(*file));

  working_copy.advance(without_faulty_ends(working_copy.project(), findings));
  working_copy.advance(with_complete_spans(working_copy.project(), settings, faulty_files));
  working_copy.advance(originals_where_switches_are_lost(working_copy, switches));
}

}  // namespace dft::annotate
