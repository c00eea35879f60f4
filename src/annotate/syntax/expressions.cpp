#include "annotate/syntax/expressions.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Macros of widely used libraries that return from the function that uses them.
bool is_foreign_macro_that_returns(std::string_view name) {
  return starts_with_any(name, {"PetscFunctionReturn", "SETERRQ", "Py_RETURN_"});
}

// Those that return only when something has failed.
bool is_foreign_macro_that_may_return(std::string_view name) {
  return starts_with_any(name, {"PetscCall", "PetscCheck", "CHKERR", "g_return_"});
}

bool is_harmless_system_macro(std::string_view name) {
  return starts_with_any(
      name, {"FD_", "CPU_", "TAILQ_", "STAILQ_", "SLIST_", "LIST_", "TEMP_FAILURE_RETRY"});
}

// Past `(void)`, if it stands at `at`.
TokenIndex after_void_cast(const Tokens& tokens, TokenIndex at) {
  return tokens[at].is(Tok::open_paren) && tokens[at + 1].is("void") ? tokens.after(at) : at;
}

// Past `::`, `std::` or `::std::`, if one of them stands at `at`.
TokenIndex after_library_qualifier(const Tokens& tokens, TokenIndex at) {
  if (tokens[at].is(Tok::scope) && tokens[at + 1].is("std")) ++at;
  if (tokens[at].is("std") && tokens[at + 1].is(Tok::scope)) ++at;
  return tokens[at].is(Tok::scope) ? at + 1 : at;
}

// Matches the name in `Type& name`, `Type<T>& name` and `(&name)(int)`, given that `&` precedes it.
bool declares_reference(const Tokens& tokens, TokenIndex name) {
  const Token& type = tokens[name - 2];
  return type.is(Tok::name) || type.is(Tok::greater) ||
         (tokens[name + 1].is(Tok::close_paren) && tokens[name + 2].is(Tok::open_paren));
}

// Matches the name in `void name(int);`.
bool is_local_prototype(const Tokens& tokens, TokenIndex name) {
  return tokens[name - 1].is("void") && tokens.is_call(name) &&
         tokens[tokens.after_call(name)].is(Tok::semicolon);
}

// Matches the name in `name = value`, `Type name`, `Type<T> name`, `Type* name` and `Type& name`.
bool declares_variable(const Tokens& tokens, TokenIndex name) {
  const Token& before = tokens[name - 1];
  if (tokens[name + 1].is(Tok::assign)) return !before.selects_member();
  if (before.is(Tok::ampersand)) return declares_reference(tokens, name);
  const bool follows_type = before.is(Tok::star) || before.is(Tok::greater) || before.is(Tok::name);
  return follows_type && !is_local_prototype(tokens, name);
}

bool is_declared_in(const Tokens& tokens, Range range, std::string_view name) {
  for (TokenIndex at = tokens.find(range, name); at != no_index;
       at = tokens.find({at + 1, range.last}, name)) {
    if (declares_variable(tokens, at)) return true;
  }
  return false;
}

// Matches the bracket before the arguments in `(*pointer)(x)` and `table[i](x)`.
bool ends_indirect_callee(const Tokens& tokens, TokenIndex close) {
  if (!tokens[close + 1].is(Tok::open_paren)) return false;
  if (tokens[close].is(Tok::close_bracket)) return true;
  return tokens[close].is(Tok::close_paren) && tokens[tokens.partner(close) + 1].is(Tok::star);
}

// Matches the name in `object.name` and `object->name`.
bool follows_member_operator(const Tokens& tokens, TokenIndex name) {
  return tokens[name - 1].selects_member();
}

// Matches what no expression holds: a keyword such as `if`, `default:` or an annotation.
bool starts_statement(const Tokens& tokens, TokenIndex at) {
  const Token& token = tokens[at];
  if (!token.is(Tok::name)) return token.is_control();
  if (tokens[at + 1].is(Tok::colon)) return token.is("default");
  return is_annotation_call(tokens, at);
}

// Matches the brace of `name(...) {`, but not that of `typeof(x) {`.
bool is_brace_after_call(const Tokens& tokens, TokenIndex at) {
  if (!tokens[at].is(Tok::open_brace) || !tokens[at - 1].is(Tok::close_paren)) return false;
  const TokenIndex name = tokens.partner(at - 1) - 1;
  return tokens.is_call(name) && !is_operator_word(tokens[name].text());
}

// Matches `BEGIN_A BEGIN_B(x)`: one name or more, with or without arguments.
bool is_run_of_macros(const Tokens& tokens, Range range) {
  TokenIndex at = range.first;
  while (at < range.last && tokens[at].is(Tok::name)) at = tokens.after_call(at);
  return !range.empty() && at >= range.last;
}

