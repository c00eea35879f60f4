#include "annotate/analysis/exit_points.h"

#include <algorithm>
#include <optional>
#include <set>

#include "annotate/analysis/call_patterns.h"
#include "annotate/analysis/statement_queries.h"
#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool calls_anything(const NameUses& calls) {
  const auto is_call = [](const NameUse& use) { return use.runs_code(); };
  return calls.traits != 0 || std::any_of(calls.uses.begin(), calls.uses.end(), is_call);
}

// A macro without arguments can hide a call.
bool has_work(const Tokens& tokens, Range range, UseScanner& scanner) {
  return first_call(tokens, range) != no_index || calls_anything(scanner.of_range(tokens, range));
}

// Macros that stand for specifiers are followed this deep.
constexpr int deepest_specifier_macro = 4;

TokenIndex after_specifiers(const Tokens& tokens, TokenIndex at, const Symbols& symbols, int depth);

// EXPORT, after `#define EXPORT extern __attribute__((visibility("default")))`
bool is_specifier_macro(const Token& token, const Symbols& symbols, int depth) {
  if (depth >= deepest_specifier_macro || !token.is(Tok::name)) return false;
  const Symbol* symbol = symbols.find(token.text());
  if (symbol == nullptr || symbol->macros.empty()) return false;
  return std::all_of(symbol->macros.begin(), symbol->macros.end(), [&](const MacroInFile& each) {
    const Tokens& body = each.macro->body;
    return !each.macro->takes_arguments &&
           after_specifiers(body, 0, symbols, depth + 1) == body.size();
  });
}

// The token after `static inline __attribute__((cold))`, which is all no part of a type.
TokenIndex after_specifiers(const Tokens& tokens, TokenIndex at, const Symbols& symbols,
                            int depth) {
  while (true) {
    const std::string_view word = tokens[at].text();
    if (is_one_of(word, {"__attribute__", "__declspec"}) && tokens.is_call(at)) {
      at = tokens.after(at + 1);
    } else if (is_one_of(word,
                         {"static", "extern", "inline", "__inline", "__inline__", "_Noreturn"}) ||
               is_specifier_macro(tokens[at], symbols, depth)) {
      ++at;
    } else {
      return at;
    }
  }
}

// `name = x`, `name;`, `name,`, `name[`, or the last parameter in `(Type* name)`
bool may_declare_variable(const Tokens& tokens, TokenIndex name) {
  if (is_member(tokens, name)) return false;
  const Token& before = tokens[name - 1];
  const Token& next = tokens[name + 1];
  if (next.closes()) return before.is(Tok::star) || before.is(Tok::name);
  return next.is(Tok::assign) || next.is(Tok::semicolon) || next.is(Tok::comma) ||
         next.is(Tok::open_bracket);
}

// A parameter or local can take the type's name, as in `node *node`.
bool is_shadowed(const Variant& variant, std::string_view type) {
  const Tokens& tokens = variant.tokens;
  for (TokenIndex at = variant.head.parameters; at < tokens.size(); ++at) {
    if (tokens[at].is(type) && may_declare_variable(tokens, at)) return true;
  }
  return false;
}

// struct name
bool is_tag_name(const Tokens& tokens, TokenIndex name) {
  return is_class_key(tokens[name - 1].text());
}

// Whether the name may stand for void or be a macro, so that no variable can be declared with it.
bool is_uncertain_type(std::string_view name, const Symbols& symbols) {
  const Symbol* symbol = symbols.find(name);
  if (symbol != nullptr && !symbol->macros.empty()) return true;
  if (symbol == nullptr || symbol->aliases.empty()) return looks_like_macro(name) && name != "FILE";
  return std::any_of(symbol->aliases.begin(), symbol->aliases.end(), [](const TypeName& alias) {
    return alias.base == "void" && alias.indirections == 0;
  });
}

