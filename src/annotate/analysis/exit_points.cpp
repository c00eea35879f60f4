#include "annotate/analysis/exit_points.h"

#include <algorithm>
#include <set>

#include "annotate/analysis/spans.h"
#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool calls_anything(const NameUses& calls) {
  const auto is_call = [](const NameUse& use) { return use.kind < NameUse::Kind::mention; };
  return calls.traits != 0 || std::any_of(calls.uses.begin(), calls.uses.end(), is_call);
}

// A macro without arguments can hide a call.
bool has_work(const Tokens& tokens, Range range, UseScanner& scanner) {
  return first_call(tokens, range) != no_index || calls_anything(scanner.of_range(tokens, range));
}

// Whether the tokens from `at` begin with something that is no part of a type; then `at` moves past
// it.
bool skip_specifier(const Tokens& tokens, TokenIndex& at, const Symbols& symbols, int depth) {
  const std::string_view word = tokens[at].text();
  if (is_one_of(word, {"__attribute__", "__declspec"}) && tokens.is_call(at)) {
    at = tokens.after(at + 1);
    return true;
  }
  const Symbol* symbol = depth < 4 && tokens[at].is(Tok::name) ? symbols.find(word) : nullptr;
  const auto is_specifier_macro = [&](const MacroInFile& each) {
    const Tokens& body = each.macro->body;
    TokenIndex inner = 0;
    while (inner < body.size() && skip_specifier(body, inner, symbols, depth + 1)) continue;
    return !each.macro->takes_arguments && inner == body.size();
  };
  if (!is_one_of(word, {"static", "extern", "inline", "__inline", "__inline__", "_Noreturn"}) &&
      (symbol == nullptr || symbol->macros.empty() ||
       !std::all_of(symbol->macros.begin(), symbol->macros.end(), is_specifier_macro))) {
    return false;
  }
  ++at;
  return true;
}

// A parameter or local can take the type's name, as in `node *node`.
bool is_shadowed(const Variant& variant, std::string_view type) {
  const Tokens& tokens = variant.tokens;
  for (TokenIndex at = tokens.find({variant.head.parameters, tokens.size()}, type); at != no_index;
       at = tokens.find({at + 1, tokens.size()}, type)) {
    const Token& before = tokens[at - 1];
    const Token& next = tokens[at + 1];
    const bool is_declared = next.is(Tok::assign) || next.is(Tok::semicolon) ||
                             next.is(Tok::comma) || next.is(Tok::open_bracket) ||
                             (next.closes() && (before.is(Tok::star) || before.is(Tok::name)));
    if (is_declared && !before.selects_member()) return true;
  }
  return false;
}

std::string result_type_in(const Variant& variant, const Symbols& symbols) {
  if (variant.head.nested_name) return {};
  const Tokens& tokens = variant.tokens;
  std::string type;
  int names = 0;
  bool has_builtin = false;
  for (TokenIndex at = 0; at < variant.head.name.first;) {
    if (skip_specifier(tokens, at, symbols, 0)) continue;
    const std::string_view word = tokens[at].text();
    if (!tokens[at].is(Tok::name) && !tokens[at].is(Tok::star)) return {};
    if (is_builtin_type(word)) {
      if (word == "auto") return {};
      has_builtin |= word != "const" && word != "volatile";
    } else if (tokens[at].is(Tok::name) && !is_class_key(word)) {
      const Symbol* symbol = symbols.find(word);
      const bool may_be_void =
          symbol != nullptr &&
          std::any_of(symbol->aliases.begin(), symbol->aliases.end(),
                      [](auto& alias) { return alias.base == "void" && alias.indirections == 0; });
      const bool may_be_macro = symbol == nullptr || symbol->aliases.empty()
                                    ? looks_like_macro(word) && word != "FILE"
                                    : false;
      if (may_be_void || may_be_macro || (symbol != nullptr && !symbol->macros.empty())) return {};
      if (!is_class_key(tokens[at - 1].text()) && is_shadowed(variant, word)) return {};
      ++names;
    }
    if (!type.empty() && !ends_with(type, "*")) type += ' ';
    type += word;
    ++at;
  }
  return names + (has_builtin ? 1 : 0) == 1 ? type : "";
}

}  // namespace

