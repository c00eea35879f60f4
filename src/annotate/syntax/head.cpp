#include "annotate/syntax/head.h"

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool could_be_attribute(std::string_view name) {
  return looks_like_macro(name) || starts_with(name, "__");
}

// Matches `extern "C" {`.
bool opens_linkage(const Tokens& tokens, TokenIndex brace) {
  return tokens[brace - 1].is(Tok::string) && tokens[brace - 2].is("extern");
}

// Matches `namespace`, but not the C of `char *namespace` or `int namespace = 1`.
bool is_namespace_keyword(const Tokens& tokens, TokenIndex at) {
  return tokens[at].is("namespace") && !tokens[at - 1].is(Tok::star) &&
         !tokens[at + 1].is(Tok::assign);
}

// Matches `LIB_NAMESPACE_START {`.
bool opens_namespace_by_macro(const Tokens& tokens, TokenIndex brace) {
  const std::string_view last = tokens[brace - 1].text();
  return looks_like_macro(last) && name_has_word(last, {"namespace", "ns"});
}

// Matches `requires {` and `requires requires (T x) {`.
bool opens_requirements(const Tokens& tokens, TokenIndex brace) {
  if (!tokens[brace - 1].is(Tok::close_paren)) return tokens[brace - 1].is("requires");
  const TokenIndex open = tokens.partner(brace - 1);
  return tokens[open - 1].is("requires") &&
         is_one_of(tokens[open - 2].text(), {"requires", "&&", "||"});
}

// Matches the first brace of `Type() : member{1} {` and of `Type() : Base<T>{1} {`.
bool opens_member_initialiser(const Tokens& tokens, TokenIndex brace) {
  return tokens[brace - 1].is(Tok::name) || tokens[brace - 1].is(Tok::greater);
}

// Matches `struct`, but not the C of `int class(void)`.
bool starts_class_specifier(const Tokens& tokens, TokenIndex at) {
  return is_class_key(tokens[at].text()) && !tokens[at + 1].is(Tok::open_paren);
}

// Matches the `class` of `enum class`.
bool follows_enum(const Tokens& tokens, TokenIndex at) { return tokens[at - 1].is("enum"); }

// Matches the parenthesis of `Type (*name` and `Type (&name`.
bool opens_declarator(const Tokens& tokens, TokenIndex open) {
  return tokens[open + 1].is(Tok::star) || tokens[open + 1].is(Tok::ampersand);
}

// The tokens of `name`, or of `~name`.
Range with_tilde(const Tokens& tokens, TokenIndex name) {
  return {tokens[name - 1].is("~") ? name - 1 : name, name + 1};
}

// Past `operator()`, or past the first token after any other `operator`.
TokenIndex after_operator_symbol(const Tokens& tokens, TokenIndex keyword) {
  return keyword + (tokens[keyword + 1].is(Tok::open_paren) ? 3 : 2);
}

// Walks a head from left to right. Macros with arguments can stand anywhere in it, so the
// function's name is the last `name(` that does not look like one, or else the very last.
// Each read function returns the token to go on from.
class HeadReader {
 public:
  HeadReader(const Tokens& tokens, Range range) : tokens_(tokens), range_(range) {}

  Head run() {
    const TokenIndex brace = range_.last;
    if (opens_linkage(tokens_, brace)) return {Head::Kind::linkage, {}};
    for (TokenIndex at = range_.first; at < brace; at = read(at)) {
      const Token& token = tokens_[at];
      if (is_namespace_keyword(tokens_, at)) return namespace_named_at(at + 1);
      if (token.is(Tok::assign)) return {};
      if (token.is(Tok::colon)) {
        // Base classes or member initialisers follow.
        if (has_function() && opens_member_initialiser(tokens_, brace)) return {};
        return finish();
      }
      if (has_function() && (token.is(Tok::arrow) || token.is("requires"))) break;
    }
    return opens_requirements(tokens_, brace) ? Head{} : finish();
  }

 private:
  bool has_function() const { return function_.parameters != no_index; }
  bool has_class_key() const { return class_key_ != no_index; }

  void set_function(Range name, TokenIndex parameters) {
    function_ = {Head::Kind::function, name, parameters};
  }
  void set_function_with_nested_name(Range name, TokenIndex parameters) {
    set_function(name, parameters);
    function_.nested_name = true;
  }

  Head namespace_named_at(TokenIndex name) const {
    return {Head::Kind::name_space, {name, tokens_[name].is(Tok::name) ? name + 1 : name}};
  }

  TokenIndex read(TokenIndex at) {
    const Token& token = tokens_[at];
    if (token.is(Tok::open_paren)) return read_parentheses(at);
    if (!token.is(Tok::name)) return tokens_.after(at);
    if (token.is("operator")) return read_operator(at);
    if (starts_class_specifier(tokens_, at)) return read_class_key(at);
    return read_name(at);
  }

