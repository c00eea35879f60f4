#include "annotate/render_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/rules/registry.h"
#include "support/table.h"
#include "support/text.h"

namespace dft::annotate {
namespace {

std::size_t count_of(const CommandResult& result, Status status) {
  return std::count_if(result.entries.begin(), result.entries.end(),
                       [status](auto& each) { return each.choice.status == status; });
}

std::size_t count_of(const CommandResult& result, Severity severity) {
  return std::count_if(result.diagnostics.begin(), result.diagnostics.end(),
                       [severity](auto& each) { return each.severity == severity; });
}

std::string place_text(const ListedFunction& entry) {
  return fmt::format("{}:{}", entry.place.file, entry.place.line);
}

Colour colour_of(Status status) {
  if (status == Status::annotated) return Colour::green;
  if (status == Status::selected) return Colour::cyan;
  return status == Status::skipped ? Colour::dim : Colour::yellow;
}

bool is_unannotated_io(const Choice& choice) {
  return choice.does_io && choice.status != Status::annotated && !choice.is_annotated_through_macro;
}

// Lists the functions that do I/O and have no span, those with a vendor's prefix first.
std::string unannotated_io_text(const CommandResult& result) {
  constexpr std::size_t most_shown = 20;
  std::vector<const ListedFunction*> unannotated;
  for (const ListedFunction& entry : result.entries) {
    if (is_unannotated_io(entry.choice)) unannotated.push_back(&entry);
  }
  if (unannotated.empty()) return {};
  const auto has_prefix = [](const ListedFunction* each) { return has_vendor_prefix(each->name); };
  std::stable_partition(unannotated.begin(), unannotated.end(), has_prefix);
  const auto with_prefix = std::count_if(unannotated.begin(), unannotated.end(), has_prefix);

  std::string text =
      counted(unannotated.size(), "I/O function") + " with no annotation in the source";
  if (with_prefix > 0) text += fmt::format(", {} of them with a vendor's prefix", with_prefix);
  text += ":\n";
  const std::size_t shown = std::min(unannotated.size(), most_shown);
  for (std::size_t index = 0; index < shown; ++index) {
    const ListedFunction& entry = *unannotated[index];
    text +=
        fmt::format("  {}  {}\n", printable(place_text(entry)), printable(entry.qualified_name));
  }
  if (shown < unannotated.size()) {
    text += fmt::format("  and {} more\n", unannotated.size() - shown);
  }
  return text;
}

std::string check_summary(const CommandResult& result, const Options& options) {
  const std::size_t errors = count_of(result, Severity::error);
  const std::size_t warnings = count_of(result, Severity::warning);
  const std::size_t notes = count_of(result, Severity::note);
  std::string text;
  if (options.fix) {
    text += fmt::format("{} {}; ", options.diff ? "would repair" : "repaired",
                        counted(result.changed_files.size(), "file"));
  }
  text += fmt::format("{}, {}, {} in {} ({} of {} annotated)\n", counted(errors, "error"),
                      counted(warnings, "warning"), counted(notes, "note"),
                      counted(result.files, "file"), result.annotated_functions,
                      counted(result.functions, "function"));
  if (options.fix && !options.diff && errors + warnings > 0) {
    text +=
        "--fix left these: each could be repaired in more than one way, "
        "or not without a risk to the program\n";
  }
  return text;
}

// The end of the counts that `list` and `apply` both give.
std::string unselected_counts(const CommandResult& result) {
  return fmt::format("{} skipped, {} unsafe, {} not understood", count_of(result, Status::skipped),
                     count_of(result, Status::unsafe), count_of(result, Status::not_understood));
}

std::string apply_summary(const CommandResult& result, const Options& options) {
  return fmt::format("{} {} and {} {} ({} annotated before, {}: see `dft-annotate list`)\n",
                     options.diff ? "would annotate" : "annotated",
                     counted(result.annotated_functions, "function"),
                     options.diff ? "change" : "changed",
                     counted(result.changed_files.size(), "file"),
                     count_of(result, Status::annotated), unselected_counts(result));
}

std::string remove_summary(const CommandResult& result, const Options& options) {
  return fmt::format("{} the annotations from {}\n", options.diff ? "would remove" : "removed",
                     counted(result.changed_files.size(), "file"));
}

}  // namespace

std::string summary_text(Subcommand subcommand, const CommandResult& result,
                         const Options& options) {
  switch (subcommand) {
    case Subcommand::check:
      return check_summary(result, options);
    case Subcommand::apply:
      return apply_summary(result, options);
    case Subcommand::remove:
      return remove_summary(result, options);
    case Subcommand::list:
      break;
  }
  return {};
}

std::string list_text(const CommandResult& result, Style style) {
  constexpr std::size_t widest_column = 44;
  constexpr std::size_t comp_width = 4;
  Table table({Column::left().at_most(widest_column), Column::left().at_most(widest_column),
               Column::left(), Column::left().exactly(comp_width), Column::left()});
  for (const ListedFunction& entry : result.entries) {
    const Choice& choice = entry.choice;
    const bool has_span = choice.status == Status::annotated || choice.status == Status::selected;
    const bool has_comp = has_span && !choice.comp.empty();
    table.add_row({place_text(entry),
                   entry.qualified_name,
                   {colour_of(choice.status), std::string(to_string(choice.status))},
                   has_comp ? choice.comp : "-",
                   choice.reason});
  }
  const std::string counts =
      fmt::format("\n{}: {} annotated, {} selected for `apply`, {}\n",
                  counted(result.entries.size(), "function"), count_of(result, Status::annotated),
                  count_of(result, Status::selected), unselected_counts(result));
  return table.render(style) + counts + unannotated_io_text(result);
}

std::string rules_text() {
  Table table({Column::left(), Column::left()});
  for (const Rule* rule : all_rules()) {
    table.add_row({std::string(rule->kind().name), std::string(rule->summary)});
  }
  return table.render();
}

}  // namespace dft::annotate
