#include "annotate/select/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "annotate/analysis/spans.h"
#include "annotate/select/assumed_calls.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

// The lines of the function's returns, in any variant.
std::vector<std::size_t> return_lines_of(const Function& function) {
  std::set<Offset> returns;
  for (const Variant& body : function.variants) {
    for (StatementIndex at = 0; at < body.size(); ++at) {
      if (body[at].kind == Stmt::return_) returns.insert(body.begin_of(at));
    }
  }
  std::vector<std::size_t> lines;
  lines.reserve(returns.size());
  for (const Offset offset : returns) lines.push_back(function.file->text().line_of(offset));
  return lines;
}

std::vector<ListedFunction> entries_of(const SourceFile& file) {
  std::vector<ListedFunction> entries;
  entries.reserve(file.functions.size());
  for (const Function& function : file.functions) {
    if (function.is_helper()) continue;
    ListedFunction& entry = entries.emplace_back();
    entry.name = function.name;
    entry.qualified_name = function.qualified_name();
    entry.place = file.place(function.name_offset);
    entry.last_line = file.text().line_of(function.close_brace);
    entry.return_lines = return_lines_of(function);
  }
  return entries;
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
  for (const Function* function : project.clashes().with_library()) {
    reported.emplace(function->file, function->name_offset);
  }
  for (const auto& file : project.files()) {
    if (!file->is_target || file->is_header() || file->functions.empty()) continue;
    const std::optional<Clash> clash = project.clashes().with_header(*file);
    if (!clash) continue;
    const bool is_new = reported.emplace(clash->file, clash->offset).second;
    if (!is_new) continue;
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

}  // namespace

ListingBuilder::ListingBuilder(const Project& original) : entries_(original.files().size()) {
  listing_.diagnostics = refusals(original);
  listing_.refused_files = listing_.diagnostics.size();
  add_library_clashes(original, listing_.diagnostics);
  add_header_clashes(original, listing_.diagnostics);
  parallel_for(entries_.size(), [&](std::size_t index, std::size_t) {
    const SourceFile& file = *original.files()[index];
    if (file.is_target) entries_[index] = entries_of(file);
  });
}

std::vector<Choice> ListingBuilder::choose(const Selection& selection, const SourceFile& file,
                                           const std::string& obstacle) {
  std::vector<ListedFunction>& entries = entries_[file.position];
  auto entry = entries.begin();
  std::vector<Choice> choices;
  choices.reserve(file.functions.size());
  for (const Function& function : file.functions) {
    choices.push_back(selection.choose(function, obstacle));
    if (function.is_helper() || entry == entries.end()) continue;
    entry->choice = choices.back();
    if (entry->choice.status == Status::annotated) entry->choice.comp = tagged_comp(function);
    ++entry;
  }
  return choices;
}

Listing ListingBuilder::finish() && {
  for (std::vector<ListedFunction>& entries : entries_) {
    std::move(entries.begin(), entries.end(), std::back_inserter(listing_.entries));
  }
  return std::move(listing_);
}

Listing list_functions(LoadedFiles files, const Settings& settings) {
  auto project = std::make_shared<const Project>(std::move(files));
  ListingBuilder builder(*project);
  const LifecyclePlan plan = plan_lifecycle(*project, settings);
  bool would_change = false;
  for (const auto& file : project->files()) {
    would_change |= file->is_target && !plan[file->position].empty();
  }
  const bool is_complete = std::all_of(plan.begin(), plan.end(),
                                       [](const LifecycleCalls& calls) { return calls.empty(); });
  if (!is_complete) project = std::make_shared<const Project>(with_assumed_calls(*project, plan));

  const Selection selection(*project, settings);
  parallel_for(project->files().size(), [&](std::size_t index, std::size_t) {
    const SourceFile& file = *project->files()[index];
    if (file.is_target) builder.choose(selection, file, selection.obstacle_in(file));
  });

  Listing listing = std::move(builder).finish();
  for (const ListedFunction& entry : listing.entries) {
    would_change |= entry.choice.status == Status::selected;
  }
  if (would_change) append(listing.diagnostics, spans_before_init(*project));
  listing.project = std::move(project);
  return listing;
}

std::vector<Diagnostic> spans_before_init(const Project& project) {
  std::vector<Diagnostic> diagnostics;
  for (const Function* function : project.graph().functions()) {
    const auto hazard = function->is_annotated() ? project.hazards().of(*function) : std::nullopt;
    if (!hazard || hazard->kind != Hazard::Kind::before_init ||
        hazard->likelihood == Hazard::Likelihood::remote) {
      continue;
    }
    diagnostics.push_back(
        {DiagnosticId::span_before_init,
         fmt::format(
             "'{}' was annotated before, but {}, and then a run without the guard traces no I/O",
             function->qualified_name(), hazard->reason),
         {},
         "run `dft-annotate remove`, then `dft-annotate apply`, on the whole project",
         function->file->original_place(function->name_offset)});
  }
  return diagnostics;
}

}  // namespace dft::annotate