bool ends_program(const Project& project, const Variant& body, StatementIndex statement,
                  UseScanner& scanner) {
  const Tokens& tokens = body.tokens;
  const TokenIndex callee =
      body[statement].effect.never_continues ? body.sole_call(statement) : no_index;
  if (!tokens.is_call(callee) || body.has_threads) return false;
  const SourceFile& file = *body.function->file;
  const Range arguments = tokens.inside(callee + 1);
  // In C++, to evaluate the argument apart would run destructors that exit() skips.
  const bool is_plain =
      !has_work(tokens, arguments, scanner) && !(file.is_cpp() && tokens.contains(arguments, "("));
  if (tokens[callee].is("exit")) return is_plain || !file.is_cpp();
  // A wrapper may also jump or throw to a later END.
  const Effect& effect = body[statement].effect;
  if (effect.may_return || effect.may_goto || effect.may_break || effect.may_continue) return false;
  if (file.is_cpp() && tokens.contains({0, callee}, "try")) return false;
  // Under any other name, what never returns may be the program's main loop.
  return is_plain &&
         name_has_word(tokens[callee].text(),
                       {"exit", "quit", "finish", "terminate", "shutdown"}) &&
         (project.graph().traits(scanner.of_statement(body, statement), file) &
          (exits | jumps_out)) == exits;
}

ExitPoint exit_point_at(const Variant& body, StatementIndex statement, UseScanner& scanner) {
  if (statement == body.size()) return {&body, statement};
  if (body[statement].kind == Stmt::return_) {
    return {&body, statement, has_work(body.tokens, body[statement].expression, scanner)};
  }
  const TokenIndex callee = body.sole_call(statement);
  return {&body, statement,
          body.tokens[callee].is("exit") && !body.function->file->is_cpp() &&
              has_work(body.tokens, body.tokens.inside(callee + 1), scanner)};
}

bool can_take_lines(const Project& project, const ExitPoint& exit_point) {
  if (exit_point.is_brace()) return true;
  if (!is_in_one_arm(*exit_point.body, exit_point.statement)) return false;
  if (!exit_point.has_work || (*exit_point.body)[exit_point.statement].kind != Stmt::return_)
    return true;
  // In C++, a variable for the result would change which constructors run.
  const Function& function = *exit_point.body->function;
  return !function.file->is_cpp() && !result_type_of(function, project.symbols()).empty();
}

std::vector<ExitPoint> usable_exit_points(const Project& project,
                                          const std::vector<ExitPoint>& exit_points) {
  // Variants can differ on whether one statement has work.
  std::set<Offset> with_work;
  for (const ExitPoint& exit_point : exit_points) {
    if (exit_point.has_work) with_work.insert(exit_point.offset());
  }
  std::vector<ExitPoint> usable;
  std::optional<ExitPoint> closing_brace;
  for (ExitPoint exit_point : exit_points) {
    exit_point.has_work = with_work.count(exit_point.offset()) > 0;
    if (exit_point.is_brace()) {
      closing_brace = exit_point;
    } else if (can_take_lines(project, exit_point)) {
      usable.push_back(exit_point);
    }
  }
  if (closing_brace) usable.push_back(*closing_brace);
  return usable;
}

std::string result_type_of(const Function& function, const Symbols& symbols) {
  const std::string type = result_type_in(function.variants.front(), symbols);
  const bool agree =
      std::all_of(function.variants.begin() + 1, function.variants.end(),
                  [&](const Variant& variant) { return result_type_in(variant, symbols) == type; });
  return agree ? type : "";
}

}  // namespace dft::annotate
