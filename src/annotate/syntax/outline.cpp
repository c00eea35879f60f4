#include "annotate/syntax/outline.h"

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

class OutlineReader {
 public:
  OutlineReader(const Tokens& tokens, bool is_cpp) : tokens_(tokens), is_cpp_(is_cpp) {}

  Outline run() {
    read_scope({0, tokens_.size()}, {});
    return std::move(out_);
  }

 private:
  struct Scope {
    std::string_view name;
    bool is_class = false;
    bool in_namespace = false;
    bool is_nested = false;
  };

  void read_scope(Range range, const Scope& scope) {
    TokenIndex start = range.first;  // of the current declaration
    TokenIndex head = start;         // of the part of it that a brace may belong to
    const auto next_declaration = [&](TokenIndex at) {
      if (!scope.is_nested)
        out_.enclosed.emplace_back(tokens_[start].begin(), tokens_[at - 1].end());
      start = head = at;
    };
    bool initialises = false;
    for (TokenIndex at = range.first; at < range.last; at = tokens_.after(at)) {
      const Token& token = tokens_[at];
      if (token.is(Tok::semicolon)) {
        if (at > head)
          out_.declarations.push_back({{head, at}, scope.name, scope.is_class, scope.in_namespace});
        next_declaration(at + 1);
        initialises = false;
      } else if (token.is(Tok::close_brace) ||
                 (scope.is_class && token.is(Tok::colon) && ends_access_label(at))) {
        next_declaration(at + 1);
      } else if (token.is("template") && tokens_[at + 1].is(Tok::less)) {
        at = after_angles(tokens_, at + 1, range.last) - 1;
      } else if (token.is(Tok::assign)) {
        initialises |= !tokens_[at - 1].is("operator") && !tokens_[at - 2].is("operator");
      } else if (token.is(Tok::open_brace) && !initialises) {
        const TokenIndex end = read_braces({head, at}, scope);
        if (end == no_index) continue;
        next_declaration(end);
        at = end - 1;
      }
    }
  }

  bool ends_access_label(TokenIndex colon) const {
    const Token& before = tokens_[colon - 2];
    const bool stands_alone =
        before.is(Tok::semicolon) || before.is(Tok::open_brace) || before.is(Tok::close_brace);
    return (stands_alone && looks_like_macro(tokens_[colon - 1].text())) ||
           is_one_of(tokens_[colon - 1].text(),
                     {"public", "private", "protected", "slots", "signals", "Q_SLOTS"});
  }

  // Returns the end of the construct, or no_index if its declaration goes on to a semicolon.
  TokenIndex read_braces(Range before, const Scope& scope) {
    const TokenIndex open = before.last;
    if (before.empty()) return read_old_style(open, scope);
    constexpr TokenIndex longest_head = 5000;
    const Head head = before.size() < longest_head ? read_head(tokens_, before) : Head{};
    const std::string_view name = head.name.empty() ? "" : tokens_[head.name.first].text();
    switch (head.kind) {
      case Head::Kind::name_space:
      case Head::Kind::linkage:
        read_scope(tokens_.inside(open),
                   {name, false, scope.in_namespace || head.kind == Head::Kind::name_space, true});
        return tokens_.after(open);
      case Head::Kind::record:
        if (const TokenIndex colon = tokens_.find_outside_brackets(before, Tok::colon);
            colon != no_index && colon + 1 < open) {
          out_.declarations.push_back({{colon + 1, open}, name, true, scope.in_namespace, true});
        }
        read_scope(tokens_.inside(open), {name, true, scope.in_namespace, true});
        return no_index;
      case Head::Kind::function:
        // `REGISTER(x)` needs no semicolon, and then seems to be part of the next head.
        if (tokens_.is_call(before.first) && before.first != head.name.first &&
            looks_like_macro(tokens_[before.first].text())) {
          out_.declarations.push_back({{before.first, tokens_.after(before.first + 1)},
                                       scope.name,
                                       scope.is_class,
                                       scope.in_namespace});
        }
        return add_definition(before, head, scope);
      default:
        return no_index;
    }
  }

