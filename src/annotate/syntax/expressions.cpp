#include "annotate/syntax/expressions.h"

#include <fmt/format.h>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Macros of widely used libraries that return from the function that uses them.
bool is_foreign_returning_macro(std::string_view name) {
  return starts_with_any(name, {"PetscCall", "PetscCheck", "PetscFunctionReturn", "CHKERR",
                                "SETERRQ", "Py_RETURN_", "g_return_"});
}

bool is_harmless_system_macro(std::string_view name) {
  return starts_with_any(
      name, {"FD_", "CPU_", "TAILQ_", "STAILQ_", "SLIST_", "LIST_", "TEMP_FAILURE_RETRY"});
}

}  // namespace

TokenIndex sole_callee(const Tokens& tokens, Range range) {
  TokenIndex at = range.first;
  if (tokens[at].is(Tok::open_paren) && tokens[at + 1].is("void")) at = tokens.after(at);
  if (tokens[at].is(Tok::scope) && tokens[at + 1].is("std")) ++at;
  if (tokens[at].is("std") && tokens[at + 1].is(Tok::scope)) ++at;
  if (tokens[at].is(Tok::scope)) ++at;
  if (at >= range.last || !tokens[at].is(Tok::name)) return no_index;
  return (tokens.is_call(at) ? tokens.after(at + 1) : at + 1) == range.last ? at : no_index;
}

bool is_hidden(const Tokens& tokens, TokenIndex call) {
  if (tokens[call - 1].is(Tok::scope)) return false;
  constexpr TokenIndex farthest = 2000;
  const auto declares = [&](TokenIndex at) {
    if (!tokens[at].is(tokens[call].text())) return false;
    const Token& before = tokens[at - 1];
    if (tokens[at + 1].is(Tok::assign)) return !before.selects_member();
    if (before.is(Tok::ampersand))
      return tokens[at - 2].is(Tok::name) || tokens[at - 2].is(Tok::greater) ||
             (tokens[at + 1].is(Tok::close_paren) && tokens[at + 2].is(Tok::open_paren));
    const bool is_prototype =
        before.is("void") && tokens.is_call(at) && tokens[tokens.after(at + 1)].is(Tok::semicolon);
    return !is_prototype &&
           (before.is(Tok::star) || before.is(Tok::greater) || before.is(Tok::name));
  };
  // The start of the function, and the stretch before the call.
  for (TokenIndex at = 0; at < call;
       at = at == farthest ? std::max(at + 1, call - farthest) : at + 1) {
    if (declares(at)) return true;
  }
  return false;
}

TokenIndex first_call(const Tokens& tokens, Range range) {
  for (TokenIndex at = range.first; at < range.last; ++at) {
    // `(*pointer)(x)` and `table[i](x)`.
    const bool after_callee =
        tokens[at].is(Tok::close_bracket) ||
        (tokens[at].is(Tok::close_paren) && tokens[tokens.partner(at) + 1].is(Tok::star));
    if (after_callee && at + 1 < range.last && tokens[at + 1].is(Tok::open_paren)) return at;
    if (!tokens.is_call(at) || is_builtin_type(tokens[at].text())) continue;
    if (!is_operator_word(tokens[at].text())) return at;
    at = tokens.partner(at + 1);
  }
  return no_index;
}

const Meaning* Expressions::meaning_at(TokenIndex at) const {
  if (!tokens_[at].is(Tok::name)) return nullptr;
  const Meaning* meaning = meanings_.of(tokens_[at].text());
  if (meaning == nullptr || (meaning->takes_arguments && !tokens_.is_call(at))) return nullptr;
  return meaning->is_macro || !tokens_[at - 1].selects_member() ? meaning : nullptr;
}

bool Expressions::starts_statement(TokenIndex at) const {
  const Token& token = tokens_[at];
  if (token.is_control()) return true;
  if (!token.is(Tok::name)) return false;
  return (token.is("default") && tokens_[at + 1].is(Tok::colon)) ||
         (annotation_macro_named(token.text()) && tokens_.is_call(at));
}

