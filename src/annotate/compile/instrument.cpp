#include "annotate/compile/instrument.h"

#include <fmt/format.h>

#include "annotate/rewrite/edits.h"
#include "annotate/rewrite/tags.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Directly after the opening brace, or after an INIT that the author has put in the outer block.
Offset start_of_span(const Function& function) {
  const Variant& body = function.variants.front();
  Offset start = body.tokens[body.open_brace].end();
  for (const AnnotationCall& annotation : body.annotations) {
    if (annotation.kind == AnnotationKind::init) start = body.end_of(annotation.statement);
  }
  return start;
}

std::string start_line(bool is_cpp, bool is_guard_only) {
  if (is_guard_only)
    return fmt::format("DFTKIT_GUARD_ONLY_START(\"{}\");", is_cpp ? "CPP_APP" : "C_APP");
  return is_cpp ? "DFTRACER_CPP_FUNCTION();" : "DFTRACER_C_FUNCTION_START();";
}

Lines span_lines(const Function& function, const Choice& choice, const Symbols& symbols) {
  const Dialect dialect =
      function.file->is_cpp() && !choice.is_guard_only ? Dialect::cpp : Dialect::c;
  Lines lines{start_line(function.file->is_cpp(), choice.is_guard_only),
              comp_line(dialect, choice.comp)};
  if (auto line = scope_line(function, symbols, dialect, Reader::compiler))
    lines.push_back(std::move(*line));
  // After INIT, a parameter may no longer have the value that it came with.
  if (choice.comp != "cpu" && !function.has_annotation(AnnotationKind::init) &&
      !function.is_main() && !function.problem)
    append(lines, parameter_tags(function, symbols, dialect));
  return lines;
}

// exit(status), ::exit(status) or std::exit(status), but no method and no declaration
bool calls_exit(const Tokens& tokens, TokenIndex name) {
  if (!tokens[name].is("exit") || !tokens.is_call(name) || tokens.inside(name + 1).empty())
    return false;
  const Token& before = tokens[name - 1];
  if (before.is(Tok::scope)) return tokens[name - 2].is("std") || !tokens[name - 2].is(Tok::name);
  return !before.selects_member() && !before.is(Tok::name);
}

// Without the guard, DFTracer ends the trace inside exit(), and drops the spans that are still
// open.
void close_spans_at_exits(const Function& function, const Symbols& symbols, Edits& edits) {
  const Symbol* own_exit = symbols.find("exit");
  if (own_exit != nullptr && (!own_exit->functions.empty() || !own_exit->macros.empty())) return;
  if (function.has(is_constexpr) || function.has(runs_on_device)) return;
  const Variant& body = function.variants.front();
  const Range all = body.body_tokens();
  for (TokenIndex at = all.first; at < all.last; ++at) {
    if (!calls_exit(body.tokens, at)) continue;
    // Were it const, gcc would fold a literal status and warn that the variable is unused.
    edits.insert(body.tokens[at + 1].end(), "__extension__({ int dftkit_status = (");
    edits.insert(body.tokens[body.tokens.partner(at + 1)].begin(),
                 "); dftkit_close_open_spans(); dftkit_status; })");
  }
}

// The spans that a longjmp has left end where it lands. Otherwise all later work would be booked to
// them.
void close_spans_at_landings(const Tokens& tokens, Range range, Edits& edits) {
  for (TokenIndex at = range.first; at < range.last; ++at) {
    if (!tokens.is_call(at) || !is_one_of(tokens[at].text(), {"setjmp", "_setjmp", "sigsetjmp"}))
      continue;
    const TokenIndex close = tokens.partner(at + 1);
    const bool is_qualified =
        at > 0 && (tokens[at - 1].is(Tok::scope) || tokens[at - 1].selects_member());
    if (is_qualified || close >= range.last) continue;
    // In parentheses, C cannot declare it implicitly: a header that lacks it fails the copy, and
    // not the link.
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
    if (selection.needs_init(function))
      lines.emplace_back(file.is_cpp() ? "DFTRACER_CPP_INIT(NULL, NULL, NULL);"
                                       : "DFTRACER_C_INIT(NULL, NULL, NULL);");
    if (choices[index].status == Status::selected)
      append(lines, span_lines(function, choices[index], project.symbols()));
    if (!lines.empty())
      edits.insert(start_of_span(function), fmt::format(" {}", fmt::join(lines, " ")));
    if (choices[index].status != Status::unsafe)
      close_spans_at_exits(function, project.symbols(), edits);
    const Variant& body = function.variants.front();
    close_spans_at_landings(body.tokens, body.body_tokens(), edits);
  }
  for (const Macro& macro : file.parsed->macros)
    close_spans_at_landings(macro.body, {0, macro.body.size()}, edits);
  return edits.empty() ? std::nullopt : std::optional(edits.apply());
}

}  // namespace dft::annotate
