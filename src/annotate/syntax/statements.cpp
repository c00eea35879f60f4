#include "annotate/syntax/statements.h"

#include <fmt/format.h>

#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

class StatementParser {
 public:
  StatementParser(Body& body, TokenIndex open_brace, bool is_cpp, Meanings& meanings)
      : body_(body),
        tokens_(body.tokens),
        expressions_(body.tokens, is_cpp, meanings),
        at_(open_brace),
        is_cpp_(is_cpp) {}

  void run() { statement(no_index); }

 private:
  [[noreturn]] void refuse(std::string reason) const {
    throw Problem{std::move(reason), tokens_[at_].begin()};
  }

  bool accept(Tok kind) {
    if (!tokens_[at_].is(kind)) return false;
    ++at_;
    return true;
  }

  StatementIndex statement(StatementIndex parent) {
    if (++depth_ > max_nesting)
      refuse(fmt::format("statements nest more than {} deep", max_nesting));
    const StatementIndex self = open(parent);
    const Stmt kind = parts(self);
    --depth_;
    return close(self, kind);
  }

  StatementIndex open(StatementIndex parent) {
    body_.statements.push_back({Stmt::expression, {}, {at_, at_}, {at_, at_}, parent});
    return body_.size() - 1;
  }

  StatementIndex close(StatementIndex self, Stmt kind) {
    body_.statements[self].kind = kind;
    body_.statements[self].tokens.last = at_;
    return self;
  }

  // Links `child` after `previous`, and returns it.
  StatementIndex adopt(StatementIndex self, StatementIndex previous, StatementIndex child) {
    (previous == no_index ? body_.statements[self].child : body_.statements[previous].next) = child;
    return child;
  }
  StatementIndex child(StatementIndex self, StatementIndex previous = no_index) {
    return adopt(self, previous, statement(self));
  }

  void evaluates(StatementIndex self, Range range) {
    body_.statements[self].expression = range;
    body_.statements[self].effect = expressions_.effect_of(range);
  }

  void condition(StatementIndex self) {
    if (tokens_.is_call(at_) && looks_like_macro(tokens_[at_].text())) ++at_;  // `if UNLIKELY(x)`
    if (!tokens_[at_].is(Tok::open_paren)) refuse("a condition has no parentheses");
    evaluates(self, tokens_.inside(at_));
    at_ = tokens_.after(at_);
  }

  Stmt parts(StatementIndex self) {
    while (tokens_[at_].is(Tok::open_bracket) && tokens_[at_ + 1].is(Tok::open_bracket))
      at_ = tokens_.after(at_);
    const Token& first = tokens_[at_];
    if (first.is_control()) return control(self, tokens_[at_++].kind());
    if (accept(Tok::open_brace)) {
      for (StatementIndex previous = no_index; !accept(Tok::close_brace);)
        previous = child(self, previous);
      return Stmt::block;
    }
    if (first.is(Tok::none) || first.closes()) refuse("a statement is missing");
    if (!first.is(Tok::name)) return expression(self);
    if (tokens_[at_ + 1].is(Tok::colon)) {
      return label(self, at_ + 1, first.is("default") ? Stmt::default_label : Stmt::label);
    }
    if (tokens_.is_call(at_) && tokens_[tokens_.after(at_ + 1)].is(Tok::colon)) {  // `CASE(x):`
      return label(self, tokens_.after(at_ + 1), Stmt::case_label);
    }
    if (is_cpp_ && first.is("try") && tokens_[at_ + 1].is(Tok::open_brace)) return try_block(self);
    if (const auto name = annotation_macro_named(first.text()); name && tokens_.is_call(at_))
      return annotation(self, *name);
    if (const auto kind = expressions_.annotation_behind(at_)) return annotation(self, {*kind});
    return expression(self);
  }

  Stmt control(StatementIndex self, Tok keyword) {
    switch (keyword) {
      case Tok::kw_if:
        return branch(self);
      case Tok::kw_for:
      case Tok::kw_while:
      case Tok::kw_switch:
        if (tokens_[at_].is("co_await")) ++at_;
        condition(self);
        child(self);
        return keyword == Tok::kw_switch ? Stmt::selection : Stmt::loop;
      case Tok::kw_do:
        return do_loop(self);
      case Tok::kw_case:
        return label(self, expressions_.end_of_case(at_), Stmt::case_label);
      case Tok::kw_return:
        return jump(self, Stmt::return_);
      case Tok::kw_goto:
        return jump(self, Stmt::goto_);
      case Tok::kw_break:
        return jump(self, Stmt::break_);
      case Tok::kw_continue:
        return jump(self, Stmt::continue_);
      default:
        --at_;
        refuse("an 'else' follows no 'if'");
    }
  }

