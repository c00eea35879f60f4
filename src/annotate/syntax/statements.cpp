#include "annotate/syntax/statements.h"

#include <fmt/format.h>

#include "annotate/syntax/expressions.h"
#include "annotate/syntax/head.h"

namespace dft::annotate {
namespace {

// Matches `[[likely]]`.
bool starts_attribute(const Tokens& tokens, TokenIndex at) {
  return tokens[at].is(Tok::open_bracket) && tokens[at + 1].is(Tok::open_bracket);
}

// Matches `name:`, and `CASE(x):` too.
bool starts_label(const Tokens& tokens, TokenIndex name) {
  return tokens[tokens.after_call(name)].is(Tok::colon);
}

// Matches `try {`.
bool starts_try_block(const Tokens& tokens, TokenIndex at) {
  return tokens[at].is("try") && tokens[at + 1].is(Tok::open_brace);
}

// Each read_ function starts at at_, and leaves it past what it has read. Those that take `self`
// read the parts of that statement, and most of them return its kind.
class StatementParser {
 public:
  StatementParser(Body& body, TokenIndex open_brace, bool is_cpp, Meanings& meanings)
      : body_(body),
        tokens_(body.tokens),
        expressions_(body.tokens, is_cpp, meanings),
        at_(open_brace),
        is_cpp_(is_cpp) {}

  void run() { read_statement(no_index); }

 private:
  const Token& next() const { return tokens_[at_]; }

  [[noreturn]] void refuse(std::string reason) const {
    throw Problem{std::move(reason), next().begin()};
  }

  void skip_optional(Tok kind) {
    if (next().is(kind)) ++at_;
  }

  void expect(Tok kind, const char* reason_if_missing) {
    if (!next().is(kind)) refuse(reason_if_missing);
    ++at_;
  }

  StatementIndex begin_statement(StatementIndex parent) {
    body_.statements.push_back({Stmt::expression, {}, {at_, at_}, {at_, at_}, parent});
    return body_.size() - 1;
  }

  void end_statement(StatementIndex self, Stmt kind) {
    body_.statements[self].kind = kind;
    body_.statements[self].tokens.last = at_;
  }

  void set_expression(StatementIndex self, Range range) {
    body_.statements[self].expression = range;
    body_.statements[self].effect = expressions_.effect_of(range);
  }

  // The parent's kind is not set until its end, so its first token has to tell.
  bool is_in_block(StatementIndex self) const {
    TokenIndex first = body_[body_[self].parent].tokens.first;
    while (tokens_[first].is(Tok::open_bracket)) first = tokens_.after(first);
    return tokens_[first].is(Tok::open_brace);
  }

  StatementIndex read_statement(StatementIndex parent) {
    if (depth_ == max_nesting) {
      refuse(fmt::format("statements nest more than {} deep", max_nesting));
    }
    ++depth_;
    const StatementIndex self = begin_statement(parent);
    end_statement(self, read_parts(self));
    --depth_;
    return self;
  }

  // `previous` is the child before the new one, if there is one.
  StatementIndex read_child(StatementIndex self, StatementIndex previous = no_index) {
    const StatementIndex child = read_statement(self);
    if (previous == no_index) {
      body_.statements[self].child = child;
    } else {
      body_.statements[previous].next = child;
    }
    return child;
  }

  Stmt read_parts(StatementIndex self) {
    while (starts_attribute(tokens_, at_)) at_ = tokens_.after(at_);
    const Token& first = next();
    if (first.is_control()) return read_control(self);
    if (first.is(Tok::open_brace)) return read_block(self);
    if (first.is(Tok::none) || first.closes()) refuse("a statement is missing");
    if (!first.is(Tok::name)) return read_expression(self);
    if (starts_label(tokens_, at_)) return read_named_label(self);
    if (is_cpp_ && starts_try_block(tokens_, at_)) return read_try_block(self);
    if (const auto macro = annotation_macro_at(at_)) return read_annotation_call(self, *macro);
    return read_expression(self);
  }

  // One of DFTracer's own macros, or a project's name for INIT or FINI.
  std::optional<AnnotationMacro> annotation_macro_at(TokenIndex at) {
    const auto macro = annotation_macro_named(tokens_[at].text());
    if (macro && tokens_.is_call(at)) return macro;
    if (const auto kind = expressions_.annotation_behind(at)) return AnnotationMacro{*kind};
    return std::nullopt;
  }

  Stmt read_block(StatementIndex self) {
    ++at_;
    StatementIndex previous = no_index;
    while (!next().is(Tok::close_brace)) previous = read_child(self, previous);
    ++at_;
    return Stmt::block;
  }

  Stmt read_control(StatementIndex self) {
    const Tok keyword = next().kind();
    if (keyword == Tok::kw_else) refuse("an 'else' follows no 'if'");
    ++at_;
    switch (keyword) {
      case Tok::kw_if:
        return read_if(self);
      case Tok::kw_do:
        return read_do_loop(self);
      case Tok::kw_case:
        return read_label(self, expressions_.end_of_case(at_), Stmt::case_label);
      case Tok::kw_return:
        return read_jump(self, Stmt::return_);
      case Tok::kw_goto:
        return read_jump(self, Stmt::goto_);
      case Tok::kw_break:
        return read_jump(self, Stmt::break_);
      case Tok::kw_continue:
        return read_jump(self, Stmt::continue_);
      default:
        // `for`, `while` and `switch` have one shape.
        if (next().is("co_await")) ++at_;
        read_condition(self);
        read_child(self);
        return keyword == Tok::kw_switch ? Stmt::switch_ : Stmt::loop;
    }
  }

