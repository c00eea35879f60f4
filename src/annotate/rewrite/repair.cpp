#include "annotate/rewrite/repair.h"

#include <algorithm>

#include "annotate/project/source_file.h"
#include "annotate/rewrite/annotation_writer.h"
#include "annotate/rewrite/remove.h"
#include "annotate/rules/check.h"
#include "annotate/select/selection.h"

namespace dft::annotate {
namespace {

// Someone has looked at it and decided; moving its ENDs would overrule them.
bool has_silenced_finding(const Function& function) {
  const std::vector<Comment>& comments = function.file->parsed->lexed.tool_comments;
  return std::any_of(comments.begin(), comments.end(), [&](const Comment& comment) {
    return comment.begin > function.open_brace &&
           comment.begin < function.file->text().next_line(function.close_brace);
  });
}

// Its ENDs can be taken out and placed afresh if it has one plain START, and neither INIT nor FINI.
bool can_place_ends_afresh(const Function& function, const Project& project) {
  if (project.tracer_phases().changes_phase(function.node) || has_silenced_finding(function))
    return false;
  return std::all_of(function.variants.begin(), function.variants.end(), [&](const Variant& body) {
    int starts = 0;
    for (const AnnotationCall& annotation : body.annotations) {
      if (!annotation.region.empty()) continue;
      if (annotation.opens() && (body[annotation.statement].parent != 0 || ++starts > 1))
        return false;
      if (annotation.kind == AnnotationKind::end && body.is_unbraced(annotation.statement) &&
          !displaces_return(body, annotation.statement, function.file->text())) {
        return false;
      }
    }
    return starts == 1;
  });
}

NewTexts without_faulty_ends(const Project& project, const std::vector<Finding>& findings) {
  std::set<const Function*> faulty;
  std::set<const Function*> unfit;
  for (const Finding& finding : findings) {
    if (finding.rule->repair == Repair::needs_start_first && finding.severity == Severity::error) {
      unfit.insert(finding.function);
    }
    if (finding.rule->repair == Repair::place_ends_afresh && finding.severity != Severity::note) {
      faulty.insert(finding.function);
    }
  }
  NewTexts texts(project.files().size());
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const SourceFile& file = *project.files()[index];
    Edits edits(file.text());
    for (const Function& function : file.functions) {
      if (faulty.count(&function) == 0 || unfit.count(&function) > 0 ||
          !can_place_ends_afresh(function, project))
        continue;
      for (const Variant& body : function.variants) {
        for (const AnnotationCall& annotation : body.annotations) {
          if (annotation.kind == AnnotationKind::end && annotation.region.empty())
            erase_statement(file, body, annotation.statement, edits);
        }
      }
    }
    if (!edits.empty()) texts[index] = edits.apply();
  }
  return texts;
}

// The switches that keep DFTracer's macros out of a build, and those that keep its header out too.
std::pair<BuildSwitches, BuildSwitches> switches_of(const SourceFile& file) {
  std::vector<Offset> offsets = file.parsed->annotation_offsets;
  if (const Include* include = file.dftracer_include())
    offsets.push_back(include->directive->begin);
  return {switches_around(file, file.parsed->annotation_offsets), switches_around(file, offsets)};
}

// An include outside those switches would break the build without DFTracer.
NewTexts originals_where_switches_are_lost(
    const WorkingCopy& working_copy,
    const std::vector<std::pair<BuildSwitches, BuildSwitches>>& before) {
  NewTexts texts(before.size());
  for (std::size_t index = 0; index < texts.size(); ++index) {
    if (!before[index].first.empty() &&
        switches_of(*working_copy.project().files()[index]) != before[index])
      texts[index] = working_copy.original(index);
  }
  return texts;
}

}  // namespace

void repair(WorkingCopy& working_copy, const Settings& settings) {
  std::vector<Finding> findings = find_faults(working_copy.project(), settings);
  std::vector<std::pair<BuildSwitches, BuildSwitches>> switches;
  for (const auto& file : working_copy.project().files()) switches.push_back(switches_of(*file));
  std::set<std::string> faulty_files;
  for (const Finding& finding : findings) {
    if (finding.severity != Severity::note) faulty_files.insert(finding.file->path());
  }
  working_copy.advance(without_faulty_ends(working_copy.project(), findings));

  const Project& project = working_copy.project();
  findings = find_faults(project, settings);
  std::set<const Function*> faulty;
  for (const Finding& finding : findings) {
    if (finding.severity != Severity::note) faulty.insert(finding.function);
  }
  NewTexts texts(project.files().size());
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const SourceFile& file = *project.files()[index];
    if (faulty_files.count(file.path()) == 0) continue;
    AnnotationWriter writer(project, file);
    for (const Function& function : file.functions) {
      if (faulty.count(&function) > 0)
        writer.complete_span(function,
                             settings.comp_of(function).value_or(infer_comp(project, function)));
    }
    texts[index] = writer.finish();
  }
  working_copy.advance(std::move(texts));
  working_copy.advance(originals_where_switches_are_lost(working_copy, switches));
}

}  // namespace dft::annotate