  TokenIndex read_class_key(TokenIndex key) {
    if (!follows_enum(tokens_, key)) class_key_ = key;
    function_ = {};
    return key + 1;
  }

  // Reads `name` or `name<T>`, and the parentheses after it.
  TokenIndex read_name(TokenIndex name) {
    const Token& token = tokens_[name];
    TokenIndex next = name + 1;
    if (tokens_[next].is(Tok::less)) next = after_angles(tokens_, next, range_.last);
    if (!tokens_[next].is(Tok::open_paren) || is_builtin_type(token.text())) {
      if (has_class_key() && !token.is("final")) record_name_ = {name, name + 1};
      return next;
    }
    return opens_declarator(tokens_, next) ? next : read_call(name, next);
  }

  // Reads `name(...)`, which may be the function, a macro or an attribute.
  TokenIndex read_call(TokenIndex name, TokenIndex open) {
    const TokenIndex following = tokens_.after(open);
    // `struct ALIGNED(8) name`
    const bool decorates_class = has_class_key() && name == class_key_ + 1;
    if (decorates_class || is_operator_word(tokens_[name].text())) return following;
    // `PREFIX(name)(void)`
    if (tokens_[following].is(Tok::open_paren)) {
      set_function_with_nested_name({name, name + 1}, following);
      return tokens_.after(following);
    }
    if (!decorates_function(name)) set_function(with_tilde(tokens_, name), open);
    return following;
  }

  // Matches the macro in `int name(void) const NONNULL(1)`.
  bool decorates_function(TokenIndex macro) const {
    if (!has_function() || !could_be_attribute(tokens_[macro].text())) return false;
    if (could_be_attribute(tokens_[function_.name.first].text())) return false;
    for (TokenIndex at = tokens_.after(function_.parameters); at < macro; at = tokens_.after(at)) {
      const std::string_view word = tokens_[at].text();
      const bool qualifies = is_one_of(word, {"const", "override", "final", "noexcept", "&", "("});
      if (!qualifies && !could_be_attribute(word)) return false;
    }
    return true;
  }

  // Reads `(name)(int)` and `(*name(int))(char)`.
  TokenIndex read_parentheses(TokenIndex open) {
    const Range inside = tokens_.inside(open);
    const TokenIndex following = tokens_.after(open);
    const bool has_parameters = tokens_[following].is(Tok::open_paren);
    if (!has_parameters && !tokens_[following].is(Tok::open_bracket)) return following;
    if (has_parameters && inside.size() == 1) set_function_with_nested_name(inside, following);
    for (TokenIndex at = inside.first; at < inside.last; ++at) {
      if (!tokens_.is_call(at) || is_operator_word(tokens_[at].text())) continue;
      set_function_with_nested_name({at, at + 1}, at + 1);
      break;
    }
    return tokens_.after(following);
  }

  // Reads `operator==(...)`, `operator()(...)` and `operator const char*()`.
  TokenIndex read_operator(TokenIndex keyword) {
    TokenIndex open = after_operator_symbol(tokens_, keyword);
    while (open < range_.last && !tokens_[open].is(Tok::open_paren)) ++open;
    if (open >= range_.last) return keyword + 1;
    set_function({keyword, open}, open);
    return tokens_.after(open);
  }

  Head finish() const {
    if (has_function()) return function_;
    if (has_class_key()) {
      const bool is_enum = tokens_[class_key_].is("enum");
      return {is_enum ? Head::Kind::enumeration : Head::Kind::record, record_name_};
    }
    if (opens_namespace_by_macro(tokens_, range_.last)) return {Head::Kind::name_space, {}};
    return {};
  }

  const Tokens& tokens_;
  Range range_;
  Head function_;  // the best candidate so far
  TokenIndex class_key_ = no_index;
  Range record_name_;
};

}  // namespace

Head read_head(const Tokens& tokens, Range range) {
  return range.empty() ? Head{} : HeadReader(tokens, range).run();
}

bool is_macro_call(const Tokens& tokens, TokenIndex at) {
  return tokens.is_call(at) && looks_like_macro(tokens[at].text());
}

TokenIndex after_angles(const Tokens& tokens, TokenIndex at, TokenIndex limit) {
  constexpr TokenIndex longest = 2000;
  int depth = 0;
  for (TokenIndex scan = at; scan < limit && scan - at < longest; scan = tokens.after(scan)) {
    if (tokens[scan].is(Tok::semicolon) || tokens[scan].closes()) break;
    if (tokens[scan].is(Tok::less)) ++depth;
    if (!tokens[scan].is(Tok::greater)) continue;
    --depth;
    if (depth == 0) return scan + 1;
  }
  return at + 1;
}

}  // namespace dft::annotate