Expressions::Extent Expressions::extent_of_statement(TokenIndex first) const {
  if (tokens_[first].is(Tok::name)) {
    const Meaning* meaning = meaning_at(first);
    const bool has_arguments =
        tokens_.is_call(first) && (meaning == nullptr || meaning->takes_arguments);
    const TokenIndex end = has_arguments ? tokens_.after(first + 1) : first + 1;
    const Token& next = tokens_[end];
    const bool complete = meaning != nullptr && meaning->is_whole_statement;
    if (next.is(Tok::semicolon) || next.is(Tok::close_brace) || next.is(Tok::kw_else)) return {end};
    if (meaning != nullptr && meaning->is_loop_head) return {end, true};
    const bool statement_follows =
        starts_statement(end) || (next.is(Tok::name) && (has_arguments || complete)) ||
        (next.is(Tok::open_brace) && !is_class_key(tokens_[first].text()));
    const bool names_type =
        is_operator_word(tokens_[first].text()) && !tokens_[first].is("_Pragma");
    if (statement_follows && (!names_type || starts_statement(end))) return {end, !complete};
  }

  bool assigns = false;
  bool only_macros = true;
  for (TokenIndex at = first;; at = tokens_.after(at)) {
    const Token& token = tokens_[at];
    if (token.is(Tok::semicolon) || token.is(Tok::close_brace)) return {at};
    assigns |= token.is(Tok::assign);
    const bool follows_call = tokens_[at - 1].is(Tok::close_paren) &&
                              tokens_.is_call(tokens_.partner(at - 1) - 1) &&
                              !is_operator_word(tokens_[tokens_.partner(at - 1) - 1].text());
    if (token.is(Tok::open_brace) && follows_call && !assigns && !is_cpp_) {
      throw Problem{"it holds a nested function, or a macro that acts like one", token.begin()};
    }
    if (token.is(Tok::none) || token.closes() || starts_statement(at)) {
      // Several macros in a row, as in `BEGIN_A BEGIN_B if (x)`.
      if (at > first && only_macros && starts_statement(at) && !token.is(Tok::kw_else))
        return {at, true};
      throw Problem{"a statement has no semicolon", tokens_[first].begin()};
    }
    only_macros &=
        token.is(Tok::name) || (token.is(Tok::open_paren) && tokens_[at - 1].is(Tok::name));
  }
}

TokenIndex Expressions::end_of_value(TokenIndex first) const {
  TokenIndex at = first;
  while (at < tokens_.size() && !tokens_[at].is(Tok::semicolon) && !tokens_[at].closes() &&
         !tokens_[at].is_control()) {
    at = tokens_.after(at);
  }
  return at;
}

TokenIndex Expressions::end_of_case(TokenIndex first) const {
  int questions = 0;
  for (TokenIndex at = first; at < tokens_.size() && !tokens_[at].is(Tok::semicolon);
       at = tokens_.after(at)) {
    if (tokens_[at].is(Tok::question)) ++questions;
    if (tokens_[at].is(Tok::colon) && questions-- == 0) return at;
  }
  throw Problem{"a 'case' has no colon", tokens_[first].begin()};
}

// The body of a lambda or a local class, whose returns are its own.
bool Expressions::opens_nested_body(TokenIndex brace, TokenIndex first) const {
  if (!is_cpp_) return false;
  for (TokenIndex at = brace - 1; at + 1 > first; --at) {
    const Token& token = tokens_[at];
    if (token.is(Tok::close_bracket) || is_class_key(token.text())) return true;
    if (token.opens() || token.is(Tok::close_brace) || token.is(Tok::semicolon) ||
        token.is_control())
      return false;
    if (token.is(Tok::comma) && at + 1 == brace) return false;
    at = tokens_.partner(at);
  }
  return false;
}

std::optional<AnnotationKind> Expressions::annotation_behind(TokenIndex at) const {
  const Meaning* meaning = meaning_at(at);
  return meaning != nullptr ? meaning->stands_for : std::nullopt;
}

Effect Expressions::effect_of(Range range) const {
  Effect effect;
  for (TokenIndex at = range.first; at < range.last; ++at) {
    const Token& token = tokens_[at];
    if (token.is(Tok::open_brace) && opens_nested_body(at, range.first)) at = tokens_.partner(at);
    // A jump within an expression is a macro's argument, or in a GNU statement expression.
    effect.may_return |= token.is(Tok::kw_return);
    effect.may_goto |= token.is(Tok::kw_goto);
    effect.may_break |= token.is(Tok::kw_break);
    effect.may_continue |= token.is(Tok::kw_continue);
    if (!token.is(Tok::name)) continue;
    const Meaning* meaning = meaning_at(at);
    if ((meaning != nullptr && meaning->holds_annotations) ||
        (annotation_macro_named(token.text()) && tokens_.is_call(at))) {
      Problem problem{fmt::format("it is annotated through a macro, at {}", token.text()),
                      token.begin()};
      problem.is_annotated_through_macro = true;
      throw problem;
    }
    if (meaning == nullptr) continue;
    if (meaning->is_unbalanced) {
      throw Problem{fmt::format("the macro {} opens or closes a block", token.text()),
                    token.begin()};
    }
    effect.add_jumps(meaning->effect);
  }
  return effect;
}

void Expressions::add_statement_effect(Range range, Effect& effect) const {
  if (is_cpp_ && (tokens_[range.first].is("throw") || tokens_[range.first].is("co_return"))) {
    effect.never_continues = true;
  }
  const TokenIndex callee = sole_callee(tokens_, range);
  if (callee == no_index) return;
  const std::string_view name = tokens_[callee].text();
  if (const Meaning* meaning = meaning_at(callee)) {
    effect.never_continues |=
        meaning->effect.never_continues && (meaning->is_macro || !is_hidden(tokens_, callee));
  } else if (is_foreign_returning_macro(name)) {
    effect.may_return = true;
    effect.never_continues =
        starts_with_any(name, {"PetscFunctionReturn", "SETERRQ", "Py_RETURN_"});
  } else if (looks_like_macro(name) && !is_harmless_system_macro(name)) {
    effect.is_opaque = true;
  }
}

}  // namespace dft::annotate