// Matches the brace of `[&](int x) mutable {` and of `struct Local {`, in an expression that begins
// at `first`. The jumps within such a body are its own.
bool opens_lambda_or_class(const Tokens& tokens, TokenIndex brace, TokenIndex first) {
  // `f(table[i], {1, 2})`
  if (tokens[brace - 1].is(Tok::comma)) return false;
  for (TokenIndex end = brace; end > first; end = tokens.partner(end - 1)) {
    const Token& token = tokens[end - 1];
    if (token.is(Tok::close_bracket) || is_class_key(token.text())) return true;
    if (token.opens() || token.is(Tok::close_brace) || token.is(Tok::semicolon)) return false;
    if (token.is_control()) return false;
  }
  return false;
}

// A jump within an expression is a macro's argument, or stands in a GNU statement expression.
void add_jump(Tok keyword, Effect& effect) {
  if (keyword == Tok::kw_return) effect.may_return = true;
  if (keyword == Tok::kw_goto) effect.may_goto = true;
  if (keyword == Tok::kw_break) effect.may_break = true;
  if (keyword == Tok::kw_continue) effect.may_continue = true;
}

[[noreturn]] void refuse_hidden_annotation(const Token& macro) {
  Problem problem{fmt::format("it is annotated through a macro, at {}", macro.text()),
                  macro.begin()};
  problem.is_annotated_through_macro = true;
  throw problem;
}

[[noreturn]] void refuse_unbalanced_macro(const Token& macro) {
  throw Problem{fmt::format("the macro {} opens or closes a block", macro.text()), macro.begin()};
}

}  // namespace

TokenIndex sole_callee(const Tokens& tokens, Range range) {
  const TokenIndex name = after_library_qualifier(tokens, after_void_cast(tokens, range.first));
  if (name >= range.last || !tokens[name].is(Tok::name)) return no_index;
  return tokens.after_call(name) == range.last ? name : no_index;
}

bool is_shadowed(const Tokens& tokens, TokenIndex call) {
  const bool has_qualifier = tokens[call - 1].is(Tok::scope);
  if (has_qualifier) return false;
  // In a very long function, only its start and the stretch before the call are searched.
  constexpr TokenIndex stretch = 2000;
  const std::string_view name = tokens[call].text();
  const Range start{0, std::min(call, stretch + 1)};
  if (is_declared_in(tokens, start, name)) return true;
  return call > start.last &&
         is_declared_in(tokens, {std::max(start.last, call - stretch), call}, name);
}

TokenIndex first_call(const Tokens& tokens, Range range) {
  for (TokenIndex at = range.first; at < range.last; ++at) {
    if (at + 1 < range.last && ends_indirect_callee(tokens, at)) return at;
    if (!tokens.is_call(at) || is_builtin_type(tokens[at].text())) continue;
    if (!is_operator_word(tokens[at].text())) return at;
    // The operand of sizeof is not evaluated.
    at = tokens.after_call(at) - 1;
  }
  return no_index;
}

// Null unless the token is a name that bears on control flow where it stands.
const Meaning* Expressions::look_up(TokenIndex at) const {
  const Token& token = tokens_[at];
  if (!token.is(Tok::name)) return nullptr;
  const bool is_called = tokens_.is_call(at);
  if (!is_called && !meanings_.may_be_object_macro(token.text())) return nullptr;
  const Meaning* meaning = meanings_.of(token.text());
  if (meaning == nullptr || (meaning->takes_arguments && !is_called)) return nullptr;
  return meaning->is_macro || !follows_member_operator(tokens_, at) ? meaning : nullptr;
}

const Meaning* Expressions::meaning_at(TokenIndex at) {
  if (at != last_asked_) {
    last_asked_ = at;
    last_meaning_ = look_up(at);
  }
  return last_meaning_;
}

Expressions::Extent Expressions::extent_of_statement(TokenIndex first) {
  if (tokens_[first].is(Tok::name)) {
    if (const std::optional<Extent> extent = extent_of_leading_name(first)) return *extent;
  }
  return extent_to_semicolon(first);
}

// The extent of `name` or `name(...)`, if that is a statement by itself, or the head of one as in
// `FOR_EACH(x) use(x);`.
std::optional<Expressions::Extent> Expressions::extent_of_leading_name(TokenIndex name) {
  const Meaning* known = meaning_at(name);
  const Meaning meaning = known != nullptr ? *known : Meaning{};
  const bool has_arguments = meaning.takes_arguments && tokens_.is_call(name);
  const TokenIndex end = has_arguments ? tokens_.after_call(name) : name + 1;
  const Token& next = tokens_[end];
  if (next.is(Tok::semicolon) || next.is(Tok::close_brace) || next.is(Tok::kw_else)) {
    return Extent{end};
  }
  if (meaning.is_loop_head) return Extent{end, true};

  const Extent before_statement{end, !meaning.is_whole_statement};
  if (starts_statement(tokens_, end)) return before_statement;
  // `MACRO(x) name` and `MACRO {`, but neither `Type name` nor `struct {`.
  const std::string_view word = tokens_[name].text();
  const bool name_follows = next.is(Tok::name) && (has_arguments || meaning.is_whole_statement);
  const bool block_follows = next.is(Tok::open_brace) && !is_class_key(word);
  if (!name_follows && !block_follows) return std::nullopt;
  // `typeof(x) name` declares a variable.
  if (is_operator_word(word) && word != "_Pragma") return std::nullopt;
  return before_statement;
}