// The `const char *` of `static const char *name(...)`. It is empty unless the tokens before the
// function's name are specifiers, stars and just one type.
std::string result_type_in(const Variant& variant, const Symbols& symbols) {
  if (variant.head.nested_name) return {};
  const Tokens& tokens = variant.tokens;
  std::string type;
  int named_types = 0;
  bool has_builtin_type = false;
  for (TokenIndex at = after_specifiers(tokens, 0, symbols, 0); at < variant.head.name.first;
       at = after_specifiers(tokens, at + 1, symbols, 0)) {
    const std::string_view word = tokens[at].text();
    if ((!tokens[at].is(Tok::name) && !tokens[at].is(Tok::star)) || word == "auto") return {};
    if (is_builtin_type(word)) {
      has_builtin_type |= word != "const" && word != "volatile";
    } else if (tokens[at].is(Tok::name) && !is_class_key(word)) {
      if (is_uncertain_type(word, symbols)) return {};
      if (!is_tag_name(tokens, at) && is_shadowed(variant, word)) return {};
      ++named_types;
    }
    if (!type.empty() && !ends_with(type, "*")) type += ' ';
    type += word;
  }
  const int types = named_types + (has_builtin_type ? 1 : 0);
  return types == 1 ? type : "";
}

// do_exit(1), if it leads to exit() and to nothing that could come back to a later END.
bool calls_exit_wrapper(const Project& project, const Variant& body, StatementIndex statement,
                        UseScanner& scanner) {
  const Effect& effect = body[statement].effect;
  if (effect.may_return || effect.may_goto || effect.may_break || effect.may_continue) return false;
  const SourceFile& file = *body.function->file;
  const TokenIndex callee = body.sole_call(statement);
  if (file.is_cpp() && body.tokens.contains({0, callee}, "try")) return false;
  // Under any other name, what never returns may be the program's main loop.
  if (!name_has_word(body.tokens[callee].text(),
                     {"exit", "quit", "finish", "terminate", "shutdown"})) {
    return false;
  }
  const Traits traits = project.graph().traits(scanner.of_statement(body, statement), file);
  return (traits & exits) != 0 && (traits & jumps_out) == 0;
}

}  // namespace

bool ends_program(const Project& project, const Variant& body, StatementIndex statement,
                  UseScanner& scanner) {
  if (!body[statement].effect.never_continues || body.has_threads) return false;
  const Tokens& tokens = body.tokens;
  const TokenIndex callee = body.sole_call(statement);
  if (!tokens.is_call(callee)) return false;
  const bool is_cpp = body.function->file->is_cpp();
  const Range arguments = arguments_of(tokens, callee);
  // In C++, to evaluate the argument apart would run destructors that exit() skips.
  const bool has_plain_arguments =
      !has_work(tokens, arguments, scanner) && !(is_cpp && tokens.contains(arguments, "("));
  if (tokens[callee].is("exit")) return has_plain_arguments || !is_cpp;
  return has_plain_arguments && calls_exit_wrapper(project, body, statement, scanner);
}

ExitPoint exit_point_at(const Variant& body, StatementIndex statement, UseScanner& scanner) {
  ExitPoint exit_point{&body, statement};
  if (exit_point.is_brace()) return exit_point;
  if (body[statement].kind == Stmt::return_) {
    exit_point.has_work = has_work(body.tokens, body[statement].expression, scanner);
    return exit_point;
  }
  const TokenIndex callee = body.sole_call(statement);
  if (body.tokens[callee].is("exit") && !body.function->file->is_cpp()) {
    exit_point.has_work = has_work(body.tokens, arguments_of(body.tokens, callee), scanner);
  }
  return exit_point;
}

bool can_take_lines(const Project& project, const ExitPoint& exit_point) {
  if (exit_point.is_brace()) return true;
  if (!is_in_one_arm(*exit_point.body, exit_point.statement)) return false;
  if (!exit_point.has_work || (*exit_point.body)[exit_point.statement].kind != Stmt::return_) {
    return true;
  }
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
