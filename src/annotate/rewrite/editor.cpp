#include "annotate/rewrite/editor.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/analysis/spans.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

constexpr const char* default_indentation_step = "  ";

Offset closing_brace_of(const Variant& body) { return body.end_of(0) - 1; }

// The `)` of `if (x) statement`, or the `;` of `other; statement`.
const Token& token_before(const Variant& body, StatementIndex statement) {
  return body.tokens[body[statement].tokens.first - 1];
}

// The indentation of the statements in a function's outer block.
std::string body_indentation(const Variant& body) {
  const Text& text = body.function->file->text();
  for (StatementIndex at = body[0].child; at != no_index; at = body[at].next) {
    if (!body[at].is_label() && text.starts_line(body.begin_of(at))) {
      return std::string(text.indentation(body.begin_of(at)));
    }
  }
  const bool uses_tabs = contains(text.bytes(), "\n\t");
  return std::string(text.indentation(closing_brace_of(body))) +
         (uses_tabs ? "\t" : default_indentation_step);
}

// What one more level of indentation adds.
std::string indentation_step(const Variant& body) {
  const std::string inner = body_indentation(body);
  const std::string_view outer = body.function->file->text().indentation(closing_brace_of(body));
  const bool is_deeper = inner.size() > outer.size() && starts_with(inner, outer);
  return is_deeper ? inner.substr(outer.size()) : default_indentation_step;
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

// These two put all the lines on one, to follow other code or to precede it.
std::string as_suffix(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += ' ' + line;
  return text;
}

std::string as_prefix(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + ' ';
  return text;
}

bool follows_directive(const Text& text, const Variant& body, StatementIndex statement) {
  return contains(text.between(token_before(body, statement).end(), body.begin_of(statement)), "#");
}

// Whether the head of an `if`, an `else` or a loop is followed by a directive, so that its body
// depends on the configuration.
bool has_conditional_body(const Function& function) {
  return std::any_of(function.variants.begin(), function.variants.end(), [&](const Variant& body) {
    for (StatementIndex at = 1; at < body.size(); ++at) {
      if (body.is_unbraced(at) && follows_directive(function.file->text(), body, at)) return true;
    }
    return false;
  });
}

// Whether the statement may be the whole body of something, which must then cover the added lines
// too. A pragma such as `omp critical` has a body as an `if` has. And the parsed configurations
// show every #if arm, but not every combination of arms.
bool may_be_sole_body(const Text& text, const Variant& body, StatementIndex statement) {
  if (body.is_unbraced(statement)) return true;
  return follows_directive(text, body, statement) &&
         (body.has_threads || has_conditional_body(*body.function));
}

// Whether a variable can be declared in the statement's place without a block of its own. In every
// configuration it must follow no label, and nothing may follow it in its scope.
bool can_declare_at(const Text& text, const Variant& body, StatementIndex statement) {
  const std::string_view rest_of_block =
      text.between(body.end_of(statement), body.end_of(body[statement].parent));
  const bool is_last = body[statement].next == no_index && !contains(rest_of_block, "#");
  const StatementIndex previous = previous_statement(body, statement);
  const bool follows_label = previous != no_index && body[previous].is_label();
  return is_last && !follows_label && !follows_directive(text, body, statement);
}

// Where the `if`, `else` or loop begins that has this statement as its whole body.
Offset head_of(const Variant& body, StatementIndex statement) {
  const Token& previous = token_before(body, statement);
  return previous.is(Tok::kw_else) ? previous.begin() : body.begin_of(body[statement].parent);
}

// `log(), value` or `MACRO(x)`. In a declaration, such a comma would start the next declarator.
bool may_hold_comma_operator(const Tokens& tokens, Range expression) {
  return tokens.find_outside_brackets(expression, Tok::comma) != no_index ||
         looks_like_macro(tokens[expression.first].text());
}

// `int dftkit_result` or `char *dftkit_result`
std::string result_declaration(const std::string& type) {
  return fmt::format("{}{}{}", type, ends_with(type, "*") ? "" : " ", result_variable);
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
  // Of the variants that ask, one in which the statement is unbraced decides the layout.
  const bool is_new = site.body == nullptr;
  if (is_new || (body.is_unbraced(statement) && !site.body->is_unbraced(site.statement))) {
    site.body = &body;
    site.statement = statement;
  }
  if (may_be_sole_body(text_, body, statement)) site.needs_braces = true;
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
  if (type != "void" && !can_declare_at(text_, body, statement)) site.needs_braces = true;
}

void Editor::at_start(const Variant& body, const Lines& lines) {
  const Offset inside = body.tokens[body.open_brace].end();
  note_change(inside);
  if (text_.ends_line(inside)) {
    edits_.insert(text_.next_line(inside), as_lines(lines, body_indentation(body), inside));
  } else {
    edits_.insert(inside, as_suffix(lines));
  }
}

void Editor::at_end(const Variant& body, const Lines& lines) {
  const Offset brace = closing_brace_of(body);
  const bool ends_unbraced = body.size() > 1 && body.is_unbraced(body.size() - 1);
  note_change(brace);
  if (text_.starts_line(brace)) {
    closings_.emplace_back(text_.line_begin(brace), as_lines(lines, body_indentation(body), brace));
  } else if (ends_unbraced) {
    // On the line of an unbraced `if`, compilers would call it misleading.
    closings_.emplace_back(brace, std::string(text_.line_break(brace)) +
                                      as_lines(lines, body_indentation(body), brace) +
                                      std::string(text_.indentation(brace)));
  } else {
    closings_.emplace_back(brace, as_prefix(lines));
  }
}

void Editor::at_line(const Variant& body, Offset line, const Lines& lines) {
  note_change(line);
  edits_.insert(line, as_lines(lines, body_indentation(body), line));
}

void Editor::add_block(Offset line, std::string_view block) {
  const std::string_view line_break = text_.line_break(line);
  std::string converted;
  // The last line of a file may lack its line break.
  if (line > text_.start() && text_.line_begin(line) != line) converted = line_break;
  for (const char c : block) {
    converted += c == '\n' ? line_break : std::string_view(&c, 1);
  }
  edits_.insert(line, std::move(converted));
}

std::string Editor::finish() {
  breaks_before_braces_ = breaks_before_braces(file_);
  for (auto& [offset, site] : sites_) {
    const bool is_split = !site.result_type.empty();
    if (is_split && (*site.body)[site.statement].kind == Stmt::return_) {
      split_return(site);
    } else if (is_split) {
      split_exit(site);
    }
    if (site.needs_braces) {
      render_braced(site);
    } else {
      render_plain(site);
    }
  }
  for (auto& [offset, text] : closings_) edits_.insert(offset, std::move(text));
  return edits_.apply();
}

// `return value;` becomes `T dftkit_result = value;`, and the added lines end with the return.
void Editor::split_return(Site& site) {
  const Variant& body = *site.body;
  const Range value = body[site.statement].expression;
  const Token& keyword = body.tokens[body[site.statement].tokens.first];
  const Offset value_begin = body.tokens[value.first].begin();
  // A comment or a line break after the keyword stays.
  const bool is_adjacent = is_blank(text_.between(keyword.end(), value_begin));
  const Offset keyword_end = is_adjacent ? value_begin : keyword.end();
  if (site.result_type == "void") {
    edits_.replace(keyword.begin(), keyword_end, "");
    site.after.emplace_back("return;");
    return;
  }
  std::string declaration = result_declaration(site.result_type) + " =";
  if (may_hold_comma_operator(body.tokens, value)) {
    declaration += " (";
    const Offset semicolon = site.end() - 1;
    edits_.insert(semicolon, ")");
  } else if (is_adjacent) {
    declaration += ' ';
  }
  edits_.replace(keyword.begin(), keyword_end, declaration);
  site.after.push_back(fmt::format("return {};", result_variable));
}

// `exit(status);` becomes `int dftkit_result = (status);`, and the added lines end with the call.
void Editor::split_exit(Site& site) {
  const Variant& body = *site.body;
  const TokenIndex name = body.sole_call(site.statement);
  const std::string callee = body.tokens.spell({body[site.statement].tokens.first, name + 1});
  edits_.replace(site.begin(), body.tokens[name].end(),
                 result_declaration(site.result_type) + " = ");
  site.after.push_back(fmt::format("{}({});", callee, result_variable));
}

void Editor::render_plain(const Site& site) {
  const Offset begin = site.begin();
  const Offset end = site.end();
  const bool starts_line = text_.starts_line(begin);
  if (starts_line) {
    edits_.insert(text_.line_begin(begin), as_lines(site.before, text_.indentation(begin), begin));
  } else if (!site.before.empty()) {
    edits_.insert(begin, as_prefix(site.before));
  }
  if (starts_line && text_.ends_line(end)) {
    edits_.insert(text_.next_line(end), as_lines(site.after, text_.indentation(begin), end));
  } else {
    edits_.insert(end, as_suffix(site.after));
  }
}

// A statement in the middle of other code gets its braces and its additions on the same line.
void Editor::render_braced(const Site& site) {
  const Variant& body = *site.body;
  const Offset head_end = token_before(body, site.statement).end();
  // if (x) return;
  const bool shares_line =
      body.is_unbraced(site.statement) && is_blank(text_.between(head_end, site.begin()));
  if (text_.ends_line(site.end()) && (shares_line || text_.starts_line(site.begin()))) {
    render_braced_on_lines(site, shares_line);
  } else {
    edits_.insert(site.begin(), '{' + as_suffix(site.before) + ' ');
    edits_.insert(site.end(), as_suffix(site.after) + " }");
  }
}

// `shares_line` says that the statement stands on the line of its `if`, `else` or loop.
void Editor::render_braced_on_lines(const Site& site, bool shares_line) {
  const Variant& body = *site.body;
  const Offset begin = site.begin();
  const Offset head_end = token_before(body, site.statement).end();
  const bool has_head = body.is_unbraced(site.statement);
  const bool is_indented = has_head && !shares_line;
  const std::string outer(text_.indentation(has_head ? head_of(body, site.statement) : begin));
  const std::string inner =
      is_indented ? std::string(text_.indentation(begin)) : outer + indentation_step(body);
  const std::string line_break(text_.line_break(begin));
  const std::string brace_line = outer + '{' + line_break;
  const std::string before = as_lines(site.before, inner, begin);
  const bool brace_joins_head =
      has_head && !breaks_before_braces_ && !follows_directive(text_, body, site.statement);

  if (shares_line) {
    const std::string opening = brace_joins_head ? " {" + line_break : line_break + brace_line;
    edits_.replace(head_end, begin, opening + before + inner);
  } else if (brace_joins_head) {
    edits_.insert(head_end, " {");
    edits_.insert(text_.line_begin(begin), before);
  } else {
    edits_.insert(text_.line_begin(begin), brace_line + before);
    if (!has_head) edits_.insert(begin, indentation_step(body));
  }
  const std::string after = as_lines(site.after, inner, site.end());
  edits_.insert(text_.next_line(site.end()), after + outer + '}' + line_break);
}

std::string Editor::as_lines(const Lines& lines, std::string_view indentation, Offset near) const {
  std::string text;
  for (const std::string& line : lines) {
    text.append(indentation).append(line).append(text_.line_break(near));
  }
  return text;
}

}  // namespace dft::annotate