  TokenIndex add_definition(Range before, const Head& head, const Scope& scope,
                            bool old_style = false) {
    const TokenIndex open = before.last;
    TokenIndex end = tokens_.after(open);
    while (tokens_[end].is("catch") && tokens_[end + 1].is(Tok::open_paren))
      end = tokens_.after(tokens_.after(end + 1));
    end = std::min(end, tokens_.size());
    out_.definitions.push_back(
        {{before.first, end}, head, open, owner_of(head, scope), scope.is_class, old_style});
    if (is_cpp_) read_local_classes(tokens_.inside(open));
    return end;
  }

  std::string_view owner_of(const Head& head, const Scope& scope) const {
    TokenIndex at = head.name.first - 1;
    if (!tokens_[at].is(Tok::scope)) return scope.name;
    for (int depth = 0; tokens_[--at].kind() != Tok::none;) {
      if (tokens_[at].is(Tok::greater)) ++depth;
      if (depth == 0 || tokens_[at].is(Tok::semicolon) || tokens_[at].is(Tok::close_brace)) break;
      if (tokens_[at].is(Tok::less)) --depth;
    }
    return tokens_[at].text();
  }

  void read_local_classes(Range body) {
    for (TokenIndex at = body.first; at < body.last; ++at) {
      if (!tokens_[at].is("struct") && !tokens_[at].is("class")) continue;
      TokenIndex open = at + (tokens_[at + 1].is(Tok::name) ? 2 : 1);
      if (tokens_[open].is("final")) ++open;
      if (tokens_[open].is(Tok::colon)) {
        while (open < body.last && !tokens_[open].is(Tok::open_brace) &&
               !tokens_[open].is(Tok::semicolon))
          ++open;
      }
      if (tokens_[open].is(Tok::open_brace))
        read_scope(tokens_.inside(open), {tokens_[at + 1].text(), true, true, true});
      at = std::max(at, tokens_.partner(open) - 1);
    }
  }

  // `int f(a, b) int a; char *b; {` has been read as declarations so far: find the one that holds
  // the name.
  TokenIndex read_old_style(TokenIndex open, const Scope& scope) {
    constexpr std::size_t most_parameters = 64;
    auto& declarations = out_.declarations;
    for (std::size_t back = 1; back <= std::min(most_parameters, declarations.size()); ++back) {
      const Range range = declarations[declarations.size() - back].tokens;
      if (!out_.definitions.empty() && range.first < out_.definitions.back().tokens.last) break;
      for (TokenIndex at = range.first; at < range.last; at = tokens_.after(at)) {
        if (!starts_old_style(at, open)) continue;
        declarations.resize(declarations.size() - back);
        if (!scope.is_nested)
          out_.enclosed.emplace_back(tokens_[range.first].begin(), tokens_[open].end());
        return add_definition({range.first, open}, {Head::Kind::function, {at, at + 1}, at + 1},
                              scope, true);
      }
    }
    return tokens_.after(open);
  }

  bool starts_old_style(TokenIndex name, TokenIndex open) const {
    if (!tokens_.is_call(name)) return false;
    const Range names = tokens_.inside(name + 1);
    for (TokenIndex at = names.first; at < names.last; ++at) {
      if (!tokens_[at].is((at - names.first) % 2 == 0 ? Tok::name : Tok::comma)) return false;
    }
    const Range declared{names.last + 1, open};
    for (TokenIndex at = names.first; at < names.last; at += 2) {
      const std::string_view parameter = tokens_[at].text();
      if (is_builtin_type(parameter)) return false;
      if (tokens_.contains(declared, parameter)) return tokens_[declared.first].is(Tok::name);
    }
    return false;
  }

  const Tokens& tokens_;
  bool is_cpp_;
  Outline out_;
};

}  // namespace

Outline outline_of(const Tokens& tokens, bool is_cpp) {
  return OutlineReader(tokens, is_cpp).run();
}

}  // namespace dft::annotate
