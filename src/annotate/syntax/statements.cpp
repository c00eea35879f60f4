#include "annotate/syntax/statements.h"

#include <fmt/format.h>

#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

class StatementParser {
 public:
  StatementParser(Body& body, Index open_brace, bool is_cpp, Meanings& meanings)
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

  Index statement(Index parent) {
    if (++depth_ > max_nesting)
      refuse(fmt::format("statements nest more than {} deep", max_nesting));
    const Index self = open(parent);
    const Stmt kind = parts(self);
    --depth_;
    return close(self, kind);
  }

  Index open(Index parent) {
    body_.statements.push_back({Stmt::expression, {}, {at_, at_}, {at_, at_}, parent});
    return body_.size() - 1;
  }

  Index close(Index self, Stmt kind) {
    body_.statements[self].kind = kind;
    body_.statements[self].tokens.last = at_;
    return self;
  }

  // Links `child` after `previous`, and returns it.
  Index adopt(Index self, Index previous, Index child) {
    (previous == no_index ? body_.statements[self].child : body_.statements[previous].next) = child;
    return child;
  }
  Index child(Index self, Index previous = no_index) {
    return adopt(self, previous, statement(self));
  }

  void evaluates(Index self, Range range) {
    body_.statements[self].expression = range;
    body_.statements[self].effect = expressions_.effect_of(range);
  }

  void condition(Index self) {
    if (tokens_.is_call(at_) && looks_like_macro(tokens_[at_].text())) ++at_;  // `if UNLIKELY(x)`
    if (!tokens_[at_].is(Tok::open_paren)) refuse("a condition has no parentheses");
    evaluates(self, tokens_.inside(at_));
    at_ = tokens_.after(at_);
  }

  Stmt parts(Index self) {
    while (tokens_[at_].is(Tok::open_bracket) && tokens_[at_ + 1].is(Tok::open_bracket))
      at_ = tokens_.after(at_);
    const Token& first = tokens_[at_];
    if (first.is_control()) return control(self, tokens_[at_++].kind());
    if (accept(Tok::open_brace)) {
      for (Index previous = no_index; !accept(Tok::close_brace);) previous = child(self, previous);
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
    if (const auto name = mark_named(first.text()); name && tokens_.is_call(at_))
      return mark(self, *name);
    if (const auto kind = expressions_.mark_behind(at_)) return mark(self, {*kind});
    return expression(self);
  }

  Stmt control(Index self, Tok keyword) {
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

  Stmt branch(Index self) {
    if (tokens_[at_].is("constexpr") || tokens_[at_].is("!")) ++at_;
    tokens_[at_].is("consteval") ? void(++at_) : condition(self);
    const Index then = child(self);
    if (accept(Tok::kw_else)) child(self, then);
    return Stmt::branch;
  }

  Stmt do_loop(Index self) {
    const Index loop_body = child(self);
    const Index test = adopt(self, loop_body, open(self));
    if (!accept(Tok::kw_while)) refuse("a 'do' has no 'while'");
    condition(test);
    accept(Tok::semicolon);
    close(test, Stmt::do_condition);
    return Stmt::do_loop;
  }

  // Within a block a label stands alone, so that a long run of cases does not nest.
  Stmt label(Index self, Index colon, Stmt kind) {
    body_.statements[self].expression = {at_, at_};
    at_ = colon + 1;
    if (body_.statements[self].parent != no_index && !in_block(self)) child(self);
    return kind;
  }

  bool in_block(Index self) const {
    Index first = body_[body_[self].parent].tokens.first;
    while (tokens_[first].is(Tok::open_bracket)) first = tokens_.after(first);
    return tokens_[first].is(Tok::open_brace);
  }

  Stmt jump(Index self, Stmt kind) {
    const Index end = expressions_.end_of_value(at_);
    evaluates(self, {at_, end});
    at_ = end;
    if (!accept(Tok::semicolon)) refuse("a jump has no semicolon");
    return kind;
  }

  Stmt try_block(Index self) {
    ++at_;
    for (Index previous = child(self); tokens_[at_].is("catch"); previous = child(self, previous)) {
      at_ = tokens_.after(at_ + 1);
    }
    return Stmt::try_block;
  }

  Stmt mark(Index self, MarkName name) {
    // The rules follow each of these through the whole function.
    constexpr std::size_t most_followed = 1000;
    if (name.kind != MarkKind::end && ++followed_marks_ > most_followed)
      refuse(fmt::format("it has more than {} spans and tags", most_followed));
    body_.statements[self].mark = static_cast<Index>(body_.marks.size());
    body_.marks.push_back(read_mark(tokens_, at_, name));
    body_.marks.back().statement = self;
    const bool has_arguments = tokens_.is_call(at_);
    if (has_arguments) body_.statements[self].expression = tokens_.inside(at_ + 1);
    at_ = has_arguments ? tokens_.after(at_ + 1) : at_ + 1;
    accept(Tok::semicolon);
    return Stmt::mark;
  }

  Stmt expression(Index self) {
    const Expressions::Extent extent = expressions_.extent_of_statement(at_);
    const Range range{at_, extent.end};
    evaluates(self, range);
    expressions_.add_statement_effect(range, body_.statements[self].effect);
    at_ = extent.end;
    if (!extent.is_head) {
      accept(Tok::semicolon);
      return Stmt::expression;
    }
    const Index governed = child(self);
    // `IF_MACRO(x) a; else b;`, unless the else belongs to an if around it.
    if (in_block(self) && accept(Tok::kw_else)) child(self, governed);
    return Stmt::macro_head;
  }

  Body& body_;
  const Tokens& tokens_;
  Expressions expressions_;
  Index at_;
  bool is_cpp_;
  std::size_t depth_ = 0;
  std::size_t followed_marks_ = 0;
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

Index Body::sole_call(Index statement) const {
  return statements[statement].kind == Stmt::expression
             ? sole_callee(tokens, statements[statement].expression)
             : no_index;
}

void parse_statements(Body& body, Index open_brace, bool is_cpp, Meanings& meanings) {
  try {
    if (const Index at = body.tokens.first_unpaired(); at != no_index) {
      throw Problem{fmt::format("this '{}' has no partner", body.tokens[at].text()),
                    body.tokens[at].begin()};
    }
    body.statements.reserve(body.tokens.size() / 6);
    StatementParser(body, open_brace, is_cpp, meanings).run();
  } catch (Problem& problem) {
    body.problem = std::move(problem);
    body.statements.clear();
    body.marks.clear();
  }
}

}  // namespace dft::annotate
