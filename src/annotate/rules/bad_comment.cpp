// A silencing comment that names no rule silences nothing, though its author believes that it does.
//
//   // dft-annotate: ignore end-mising
#include "annotate/rules/rule.h"

#include "annotate/rules/registry.h"
#include "annotate/rules/silencing.h"

namespace dft::annotate::rules {
namespace {

void check_bad_comment(FileCheck& check) {
  for (const Comment& comment : check.file.parsed->lexed.tool_comments) {
    const std::size_t opening = comment.text.find_first_not_of("/* \t");
    if (!starts_with(comment.text.substr(opening), "dft-annotate:")) continue;
    const std::vector<std::string_view> names = rules_silenced_by(comment);
    if (names.empty()) check.report(comment.begin, "this comment silences nothing");
    for (const std::string_view name : names) {
      if (!is_rule(name)) check.report(comment.begin, fmt::format("'{}' is no rule", name));
    }
  }
}

}  // namespace

extern const Rule bad_comment{DiagnosticId::bad_comment, "A silencing comment names its rules",
                              nullptr, check_bad_comment};

}  // namespace dft::annotate::rules
