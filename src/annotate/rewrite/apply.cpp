#include "annotate/rewrite/apply.h"

#include <algorithm>

#include "annotate/check.h"
#include "annotate/rewrite/lifecycle.h"
#include "annotate/rewrite/span_writer.h"
#include "annotate/rewrite/upgrade.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

using Entries = std::vector<Entry>;

Entries entries_of(const SourceFile& file) {
  Entries entries;
  entries.reserve(file.functions.size());
  for (const Function& function : file.functions) {
    if (function.is_helper()) continue;
    std::set<Offset> returns;
    for (const Variant& body : function.variants) {
      for (Index at = 0; at < body.size(); ++at) {
        if (body[at].kind == Stmt::return_) returns.insert(body.begin_of(at));
      }
    }
    Entry& entry = entries.emplace_back(Entry{function.name,
                                              function.qualified_name(),
                                              file.place(function.name_offset),
                                              file.text.line_of(function.close_brace),
                                              {},
                                              {}});
    for (const Offset offset : returns) entry.return_lines.push_back(file.text.line_of(offset));
  }
  return entries;
}

std::optional<std::string> add_spans(const Project& project, const Selection& selection,
                                     const SourceFile& file, const std::set<std::string>& untagged,
                                     Entries& entries) {
  const std::string obstacle = selection.obstacle_in(file);
  SpanWriter writer(project, file);
  auto entry = entries.begin();
  for (const Function& function : file.functions) {
    if (function.is_helper() || entry == entries.end()) continue;
    Choice& choice = (entry++)->choice = selection.choose(function, obstacle);
    if (choice.status == Status::annotated) {
      if (obstacle.empty()) writer.complete_span(function, choice.comp);
      if (!untagged.empty() && untagged.count(function.qualified_name()) > 0)
        writer.complete_tags(function);
      choice.comp = tagged_comp(function);
    } else if (choice.status == Status::selected) {
      std::string failure = writer.add_span(function, choice.comp);
      if (!failure.empty())
        choice = {Status::unsafe, std::move(failure), choice.comp, choice.does_io};
    }
  }
  return obstacle.empty() ? writer.finish() : std::nullopt;
}

void add_library_clashes(const Project& project, std::vector<Diagnostic>& diagnostics) {
  for (const Function* function : project.clashes().with_library()) {
    const auto is_held_back = [&](const auto& file) {
      return file->is_target && project.clashes().may_reach(*function, *file);
    };
    if (std::none_of(project.files().begin(), project.files().end(), is_held_back)) continue;
    diagnostics.push_back(
        {DiagnosticId::name_clash,
         fmt::format("DFTracer's macros would call this '{}' in place of their own, so the files "
                     "that may be linked with it are left unannotated",
                     function->name),
         {},
         "rename it, or make it static",
         function->file->place(function->name_offset)});
  }
}

void add_header_clashes(const Project& project, std::vector<Diagnostic>& diagnostics) {
  std::set<std::pair<const SourceFile*, Offset>> reported;
  for (const Function* function : project.clashes().with_library())
    reported.emplace(function->file, function->name_offset);
  for (const auto& file : project.files()) {
    const auto clash = file->is_target && !file->is_header && !file->functions.empty()
                           ? project.clashes().with_header(*file)
                           : std::nullopt;
    if (!clash || !reported.emplace(clash->file, clash->offset).second) continue;
    diagnostics.push_back(
        Diagnostic(DiagnosticId::name_clash,
                   fmt::format("DFTracer's header also declares '{}', so the files that "
                               "see yours are left unannotated",
                               clash->name),
                   {}, "to have them annotated too, rename yours",
                   clash->file->place(clash->offset))
            .with_severity(Severity::warning));
  }
}

Diagnostic lack_of_init(const Project& project) {
  Diagnostic missing{DiagnosticId::init_missing,
                     "these files got no INIT, without which only `dft-probe run` traces any I/O",
                     {},
                     "a library leaves INIT to the programs that use it"};
  missing.severity = Severity::note;
  for (const Function* function : project.graph().functions()) {
    if (!function->has_mark(MarkKind::init)) continue;
    missing.evidence.push_back(
        fmt::format("INIT belongs in {}, in {}", function->name, function->file->path));
    missing.help = "for runs without it, annotate that file too";
  }
  for (const Function* function : project.graph().functions()) {
    if (!function->is_main() || !function->problem || !function->file->is_target) continue;
    missing.severity = Severity::warning;
    missing.message =
        fmt::format("main was not understood ({}), so it has no INIT", function->problem->reason);
    missing.help = "start the program with `dft-probe run`, which then traces it without INIT";
    missing.place = function->file->original_place(function->problem->offset);
  }
  return missing;
}

// Spans that were written earlier may precede the INIT that has now been added.
void report_early_spans(const Project& project, std::vector<Diagnostic>& diagnostics) {
  for (const Function* function : project.graph().functions()) {
    const auto hazard = function->is_annotated() ? project.hazards().of(*function) : std::nullopt;
    if (!hazard || hazard->kind != Hazard::Kind::before_init ||
        hazard->odds == Hazard::Odds::remote)
      continue;
    diagnostics.push_back(
        {DiagnosticId::span_before_init,
         fmt::format(
             "'{}' was annotated before, but {}, and then a run without the guard traces no I/O",
             function->qualified_name(), hazard->reason),
         {},
         "run `dft-annotate remove`, then `dft-annotate apply`, on the whole project",
         function->file->original_place(function->name_offset)});
  }
}

bool has_init(const Project& project, bool in_targets) {
  const auto& functions = project.graph().functions();
  return std::any_of(functions.begin(), functions.end(), [in_targets](const Function* each) {
    return (each->file->is_target || !in_targets) && each->has_mark(MarkKind::init);
  });
}

}  // namespace

Annotation annotate(Files files, const Settings& settings) {
  Draft draft(std::move(files));
  const std::size_t count = draft.project().files().size();
  Annotation result;
  result.diagnostics = refusals(draft.project());
  result.refused_files = result.diagnostics.size();
  std::vector<Entries> entries(count);
  parallel_for(count, [&](std::size_t index, std::size_t) {
    if (draft.project().files()[index]->is_target)
      entries[index] = entries_of(*draft.project().files()[index]);
  });

  add_library_clashes(draft.project(), result.diagnostics);
  add_header_clashes(draft.project(), result.diagnostics);
  const bool had_init = has_init(draft.project(), false);
  const Untagged untagged = erase_old_helpers(draft);
  add_lifecycle(draft, settings);
  const Project& project = draft.project();
  const Selection selection(project, settings);
  NewTexts texts(count);
  parallel_for(count, [&](std::size_t index, std::size_t) {
    const SourceFile& file = *project.files()[index];
    if (file.is_target && !file.refusal)
      texts[index] = add_spans(project, selection, file, untagged[index], entries[index]);
  });
  result.changes = draft.changes(std::move(texts));
  result.entries.reserve(project.graph().functions().size());
  for (Entries& each : entries)
    std::move(each.begin(), each.end(), std::back_inserter(result.entries));
  // Files that are not targets now have INIT where it belongs too, but only in the draft.
  if (!result.changes.empty() && !had_init && !has_init(project, true))
    result.diagnostics.push_back(lack_of_init(project));
  if (!result.changes.empty()) report_early_spans(project, result.diagnostics);
  result.project = std::move(draft).release();
  return result;
}

}  // namespace dft::annotate
