#include "annotate/compile/instrument.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "annotate/rewrite/edits.h"
#include "annotate/rewrite/tags.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// A span starts directly after the opening brace, or after an INIT that the author has put in the
// outer block.
Offset start_of_span(const Function& function) {
  const Variant& body = function.variants.front();
  Offset start = body.tokens[body.open_brace].end();
  for (const AnnotationCall& annotation : body.annotations) {
    if (annotation.kind == AnnotationKind::init) start = body.end_of(annotation.statement);
  }
  return start;
}

// The span that only the guard records has the C macros in both languages.
Lines span_lines(const Function& function, const Choice& choice, const Symbols& symbols) {
  const Dialect dialect = choice.is_guard_only ? Dialect::c : dialect_of(*function.file);
  Lines lines;
  if (choice.is_guard_only) {
    const char* category = function.file->is_cpp() ? "CPP_APP" : "C_APP";
    lines.push_back(fmt::format("DFTKIT_GUARD_ONLY_START(\"{}\");", category));
  } else {
    lines.push_back(start_line(dialect));
  }
  lines.push_back(comp_line(dialect, choice.comp));
  append(lines, scope_tags(function, symbols, dialect, Reader::compiler));
  // After INIT, a parameter may no longer have the value that it came with.
  const bool may_follow_init = function.is_main() || function.has_annotation(AnnotationKind::init);
  if (choice.comp != "cpu" && !may_follow_init && !function.problem) {
    append(lines, parameter_tags(function, symbols, dialect));
  }
  return lines;
}

// The parentheses of `name(...)`.
std::pair<TokenIndex, TokenIndex> parentheses_of_call(const Tokens& tokens, TokenIndex name) {
  return {name + 1, tokens.partner(name + 1)};
}

// `exit(status)`, `::exit(status)` or `std::exit(status)`, but not `app.exit(1)` or `void
// exit(int)`
bool calls_exit(const Tokens& tokens, TokenIndex name) {
  if (!tokens[name].is("exit") || !tokens.is_call(name) || tokens.inside(name + 1).empty()) {
    return false;
  }
  const Token& before = tokens[name - 1];
  if (before.is(Tok::scope)) return tokens[name - 2].is("std") || !tokens[name - 2].is(Tok::name);
  return !before.selects_member() && !before.is(Tok::name);
}

// `setjmp(buffer)` and its like, but not `std::setjmp(buffer)` or `object.setjmp(buffer)`
bool calls_setjmp(const Tokens& tokens, TokenIndex name) {
  if (!tokens.is_call(name) ||
      !is_one_of(tokens[name].text(), {"setjmp", "_setjmp", "sigsetjmp"})) {
    return false;
  }
  const Token& before = tokens[name - 1];
  return !before.is(Tok::scope) && !before.selects_member();
}

// Without the guard, DFTracer ends the trace inside exit(), and drops the spans that are still
// open. So they are closed once the status has been evaluated.
void close_spans_at_exits(const Function& function, const Symbols& symbols, Edits& edits) {
  const Symbol* own_exit = symbols.find("exit");
  if (own_exit != nullptr && (!own_exit->functions.empty() || !own_exit->macros.empty())) return;
  if (function.has(is_constexpr) || function.has(runs_on_device)) return;
  const Variant& body = function.variants.front();
  const Range all = body.body_tokens();
  for (TokenIndex at = all.first; at < all.last; ++at) {
    if (!calls_exit(body.tokens, at)) continue;
    const auto [open, close] = parentheses_of_call(body.tokens, at);
    // If the variable were const, gcc would fold a literal status and warn that the variable is
    // unused.
    edits.insert(body.tokens[open].end(), "__extension__({ int dftkit_status = (");
    edits.insert(body.tokens[close].begin(), "); dftkit_close_open_spans(); dftkit_status; })");
  }
}

// The spans that a longjmp has left end where it lands. Otherwise all later work would be booked to
// them.
void close_spans_at_landings(const Tokens& tokens, Range range, Edits& edits) {
  for (TokenIndex at = range.first; at < range.last; ++at) {
    if (!calls_setjmp(tokens, at)) continue;
    const TokenIndex close = parentheses_of_call(tokens, at).second;
    if (close >= range.last) continue;
    // C cannot declare a name in parentheses implicitly. So with a front header that lacks the
    // function, it is the copy that fails, and not the link.
    edits.insert(tokens[at].begin(), "(dftkit_land)(");
    edits.insert(tokens[close].end(), ", __extension__ __func__)");
  }
}

}  // namespace

std::optional<std::string> instrumented(const SourceFile& file, const std::vector<Choice>& choices,
                                        const Project& project, const Selection& selection) {
  Edits edits(file.text());
  for (std::size_t index = 0; index < choices.size(); ++index) {
    const Function& function = file.functions[index];
    Lines lines;
    if (selection.needs_init(function)) lines.push_back(init_line(dialect_of(file)));
    if (choices[index].status == Status::selected) {
      append(lines, span_lines(function, choices[index], project.symbols()));
    }
    if (!lines.empty()) {
      edits.insert(start_of_span(function), fmt::format(" {}", fmt::join(lines, " ")));
    }
    if (choices[index].status != Status::unsafe) {
      close_spans_at_exits(function, project.symbols(), edits);
    }
    const Variant& body = function.variants.front();
    close_spans_at_landings(body.tokens, body.body_tokens(), edits);
  }
  for (const Macro& macro : file.parsed->macros) {
    close_spans_at_landings(macro.body, {0, macro.body.size()}, edits);
  }
  return edits.empty() ? std::nullopt : std::optional(edits.apply());
}

}  // namespace dft::annotate