  // Reads the `(x)` of `if (x)`, or the `UNLIKELY(x)` of `if UNLIKELY(x)`.
  void read_condition(StatementIndex self) {
    if (is_macro_call(tokens_, at_)) ++at_;
    if (!next().is(Tok::open_paren)) refuse("a condition has no parentheses");
    set_expression(self, tokens_.inside(at_));
    at_ = tokens_.after(at_);
  }

  // Also reads `if constexpr (x)`, `if consteval` and `if !consteval`.
  Stmt read_if(StatementIndex self) {
    if (next().is("constexpr") || next().is("!")) ++at_;
    if (next().is("consteval")) {
      ++at_;
    } else {
      read_condition(self);
    }
    const StatementIndex then = read_child(self);
    read_optional_else(self, then);
    return Stmt::branch;
  }

  void read_optional_else(StatementIndex self, StatementIndex then) {
    if (!next().is(Tok::kw_else)) return;
    ++at_;
    read_child(self, then);
  }

  // The condition is a second child, because it is evaluated after the body.
  Stmt read_do_loop(StatementIndex self) {
    const StatementIndex loop_body = read_child(self);
    const StatementIndex test = begin_statement(self);
    body_.statements[loop_body].next = test;
    expect(Tok::kw_while, "a 'do' has no 'while'");
    read_condition(test);
    skip_optional(Tok::semicolon);
    end_statement(test, Stmt::do_condition);
    return Stmt::do_loop;
  }

  // Reads `name:`, `default:` or `CASE(x):`.
  Stmt read_named_label(StatementIndex self) {
    const TokenIndex colon = tokens_.after_call(at_);
    if (tokens_.is_call(at_)) return read_label(self, colon, Stmt::case_label);
    return read_label(self, colon, next().is("default") ? Stmt::default_label : Stmt::label);
  }

  // Within a block a label stands alone, so that a long run of cases does not nest.
  Stmt read_label(StatementIndex self, TokenIndex colon, Stmt kind) {
    body_.statements[self].expression = {at_, at_};
    at_ = colon + 1;
    if (body_[self].parent != no_index && !is_in_block(self)) read_child(self);
    return kind;
  }

  Stmt read_jump(StatementIndex self, Stmt kind) {
    const TokenIndex end = expressions_.end_of_value(at_);
    set_expression(self, {at_, end});
    at_ = end;
    expect(Tok::semicolon, "a jump has no semicolon");
    return kind;
  }

  // Reads `try { ... } catch (...) { ... }`, with any number of handlers.
  Stmt read_try_block(StatementIndex self) {
    ++at_;
    StatementIndex previous = read_child(self);
    while (next().is("catch")) {
      at_ = tokens_.after(at_ + 1);
      previous = read_child(self, previous);
    }
    return Stmt::try_block;
  }

  Stmt read_annotation_call(StatementIndex self, AnnotationMacro macro) {
    // The rules follow each of these through the whole function.
    constexpr std::size_t most_followed = 1000;
    if (macro.kind != AnnotationKind::end) ++followed_annotations_;
    if (followed_annotations_ > most_followed) {
      refuse(fmt::format("it has more than {} spans and tags", most_followed));
    }
    body_.statements[self].annotation = static_cast<AnnotationIndex>(body_.annotations.size());
    body_.annotations.push_back(read_annotation(tokens_, at_, macro));
    body_.annotations.back().statement = self;
    if (tokens_.is_call(at_)) body_.statements[self].expression = tokens_.inside(at_ + 1);
    at_ = tokens_.after_call(at_);
    skip_optional(Tok::semicolon);
    return Stmt::annotation;
  }

  // Reads an expression, a declaration, or a macro and the statement that it governs.
  Stmt read_expression(StatementIndex self) {
    const Expressions::Extent extent = expressions_.extent_of_statement(at_);
    const Range range{at_, extent.end};
    set_expression(self, range);
    expressions_.add_statement_effect(range, body_.statements[self].effect);
    at_ = extent.end;
    if (!extent.is_head) {
      skip_optional(Tok::semicolon);
      return Stmt::expression;
    }
    const StatementIndex governed = read_child(self);
    // `IF_MACRO(x) a; else b;`. Outside a block, the else belongs to an if around the macro.
    if (is_in_block(self)) read_optional_else(self, governed);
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
  if (statements[statement].kind != Stmt::expression) return no_index;
  return sole_callee(tokens, statements[statement].expression);
}

void parse_statements(Body& body, TokenIndex open_brace, bool is_cpp, Meanings& meanings) {
  try {
    if (const TokenIndex at = body.tokens.first_unpaired(); at != no_index) {
      throw Problem{fmt::format("this '{}' has no partner", body.tokens[at].text()),
                    body.tokens[at].begin()};
    }
    constexpr TokenIndex tokens_per_statement = 6;
    body.statements.reserve(body.tokens.size() / tokens_per_statement);
    StatementParser(body, open_brace, is_cpp, meanings).run();
  } catch (Problem& problem) {
    body.problem = std::move(problem);
    body.statements.clear();
    body.annotations.clear();
  }
}

}  // namespace dft::annotate