Expressions::Extent Expressions::extent_to_semicolon(TokenIndex first) const {
  bool assigns = false;
  for (TokenIndex at = first;; at = tokens_.after(at)) {
    const Token& token = tokens_[at];
    if (token.is(Tok::semicolon) || token.is(Tok::close_brace)) return {at};
    if (token.is(Tok::assign)) assigns = true;
    if (!is_cpp_ && !assigns && is_brace_after_call(tokens_, at)) {
      throw Problem{"it holds a nested function, or a macro that acts like one", token.begin()};
    }
    const bool statement_starts = starts_statement(tokens_, at);
    // `BEGIN_A BEGIN_B if (x)`
    if (statement_starts && !token.is(Tok::kw_else) && is_run_of_macros(tokens_, {first, at})) {
      return {at, true};
    }
    if (statement_starts || token.is(Tok::none) || token.closes()) {
      throw Problem{"a statement has no semicolon", tokens_[first].begin()};
    }
  }
}

TokenIndex Expressions::end_of_value(TokenIndex first) const {
  TokenIndex at = first;
  for (; at < tokens_.size(); at = tokens_.after(at)) {
    const Token& token = tokens_[at];
    if (token.is(Tok::semicolon) || token.closes() || token.is_control()) break;
  }
  return at;
}

TokenIndex Expressions::end_of_case(TokenIndex first) const {
  // In `case a ? b : c:`, the first colon belongs to the question mark.
  int open_questions = 0;
  for (TokenIndex at = first; at < tokens_.size(); at = tokens_.after(at)) {
    const Token& token = tokens_[at];
    if (token.is(Tok::semicolon)) break;
    if (token.is(Tok::question)) ++open_questions;
    if (!token.is(Tok::colon)) continue;
    if (open_questions == 0) return at;
    --open_questions;
  }
  throw Problem{"a 'case' has no colon", tokens_[first].begin()};
}

std::optional<AnnotationKind> Expressions::annotation_behind(TokenIndex at) {
  const Meaning* meaning = meaning_at(at);
  return meaning != nullptr ? meaning->stands_for : std::nullopt;
}

Effect Expressions::effect_of(Range range) {
  Effect effect;
  for (TokenIndex at = range.first; at < range.last; ++at) {
    const Token& token = tokens_[at];
    if (token.is(Tok::name)) {
      add_effect_of_name(at, effect);
    } else if (token.is_control()) {
      add_jump(token.kind(), effect);
    } else if (token.is(Tok::open_brace) && is_cpp_) {
      if (opens_lambda_or_class(tokens_, at, range.first)) at = tokens_.partner(at);
    }
  }
  return effect;
}

void Expressions::add_effect_of_name(TokenIndex name, Effect& effect) {
  const Meaning* meaning = meaning_at(name);
  if (is_annotation_call(tokens_, name)) refuse_hidden_annotation(tokens_[name]);
  if (meaning == nullptr) return;
  if (meaning->holds_annotations) refuse_hidden_annotation(tokens_[name]);
  if (meaning->is_unbalanced) refuse_unbalanced_macro(tokens_[name]);
  effect.add_jumps(meaning->effect);
}

void Expressions::add_statement_effect(Range range, Effect& effect) {
  const Token& first = tokens_[range.first];
  if (is_cpp_ && (first.is("throw") || first.is("co_return"))) effect.never_continues = true;
  const TokenIndex callee = sole_callee(tokens_, range);
  if (callee == no_index) return;
  const std::string_view name = tokens_[callee].text();
  if (const Meaning* meaning = meaning_at(callee)) {
    if (meaning->effect.never_continues && (meaning->is_macro || !is_shadowed(tokens_, callee))) {
      effect.never_continues = true;
    }
  } else if (is_foreign_macro_that_returns(name)) {
    effect.may_return = true;
    effect.never_continues = true;
  } else if (is_foreign_macro_that_may_return(name)) {
    effect.may_return = true;
  } else if (looks_like_macro(name) && !is_harmless_system_macro(name)) {
    effect.is_opaque = true;
  }
}

}  // namespace dft::annotate
