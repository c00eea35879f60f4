#include "annotate/rewrite/editor.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/analysis/spans.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Of the statements in a function's outer block.
std::string body_indentation(const Variant& body) {
  const Text& text = body.function->file->text();
  for (StatementIndex at = body[0].child; at != no_index; at = body[at].next) {
    if (!body[at].is_label() && text.starts_line(body.begin_of(at)))
      return std::string(text.indentation(body.begin_of(at)));
  }
  return std::string(text.indentation(body.end_of(0) - 1)) +
         (contains(text.bytes(), "\n\t") ? "\t" : "  ");
}

// What one more level of indentation adds.
std::string indentation_step(const Variant& body) {
  const Text& text = body.function->file->text();
  const std::string inner = body_indentation(body);
  const std::string_view outer = text.indentation(body.end_of(0) - 1);
  return inner.size() > outer.size() && starts_with(inner, outer) ? inner.substr(outer.size())
                                                                  : "  ";
}

// Whether most of the file's `if` statements have their brace on a line of its own.
bool breaks_before_braces(const SourceFile& file) {
  int majority = 0;
  for (const Function& function : file.functions) {
    const Variant& body = function.variants.front();
    for (StatementIndex at = 1; at < body.size(); ++at) {
      if (body[at].kind != Stmt::block || body[body[at].parent].kind != Stmt::branch) continue;
      majority += file.text().starts_line(body.begin_of(at)) ? 1 : -1;
    }
  }
  return majority > 0;
}

// Each line, preceded by a space.
std::string on_one_line(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += ' ' + line;
  return text;
}

bool follows_directive(const Text& text, const Variant& body, StatementIndex statement) {
  return contains(
      text.between(body.tokens[body[statement].tokens.first - 1].end(), body.begin_of(statement)),
      "#");
}

// Whether an `if`, an `else` or a loop ends at a directive, so that what it governs depends on the
// configuration.
bool has_loose_governor(const Function& function) {
  return std::any_of(function.variants.begin(), function.variants.end(), [&](const Variant& body) {
    for (StatementIndex at = 1; at < body.size(); ++at) {
      if (body.is_unbraced(at) && follows_directive(function.file->text(), body, at)) return true;
    }
    return false;
  });
}

void add_once(Lines& lines, const Lines& added) {
  if (std::search(lines.begin(), lines.end(), added.begin(), added.end()) != lines.end()) return;
  append(lines, added);
}

}  // namespace

void Editor::note_change(Offset offset) {
  first_change_ = std::min(first_change_, offset);
  last_change_ = std::max(last_change_, offset);
}

Editor::Site& Editor::site_of(const Variant& body, StatementIndex statement) {
  note_change(body.begin_of(statement));
  Site& site = sites_[body.begin_of(statement)];
  if (site.body == nullptr ||
      (body.is_unbraced(statement) && !site.body->is_unbraced(site.statement))) {
    site.body = &body;
    site.statement = statement;
  }
  // A pragma such as `omp critical` governs the next statement as an `if` does. And the
  // configurations show every #if arm, but not every combination of them.
  site.needs_braces |=
      body.is_unbraced(statement) || (follows_directive(text_, body, statement) &&
                                      (body.has_threads || has_loose_governor(*body.function)));
  return site;
}

void Editor::before(const Variant& body, StatementIndex statement, const Lines& lines) {
  add_once(site_of(body, statement).before, lines);
}
void Editor::after(const Variant& body, StatementIndex statement, const Lines& lines) {
  add_once(site_of(body, statement).after, lines);
}

void Editor::within_return(const Variant& body, StatementIndex statement, const std::string& type,
                           const Lines& lines) {
  Site& site = site_of(body, statement);
  site.result_type = type;
  add_once(site.after, lines);
  // The variable must follow no label, and nothing may follow it in its scope, in any
  // configuration.
  const StatementIndex previous = previous_statement(body, statement);
  const bool is_last =
      body[statement].next == no_index &&
      !contains(text_.between(body.end_of(statement), body.end_of(body[statement].parent)), "#");
  const bool may_follow_label = follows_directive(text_, body, statement) ||
                                (previous != no_index && body[previous].is_label());
  site.needs_braces |= type != "void" && (!is_last || may_follow_label);
}

void Editor::at_start(const Variant& body, const Lines& lines) {
  const Offset inside = body.tokens[body.open_brace].end();
  note_change(inside);
  if (text_.ends_line(inside)) {
    edits_.insert(text_.next_line(inside), as_lines(lines, body_indentation(body), inside));
  } else {
    edits_.insert(inside, on_one_line(lines));
  }
}

void Editor::at_end(const Variant& body, const Lines& lines) {
  const Offset brace = body.end_of(0) - 1;
  note_change(brace);
  if (text_.starts_line(brace)) {
    closings_.emplace_back(text_.line_begin(brace), as_lines(lines, body_indentation(body), brace));
  } else if (body.size() > 1 && body.is_unbraced(body.size() - 1)) {
    // On the line of an unbraced `if`, compilers would call it misleading.
    closings_.emplace_back(brace, std::string(text_.line_break(brace)) +
                                      as_lines(lines, body_indentation(body), brace) +
                                      std::string(text_.indentation(brace)));
  } else {
    closings_.emplace_back(brace, on_one_line(lines).substr(1) + ' ');
  }
}

void Editor::at_line(const Variant& body, Offset line, const Lines& lines) {
  note_change(line);
  edits_.insert(line, as_lines(lines, body_indentation(body), line));
}

