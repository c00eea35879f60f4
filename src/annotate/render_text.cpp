#include "annotate/render_text.h"

#include <algorithm>

#include "annotate/rules/rule.h"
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

std::string unannotated_io_text(const CommandResult& result) {
  constexpr std::size_t most_shown = 20;
  std::vector<const ListedFunction*> lacking;
  for (const ListedFunction& entry : result.entries) {
    if (entry.choice.does_io && entry.choice.status != Status::annotated &&
        !entry.choice.is_annotated_through_macro)
      lacking.push_back(&entry);
  }
  if (lacking.empty()) return {};
  const auto others = std::stable_partition(
      lacking.begin(), lacking.end(), [](auto* each) { return has_vendor_prefix(each->name); });
  const std::string vendors =
      others == lacking.begin()
          ? ""
          : fmt::format(", {} of them with a vendor's prefix", others - lacking.begin());
  std::string text = fmt::format("{} with no annotation in the source{}:\n",
                                 counted(lacking.size(), "I/O function"), vendors);
  for (std::size_t at = 0; at < std::min(lacking.size(), most_shown); ++at) {
    text += fmt::format("  {}  {}\n", printable(place_text(*lacking[at])),
                        printable(lacking[at]->qualified_name));
  }
  return lacking.size() > most_shown
             ? text + fmt::format("  and {} more\n", lacking.size() - most_shown)
             : text;
}

}  // namespace

std::string check_summary(const CommandResult& result, const Options& options) {
  const std::string repaired =
      options.fix ? fmt::format("{} {}; ", options.diff ? "would repair" : "repaired",
                                counted(result.changed_files.size(), "file"))
                  : "";
  const bool leaves_faults =
      options.fix && !options.diff &&
      count_of(result, Severity::error) + count_of(result, Severity::warning) > 0;
  return fmt::format("{}{}, {}, {} in {} ({} of {} annotated)\n{}", repaired,
                     counted(count_of(result, Severity::error), "error"),
                     counted(count_of(result, Severity::warning), "warning"),
                     counted(count_of(result, Severity::note), "note"),
                     counted(result.files, "file"), result.annotated_functions,
                     counted(result.functions, "function"),
                     leaves_faults ? "--fix left these: each could be repaired in more than one "
                                     "way, or not without a risk to the program\n"
                                   : "");
}

std::string apply_summary(const CommandResult& result, const Options& options) {
  return fmt::format(
      "{} {} and {} {} ({} annotated before, {} skipped, {} unsafe, {} not understood: see "
      "`dft-annotate list`)\n",
      options.diff ? "would annotate" : "annotated",
      counted(result.annotated_functions, "function"), options.diff ? "change" : "changed",
      counted(result.changed_files.size(), "file"), count_of(result, Status::annotated),
      count_of(result, Status::skipped), count_of(result, Status::unsafe),
      count_of(result, Status::not_understood));
}

std::string remove_summary(const CommandResult& result, const Options& options) {
  return fmt::format("{} the annotations from {}\n", options.diff ? "would remove" : "removed",
                     counted(result.changed_files.size(), "file"));
}

std::string list_text(const CommandResult& result, Style style) {
  constexpr std::size_t widest_column = 44;
  constexpr std::size_t comp_width = 4;
  Table table({Column::left().at_most(widest_column), Column::left().at_most(widest_column),
               Column::left(), Column::left().exactly(comp_width), Column::left()});
  for (const ListedFunction& entry : result.entries) {
    const Choice& choice = entry.choice;
    const bool has_comp = choice.status <= Status::selected && !choice.comp.empty();
    table.add_row({place_text(entry),
                   entry.qualified_name,
                   {colour_of(choice.status), std::string(to_string(choice.status))},
                   has_comp ? choice.comp : "-",
                   choice.reason});
  }
  return table.render(style) +
         fmt::format(
             "\n{}: {} annotated, {} selected for `apply`, {} skipped, {} unsafe, {} not "
             "understood\n",
             counted(result.entries.size(), "function"), count_of(result, Status::annotated),
             count_of(result, Status::selected), count_of(result, Status::skipped),
             count_of(result, Status::unsafe), count_of(result, Status::not_understood)) +
         unannotated_io_text(result);
}

std::string rules_text() {
  Table table({Column::left(), Column::left()});
  for (const Rule* rule : all_rules())
    table.add_row({std::string(rule->kind().name), std::string(rule->summary)});
  return table.render();
}

}  // namespace dft::annotate
