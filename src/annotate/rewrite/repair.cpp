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

// A comment that silences a violation shows that the author has decided where the ENDs go.
bool has_silenced_violation(const Function& function) {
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

// Whether it is safe to take the ENDs out and place them again. It is not if the function leads to
// INIT or FINI, if a comment silences a rule in it, or if a variant has no plain span.
bool can_place_ends_afresh(const Function& function, const Project& project) {
  return !project.tracer_phases().changes_phase(function.node) &&
         !has_silenced_violation(function) &&
         std::all_of(function.variants.begin(), function.variants.end(), has_plain_span);
}

bool is_fault(const Violation& violation) { return violation.severity != Severity::note; }

// The functions that have a faulty END, and no faulty START that would have to be mended first.
std::set<const Function*> functions_with_faulty_ends(const std::vector<Violation>& violations) {
  std::set<const Function*> functions;
  for (const Violation& violation : violations) {
    if (violation.rule->repair == Repair::place_ends_afresh && is_fault(violation)) {
      functions.insert(violation.function);
    }
  }
  for (const Violation& violation : violations) {
    if (violation.rule->repair == Repair::needs_start_first &&
        violation.severity == Severity::error) {
      functions.erase(violation.function);
    }
  }
  return functions;
}

void erase_ends(const Function& function, Edits& edits) {
  for (const Variant& body : function.variants) {
    for (const AnnotationCall& annotation : body.annotations) {
      if (annotation.kind == AnnotationKind::end && annotation.region.empty()) {
        erase_statement(body, annotation.statement, edits);
      }
    }
  }
}

Revisions without_faulty_ends(const Project& project, const std::vector<Violation>& violations) {
  const std::set<const Function*> faulty = functions_with_faulty_ends(violations);
  return revise_files(project, [&](const SourceFile& file) -> std::optional<Revision> {
    Edits edits(file.text());
    for (const Function& function : file.functions) {
      if (faulty.count(&function) > 0 && can_place_ends_afresh(function, project)) {
        erase_ends(function, edits);
      }
    }
    if (edits.empty()) return std::nullopt;
    return Revision{edits.apply()};
  });
}

// Adds the ENDs, comp tags and includes that are missing in the files of those paths.
Revisions with_complete_spans(const Project& project, const Settings& settings,
                              const std::set<std::string>& paths) {
  std::set<const Function*> faulty;
  for (const Violation& violation : find_faults(project, settings)) {
    if (is_fault(violation)) faulty.insert(violation.function);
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
struct FileFeatureMacros {
  FeatureMacros around_macros;
  FeatureMacros around_macros_and_include;
};

FileFeatureMacros feature_macros_of(const SourceFile& file) {
  std::vector<Offset> offsets = file.parsed->annotation_offsets;
  const FeatureMacros around_macros = feature_macros_around(file, offsets);
  const Include* include = file.dftracer_include();
  if (include != nullptr) offsets.push_back(include->directive->begin);
  return {around_macros, feature_macros_around(file, offsets)};
}

// A macro or an include that was added outside a file's #if would break the build without
// DFTracer, so such a file gets its original text back.
Revisions originals_where_feature_macros_are_lost(
    const WorkingCopy& working_copy, const std::vector<FileFeatureMacros>& feature_macros) {
  return revise_files(
      working_copy.project(), [&](const SourceFile& file) -> std::optional<Revision> {
        const std::optional<std::string>& original = working_copy.original(file.position);
        const FileFeatureMacros& before = feature_macros[file.position];
        if (!original || before.around_macros.empty()) return std::nullopt;
        const FileFeatureMacros after = feature_macros_of(file);
        const bool keeps_feature_macros =
            after.around_macros == before.around_macros &&
            after.around_macros_and_include == before.around_macros_and_include;
        if (keeps_feature_macros) return std::nullopt;
        return Revision{*original};
      });
}

}  // namespace

void repair(WorkingCopy& working_copy, const Settings& settings) {
  const std::vector<Violation> violations = find_faults(working_copy.project(), settings);
  std::set<std::string> faulty_files;
  for (const Violation& violation : violations) {
    if (is_fault(violation)) faulty_files.insert(violation.file->path());
  }
  std::vector<FileFeatureMacros> feature_macros;
  for (const auto& file : working_copy.project().files()) {
    feature_macros.push_back(feature_macros_of(*file));
  }

  working_copy.advance(without_faulty_ends(working_copy.project(), violations));
  working_copy.advance(with_complete_spans(working_copy.project(), settings, faulty_files));
  working_copy.advance(originals_where_feature_macros_are_lost(working_copy, feature_macros));
}

}  // namespace dft::annotate
