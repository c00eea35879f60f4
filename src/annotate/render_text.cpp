#include "annotate/render_text.h"

#include <algorithm>

#include "annotate/rules/rule.h"

#include "support/text.h"

namespace dft::annotate {
namespace {

std::size_t count_of(const Outcome& outcome, Status status) {
  return std::count_if(outcome.entries.begin(), outcome.entries.end(),
                       [status](auto& each) { return each.choice.status == status; });
}

std::size_t count_of(const Outcome& outcome, Severity severity) {
  return std::count_if(outcome.diagnostics.begin(), outcome.diagnostics.end(),
                       [severity](auto& each) { return each.severity == severity; });
}

std::string place_text(const Entry& entry) {
  return printable(fmt::format("{}:{}", entry.place.file, entry.place.line));
}

Colour colour_of(Status status) {
  if (status == Status::annotated) return Colour::green;
  if (status == Status::selected) return Colour::cyan;
  return status == Status::skipped ? Colour::dim : Colour::yellow;
}

std::string unannotated_io_text(const Outcome& outcome) {
  constexpr std::size_t most_shown = 20;
  std::vector<const Entry*> lacking;
  for (const Entry& entry : outcome.entries) {
    if (entry.choice.does_io && entry.choice.status != Status::annotated &&
        !contains(entry.choice.reason, "annotated through"))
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
    text +=
        fmt::format("  {}  {}\n", place_text(*lacking[at]), printable(lacking[at]->qualified_name));
  }
  return lacking.size() > most_shown
             ? text + fmt::format("  and {} more\n", lacking.size() - most_shown)
             : text;
}

}  // namespace

std::string check_summary(const Outcome& outcome, const Options& options) {
  const std::string repaired =
      options.fix ? fmt::format("{} {}; ", options.diff ? "would repair" : "repaired",
                                counted(outcome.changed_files.size(), "file"))
                  : "";
  const bool leaves_faults =
      options.fix && !options.diff &&
      count_of(outcome, Severity::error) + count_of(outcome, Severity::warning) > 0;
  return fmt::format("{}{}, {}, {} in {} ({} of {} annotated)\n{}", repaired,
                     counted(count_of(outcome, Severity::error), "error"),
                     counted(count_of(outcome, Severity::warning), "warning"),
                     counted(count_of(outcome, Severity::note), "note"),
                     counted(outcome.files, "file"), outcome.annotated_functions,
                     counted(outcome.functions, "function"),
                     leaves_faults ? "--fix left these: each could be repaired in more than one "
                                     "way, or not without a risk to the program\n"
                                   : "");
}

std::string apply_summary(const Outcome& outcome, const Options& options) {
  return fmt::format(
      "{} {} and {} {} ({} annotated before, {} skipped, {} unsafe, {} not understood: see "
      "`dft-annotate list`)\n",
      options.diff ? "would annotate" : "annotated",
      counted(outcome.annotated_functions, "function"), options.diff ? "change" : "changed",
      counted(outcome.changed_files.size(), "file"), count_of(outcome, Status::annotated),
      count_of(outcome, Status::skipped), count_of(outcome, Status::unsafe),
      count_of(outcome, Status::not_understood));
}

std::string remove_summary(const Outcome& outcome, const Options& options) {
  return fmt::format("{} the annotations from {}\n", options.diff ? "would remove" : "removed",
                     counted(outcome.changed_files.size(), "file"));
}

std::string list_text(const Outcome& outcome, Style style) {
  constexpr std::size_t widest_column = 44;
  std::size_t place_width = 0;
  std::size_t name_width = 0;
  std::size_t status_width = 0;
  for (const Entry& entry : outcome.entries) {
    place_width = std::max(place_width, std::min(place_text(entry).size(), widest_column));
    name_width = std::max(name_width, std::min(entry.qualified_name.size(), widest_column));
    status_width = std::max(status_width, to_string(entry.choice.status).size());
  }
  std::string text;
  for (const Entry& entry : outcome.entries) {
    const Choice& choice = entry.choice;
    const bool has_comp = choice.status <= Status::selected && !choice.comp.empty();
    text += fmt::format("{:{}}  {:{}}  {}  {:4}  {}", place_text(entry), place_width,
                        printable(entry.qualified_name), name_width,
                        style.paint(colour_of(choice.status),
                                    fmt::format("{:{}}", to_string(choice.status), status_width)),
                        has_comp ? printable(choice.comp) : "-", printable(choice.reason));
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text +
         fmt::format(
             "\n{}: {} annotated, {} selected for `apply`, {} skipped, {} unsafe, {} not "
             "understood\n",
             counted(outcome.entries.size(), "function"), count_of(outcome, Status::annotated),
             count_of(outcome, Status::selected), count_of(outcome, Status::skipped),
             count_of(outcome, Status::unsafe), count_of(outcome, Status::not_understood)) +
         unannotated_io_text(outcome);
}

std::string rules_text() {
  std::string text;
  for (const Rule* rule : all_rules()) text += fmt::format("{:22}{}\n", rule->name, rule->summary);
  return text;
}

}  // namespace dft::annotate