void Editor::add_block(Offset line, std::string_view block) {
  const std::string_view line_break = text_.line_break(line);
  std::string converted;
  if (line > text_.start() && text_.line_begin(line) != line) converted = line_break;
  for (const char c : block) {
    converted += c == '\n' ? line_break : std::string_view(&c, 1);
  }
  edits_.insert(line, std::move(converted));
}

std::string Editor::finish() {
  breaks_before_braces_ = breaks_before_braces(file_);
  for (auto& entry : sites_) {
    Site& site = entry.second;
    const bool is_return = (*site.body)[site.statement].kind == Stmt::return_;
    if (!site.result_type.empty() && is_return) keep_result(site);
    if (!site.result_type.empty() && !is_return) keep_status(site);
    if (site.needs_braces) {
      render_braced(site);
    } else {
      render_plain(site);
    }
  }
  for (auto& [offset, text] : closings_) edits_.insert(offset, std::move(text));
  return edits_.apply();
}

void Editor::keep_result(Site& site) {
  const Variant& body = *site.body;
  const TokenIndex value = body[site.statement].expression.first;
  const Token& keyword = body.tokens[value - 1];
  const bool is_adjacent = is_blank(text_.between(keyword.end(), body.tokens[value].begin()));
  const Offset end = is_adjacent ? body.tokens[value].begin() : keyword.end();
  if (site.result_type == "void") {
    edits_.replace(keyword.begin(), end, "");
    site.after.emplace_back("return;");
    return;
  }
  const std::string declaration = site.result_type + (ends_with(site.result_type, "*") ? "" : " ") +
                                  std::string(result_variable);
  // In a declaration, a comma would start the next declarator. A macro may hold one too.
  const Range expression = body[site.statement].expression;
  const bool has_comma = body.tokens.find_outside_brackets(expression, Tok::comma) != no_index ||
                         looks_like_macro(body.tokens[value].text());
  edits_.replace(keyword.begin(), end,
                 declaration + (has_comma     ? " = ("
                                : is_adjacent ? " = "
                                              : " ="));
  if (has_comma) edits_.insert(body.end_of(site.statement) - 1, ")");
  site.after.push_back("return " + std::string(result_variable) + ";");
}

void Editor::keep_status(Site& site) {
  const Variant& body = *site.body;
  const Offset begin = body.begin_of(site.statement);
  const TokenIndex name = body.sole_call(site.statement);
  const Offset end = body.tokens[name].end();
  const std::string callee = body.tokens.spell({body[site.statement].tokens.first, name + 1});
  edits_.replace(begin, end, fmt::format("{} {} = ", site.result_type, result_variable));
  site.after.push_back(fmt::format("{}({});", callee, result_variable));
}

void Editor::render_plain(const Site& site) {
  const Variant& body = *site.body;
  const Offset begin = body.begin_of(site.statement);
  const Offset end = body.end_of(site.statement);
  const bool starts_line = text_.starts_line(begin);
  if (starts_line) {
    edits_.insert(text_.line_begin(begin), as_lines(site.before, text_.indentation(begin), begin));
  } else if (!site.before.empty()) {
    edits_.insert(begin, on_one_line(site.before).substr(1) + ' ');
  }
  if (starts_line && text_.ends_line(end)) {
    edits_.insert(text_.next_line(end), as_lines(site.after, text_.indentation(begin), end));
  } else {
    edits_.insert(end, on_one_line(site.after));
  }
}

void Editor::render_braced(const Site& site) {
  const Variant& body = *site.body;
  const Offset begin = body.begin_of(site.statement);
  const Offset end = body.end_of(site.statement);
  const Token& previous = body.tokens[body[site.statement].tokens.first - 1];
  const bool is_governed = body.is_unbraced(site.statement);
  const bool shares_line = is_governed && is_blank(text_.between(previous.end(), begin));
  if (!text_.ends_line(end) || (!text_.starts_line(begin) && !shares_line)) {
    edits_.insert(begin, '{' + on_one_line(site.before) + ' ');
    edits_.insert(end, on_one_line(site.after) + " }");
    return;
  }
  const std::string line_break(text_.line_break(begin));
  const Offset governor = !is_governed                ? begin
                          : previous.is(Tok::kw_else) ? previous.begin()
                                                      : body.begin_of(body[site.statement].parent);
  const std::string outer(text_.indentation(governor));
  const std::string inner = is_governed && !shares_line ? std::string(text_.indentation(begin))
                                                        : outer + indentation_step(body);
  const std::string before = as_lines(site.before, inner, begin);
  const bool joins_governor =
      is_governed && !breaks_before_braces_ && !follows_directive(text_, body, site.statement);
  const std::string brace_line = outer + '{' + line_break;
  if (shares_line) {
    edits_.replace(previous.end(), begin,
                   (joins_governor ? " {" + line_break : line_break + brace_line) + before + inner);
  } else {
    if (joins_governor) edits_.insert(previous.end(), " {");
    edits_.insert(text_.line_begin(begin), (joins_governor ? "" : brace_line) + before);
    if (!is_governed) edits_.insert(begin, indentation_step(body));
  }
  edits_.insert(text_.next_line(end), as_lines(site.after, inner, end) + outer + '}' + line_break);
}

std::string Editor::as_lines(const Lines& lines, std::string_view indentation, Offset near) const {
  std::string text;
  for (const std::string& line : lines)
    text.append(indentation).append(line).append(text_.line_break(near));
  return text;
}

}  // namespace dft::annotate