  Stmt branch(StatementIndex self) {
    if (tokens_[at_].is("constexpr") || tokens_[at_].is("!")) ++at_;
    tokens_[at_].is("consteval") ? void(++at_) : condition(self);
    const StatementIndex then = child(self);
    if (accept(Tok::kw_else)) child(self, then);
    return Stmt::branch;
  }

  Stmt do_loop(StatementIndex self) {
    const StatementIndex loop_body = child(self);
    const StatementIndex test = adopt(self, loop_body, open(self));
    if (!accept(Tok::kw_while)) refuse("a 'do' has no 'while'");
    condition(test);
    accept(Tok::semicolon);
    close(test, Stmt::do_condition);
    return Stmt::do_loop;
  }

  // Within a block a label stands alone, so that a long run of cases does not nest.
  Stmt label(StatementIndex self, TokenIndex colon, Stmt kind) {
    body_.statements[self].expression = {at_, at_};
    at_ = colon + 1;
    if (body_.statements[self].parent != no_index && !in_block(self)) child(self);
    return kind;
  }

  bool in_block(StatementIndex self) const {
    TokenIndex first = body_[body_[self].parent].tokens.first;
    while (tokens_[first].is(Tok::open_bracket)) first = tokens_.after(first);
    return tokens_[first].is(Tok::open_brace);
  }

  Stmt jump(StatementIndex self, Stmt kind) {
    const TokenIndex end = expressions_.end_of_value(at_);
    evaluates(self, {at_, end});
    at_ = end;
    if (!accept(Tok::semicolon)) refuse("a jump has no semicolon");
    return kind;
  }

  Stmt try_block(StatementIndex self) {
    ++at_;
    for (StatementIndex previous = child(self); tokens_[at_].is("catch");
         previous = child(self, previous)) {
      at_ = tokens_.after(at_ + 1);
    }
    return Stmt::try_block;
  }

  Stmt annotation(StatementIndex self, AnnotationMacro name) {
    // The rules follow each of these through the whole function.
    constexpr std::size_t most_followed = 1000;
    if (name.kind != AnnotationKind::end && ++followed_annotations_ > most_followed)
      refuse(fmt::format("it has more than {} spans and tags", most_followed));
    body_.statements[self].annotation = static_cast<AnnotationIndex>(body_.annotations.size());
    body_.annotations.push_back(read_annotation(tokens_, at_, name));
    body_.annotations.back().statement = self;
    const bool has_arguments = tokens_.is_call(at_);
    if (has_arguments) body_.statements[self].expression = tokens_.inside(at_ + 1);
    at_ = has_arguments ? tokens_.after(at_ + 1) : at_ + 1;
    accept(Tok::semicolon);
    return Stmt::annotation;
  }

  Stmt expression(StatementIndex self) {
    const Expressions::Extent extent = expressions_.extent_of_statement(at_);
    const Range range{at_, extent.end};
    evaluates(self, range);
    expressions_.add_statement_effect(range, body_.statements[self].effect);
    at_ = extent.end;
    if (!extent.is_head) {
      accept(Tok::semicolon);
      return Stmt::expression;
    }
    const StatementIndex governed = child(self);
    // `IF_MACRO(x) a; else b;`, unless the else belongs to an if around it.
    if (in_block(self) && accept(Tok::kw_else)) child(self, governed);
    return Stmt::macro_head;
  }

  Body& body_;
  const Tokens& tokens_;
  Expressions expressions_;
  TokenIndex at_;
  bool is_cpp_;
  std::size_t depth_ = 0;
  std::size_t followed_annotations_ = 0;
};

}  // namespace

void Effect::add_jumps(const Effect& other) {
  may_return |= other.may_return;
  may_goto |= other.may_goto;
  may_break |= other.may_break;
  may_continue |= other.may_continue;
  may_enter_case |= other.may_enter_case;
  is_opaque |= other.is_opaque;
}

TokenIndex Body::sole_call(StatementIndex statement) const {
  return statements[statement].kind == Stmt::expression
             ? sole_callee(tokens, statements[statement].expression)
             : no_index;
}

void parse_statements(Body& body, TokenIndex open_brace, bool is_cpp, Meanings& meanings) {
  try {
    if (const TokenIndex at = body.tokens.first_unpaired(); at != no_index) {
      throw Problem{fmt::format("this '{}' has no partner", body.tokens[at].text()),
                    body.tokens[at].begin()};
    }
    body.statements.reserve(body.tokens.size() / 6);
    StatementParser(body, open_brace, is_cpp, meanings).run();
  } catch (Problem& problem) {
    body.problem = std::move(problem);
    body.statements.clear();
    body.annotations.clear();
  }
}

}  // namespace dft::annotate
