#include "annotate/rules/silencing.h"

#include <algorithm>

namespace dft::annotate {
namespace {

void skip(std::string_view& text, std::string_view bytes) {
  text.remove_prefix(std::min(text.find_first_not_of(bytes), text.size()));
}

// Takes a word such as `end-missing` off the front of the text.
std::string_view take_word(std::string_view& text) {
  skip(text, " \t");
  const std::string_view before = text;
  skip(text, "abcdefghijklmnopqrstuvwxyz-");
  return before.substr(0, before.size() - text.size());
}

}  // namespace

std::vector<std::string_view> rules_silenced_by(const Comment& comment) {
  constexpr std::string_view opening = "dft-annotate:";
  std::string_view rest = comment.text.substr(comment.text.find(opening) + opening.size());
  std::vector<std::string_view> rules;
  const std::string_view command = take_word(rest);
  if (command != "ignore") return rules;
  for (std::string_view rule = take_word(rest); !rule.empty(); rule = take_word(rest)) {
    rules.push_back(rule);
    if (rest.substr(0, 1) != ",") break;
    rest.remove_prefix(1);
  }
  return rules;
}

bool is_silenced(const SourceFile& file, Offset offset, DiagnosticId rule) {
  const Text& text = file.text();
  const std::size_t line = text.line_of(offset);
  const std::vector<Comment>& comments = file.parsed->lexed.tool_comments;
  const auto last_line = [&](const Comment& each) {
    return text.line_of(each.begin + each.text.size() - 1);
  };
  auto comment = std::partition_point(comments.begin(), comments.end(),
                                      [&](auto& each) { return last_line(each) + 1 < line; });
  for (; comment != comments.end() && last_line(*comment) <= line; ++comment) {
    const bool applies = last_line(*comment) == line || text.starts_line(comment->begin);
    const std::vector<std::string_view> rules = rules_silenced_by(*comment);
    const auto names_rule = [rule](std::string_view name) { return find_diagnostic(name) == rule; };
    if (applies && std::any_of(rules.begin(), rules.end(), names_rule)) return true;
  }
  return false;
}

}  // namespace dft::annotate
