#include "annotate/rewrite/repair.h"

#include <algorithm>

#include "annotate/check.h"
#include "annotate/comp.h"
#include "annotate/model/guards.h"
#include "annotate/rewrite/remove.h"
#include "annotate/rewrite/span_writer.h"

namespace dft::annotate {
namespace {

// Someone has looked at it and decided; moving its ENDs would overrule them.
bool has_silenced_finding(const Function& function) {
  const std::vector<Comment>& comments = function.file->lexed.tool_comments;
  return std::any_of(comments.begin(), comments.end(), [&](const Comment& comment) {
    return comment.begin > function.open_brace &&
           comment.begin < function.file->text.next_line(function.close_brace);
  });
}

// Its ENDs can be taken out and placed afresh if it has one plain START, and neither INIT nor FINI.
bool can_place_ends_afresh(const Function& function, const Project& project) {
  if (project.tracer_phases().changes_phase(function.node) || has_silenced_finding(function))
    return false;
  return std::all_of(function.variants.begin(), function.variants.end(), [&](const Variant& body) {
    int starts = 0;
    for (const Mark& mark : body.marks) {
      if (!mark.region.empty()) continue;
      if (mark.opens() && (body[mark.statement].parent != 0 || ++starts > 1)) return false;
      if (mark.kind == MarkKind::end && body.is_unbraced(mark.statement) &&
          !displaces_return(body, mark.statement, function.file->text)) {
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
    Edits edits(file.text);
    for (const Function& function : file.functions) {
      if (faulty.count(&function) == 0 || unfit.count(&function) > 0 ||
          !can_place_ends_afresh(function, project))
        continue;
      for (const Variant& body : function.variants) {
        for (const Mark& mark : body.marks) {
          if (mark.kind == MarkKind::end && mark.region.empty())
            erase_statement(file, body, mark.statement, edits);
        }
      }
    }
    if (!edits.empty()) texts[index] = edits.apply();
  }
  return texts;
}

// The switches that keep DFTracer's macros out of a build, and those that keep its header out too.
std::pair<Guards, Guards> switches_of(const SourceFile& file) {
  std::vector<Offset> offsets = file.mark_offsets;
  if (const Include* include = file.dftracer_include())
    offsets.push_back(include->directive->begin);
  return {guards_around(file, file.mark_offsets), guards_around(file, offsets)};
}

// An include outside those switches would break the build without DFTracer.
NewTexts originals_where_switches_are_lost(const Draft& draft,
                                           const std::vector<std::pair<Guards, Guards>>& before) {
  NewTexts texts(before.size());
  for (std::size_t index = 0; index < texts.size(); ++index) {
    if (!before[index].first.empty() &&
        switches_of(*draft.project().files()[index]) != before[index])
      texts[index] = draft.original(index);
  }
  return texts;
}

}  // namespace

void repair(Draft& draft, const Settings& settings) {
  std::vector<Finding> findings = find_faults(draft.project(), settings);
  std::vector<std::pair<Guards, Guards>> switches;
  for (const auto& file : draft.project().files()) switches.push_back(switches_of(*file));
  std::set<std::string> faulty_files;
  for (const Finding& finding : findings) {
    if (finding.severity != Severity::note) faulty_files.insert(finding.file->path);
  }
  draft.advance(without_faulty_ends(draft.project(), findings));

  const Project& project = draft.project();
  findings = find_faults(project, settings);
  std::set<const Function*> faulty;
  for (const Finding& finding : findings) {
    if (finding.severity != Severity::note) faulty.insert(finding.function);
  }
  NewTexts texts(project.files().size());
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const SourceFile& file = *project.files()[index];
    if (faulty_files.count(file.path) == 0) continue;
    SpanWriter writer(project, file);
    for (const Function& function : file.functions) {
      if (faulty.count(&function) > 0)
        writer.complete_span(function,
                             settings.comp_of(function).value_or(infer_comp(project, function)));
    }
    texts[index] = writer.finish();
  }
  draft.advance(std::move(texts));
  draft.advance(originals_where_switches_are_lost(draft, switches));
}

}  // namespace dft::annotate
