#include "annotate/syntax/head.h"

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool could_be_attribute(std::string_view name) {
  return looks_like_macro(name) || starts_with(name, "__");
}

// Walks a head from left to right. Macros with arguments can stand anywhere in it, so the
// function's name is the last `name(` that does not look like one, or else the very last.
class HeadReader {
 public:
  HeadReader(const Tokens& tokens, Range range) : tokens_(tokens), range_(range) {}

  Head run() {
    const TokenIndex last = range_.last;
    if (tokens_[last - 1].is(Tok::string) && tokens_[last - 2].is("extern"))
      return {Head::Kind::linkage, {}};
    for (TokenIndex at = range_.first; at < last;) {
      const Token& token = tokens_[at];
      if (token.is("namespace") && !tokens_[at - 1].is(Tok::star) &&
          !tokens_[at + 1].is(Tok::assign)) {
        return {Head::Kind::name_space, {at + 1, tokens_[at + 1].is(Tok::name) ? at + 2 : at + 1}};
      }
      if (token.is(Tok::assign)) return {};
      if (token.is(Tok::colon)) return has_function() ? after_initialisers() : finish();
      if (has_function() && (token.is(Tok::arrow) || token.is("requires"))) break;
      at = read(at);
    }
    return opens_requirements() ? Head{} : finish();
  }

 private:
  bool has_function() const { return function_.parameters != no_index; }

  TokenIndex read(TokenIndex at) {
    const Token& token = tokens_[at];
    if (token.is(Tok::open_paren)) return read_parentheses(at);
    if (!token.is(Tok::name)) return tokens_.after(at);
    if (token.is("operator")) return read_operator(at);
    if (is_class_key(token.text()) && !tokens_[at + 1].is(Tok::open_paren)) {
      if (!tokens_[at - 1].is("enum")) class_key_ = at;
      function_ = {};
      return at + 1;
    }
    const TokenIndex next =
        tokens_[at + 1].is(Tok::less) ? after_angles(tokens_, at + 1, range_.last) : at + 1;
    if (!tokens_[next].is(Tok::open_paren) || is_builtin_type(token.text())) {
      if (class_key_ != no_index && !token.is("final")) record_name_ = {at, at + 1};
      return next;
    }
    if (tokens_[next + 1].is(Tok::star) || tokens_[next + 1].is(Tok::ampersand)) return next;
    const TokenIndex following = tokens_.after(next);
    if (is_operator_word(token.text()) || (class_key_ != no_index && at == class_key_ + 1))
      return following;
    if (tokens_[following].is(Tok::open_paren)) {
      function_ = {Head::Kind::function, {at, at + 1}, following, true};
      return tokens_.after(following);
    }
    const bool decorates = has_function() && could_be_attribute(token.text()) &&
                           !could_be_attribute(tokens_[function_.name.first].text()) &&
                           only_qualifiers_before(at);
    if (!decorates)
      function_ = {Head::Kind::function, {tokens_[at - 1].is("~") ? at - 1 : at, at + 1}, next};
    return following;
  }

  bool only_qualifiers_before(TokenIndex name) const {
    for (TokenIndex at = tokens_.after(function_.parameters); at < name; at = tokens_.after(at)) {
      const std::string_view word = tokens_[at].text();
      const bool qualifies = is_one_of(word, {"const", "override", "final", "noexcept", "&", "("});
      if (!qualifies && !could_be_attribute(word)) return false;
    }
    return true;
  }

  // `(name)(int)` and `(*name(int))(char)`.
  TokenIndex read_parentheses(TokenIndex open) {
    const Range inside = tokens_.inside(open);
    const TokenIndex following = tokens_.after(open);
    if (!tokens_[following].is(Tok::open_paren) && !tokens_[following].is(Tok::open_bracket))
      return following;
    if (inside.size() == 1 && tokens_[following].is(Tok::open_paren)) {
      function_ = {Head::Kind::function, inside, following, true};
    }
    for (TokenIndex at = inside.first; at < inside.last; ++at) {
      if (!tokens_.is_call(at) || is_operator_word(tokens_[at].text())) continue;
      function_ = {Head::Kind::function, {at, at + 1}, at + 1, true};
      break;
    }
    return tokens_.after(following);
  }

  TokenIndex read_operator(TokenIndex keyword) {
    TokenIndex at = keyword + (tokens_[keyword + 1].is(Tok::open_paren) ? 3 : 2);
    while (at < range_.last && !tokens_[at].is(Tok::open_paren)) ++at;
    if (at >= range_.last) return keyword + 1;
    function_ = {Head::Kind::function, {keyword, at}, at};
    return tokens_.after(at);
  }

  // In `Type() : member{1} {`, only the second brace opens the body.
  Head after_initialisers() const {
    const Token& before = tokens_[range_.last - 1];
    return before.is(Tok::name) || before.is(Tok::greater) ? Head{} : function_;
  }

  bool opens_requirements() const {
    const TokenIndex before = range_.last - 1;
    if (!tokens_[before].is(Tok::close_paren)) return tokens_[before].is("requires");
    const TokenIndex open = tokens_.partner(before);
    return tokens_[open - 1].is("requires") &&
           is_one_of(tokens_[open - 2].text(), {"requires", "&&", "||"});
  }

  Head finish() const {
    if (has_function()) return function_;
    // `LIB_NAMESPACE_START {`
    const std::string_view last = tokens_[range_.last - 1].text();
    if (class_key_ == no_index && looks_like_macro(last) &&
        name_has_word(last, {"namespace", "ns"}))
      return {Head::Kind::name_space, {}};
    if (class_key_ == no_index) return {};
    return {tokens_[class_key_].is("enum") ? Head::Kind::enumeration : Head::Kind::record,
            record_name_};
  }

  const Tokens& tokens_;
  Range range_;
  Head function_;
  TokenIndex class_key_ = no_index;
  Range record_name_;
};

}  // namespace

Head read_head(const Tokens& tokens, Range range) {
  return range.empty() ? Head{} : HeadReader(tokens, range).run();
}

TokenIndex after_angles(const Tokens& tokens, TokenIndex at, TokenIndex limit) {
  constexpr TokenIndex longest = 2000;
  int depth = 0;
  for (TokenIndex scan = at; scan < limit && scan - at < longest; scan = tokens.after(scan)) {
    if (tokens[scan].is(Tok::semicolon) || tokens[scan].closes()) break;
    if (tokens[scan].is(Tok::less)) ++depth;
    if (tokens[scan].is(Tok::greater) && --depth == 0) return scan + 1;
  }
  return at + 1;
}

}  // namespace dft::annotate
