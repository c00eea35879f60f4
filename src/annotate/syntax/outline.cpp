#include "annotate/syntax/outline.h"

#include <algorithm>
#include <optional>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Matches the colon of `public:`, `public slots:` and `; MACRO:`.
bool ends_access_label(const Tokens& tokens, TokenIndex colon) {
  if (!tokens[colon].is(Tok::colon)) return false;
  const std::string_view label = tokens[colon - 1].text();
  const Token& before = tokens[colon - 2];
  const bool stands_alone = before.is(Tok::semicolon) || before.is_brace();
  return (stands_alone && looks_like_macro(label)) ||
         is_one_of(label, {"public", "private", "protected", "slots", "signals", "Q_SLOTS"});
}

// Matches `template <`.
bool starts_template_head(const Tokens& tokens, TokenIndex at) {
  return tokens[at].is("template") && tokens[at + 1].is(Tok::less);
}

// Matches the sign of `name = value`, but not that of `operator=` or `operator<<=`.
bool starts_initialiser(const Tokens& tokens, TokenIndex at) {
  return tokens[at].is(Tok::assign) && !tokens[at - 1].is("operator") &&
         !tokens[at - 2].is("operator");
}

// Past the body of a function, and the handlers of `void f() try { ... } catch (...) { ... }`.
TokenIndex end_of_function(const Tokens& tokens, TokenIndex open_brace) {
  TokenIndex end = tokens.after(open_brace);
  while (tokens[end].is("catch") && tokens.is_call(end)) end = tokens.after(tokens.after_call(end));
  return std::min(end, tokens.size());
}

// The `Owner` of `Owner::name` or `Owner<T>::name`; nothing if the name has no qualifier.
std::optional<std::string_view> written_owner_of(const Tokens& tokens, TokenIndex name) {
  if (!tokens[name - 1].is(Tok::scope)) return std::nullopt;
  int depth = 0;
  TokenIndex at = name - 2;
  for (; !tokens[at].is(Tok::none); --at) {
    const Token& token = tokens[at];
    if (token.is(Tok::greater)) ++depth;
    if (depth == 0 || token.is(Tok::semicolon) || token.is(Tok::close_brace)) break;
    if (token.is(Tok::less)) --depth;
  }
  return tokens[at].text();
}

// The next `struct` or `class`, or else the end of the range.
TokenIndex find_class_keyword(const Tokens& tokens, Range range) {
  const auto is_keyword = [](const Token& token) {
    return token.is(Tok::name) && (token.is("struct") || token.is("class"));
  };
  const Token* const first = tokens.begin();
  return std::find_if(first + range.first, first + range.last, is_keyword) - first;
}

// Past `struct Name final : Base`, in which all but the keyword is optional.
TokenIndex end_of_class_head(const Tokens& tokens, TokenIndex keyword, TokenIndex limit) {
  TokenIndex at = keyword + 1;
  if (tokens[at].is(Tok::name)) ++at;
  if (tokens[at].is("final")) ++at;
  if (!tokens[at].is(Tok::colon)) return at;
  while (at < limit && !tokens[at].is(Tok::open_brace) && !tokens[at].is(Tok::semicolon)) ++at;
  return at;
}

// Matches `a, b, c`.
bool is_list_of_names(const Tokens& tokens, Range range) {
  for (TokenIndex at = range.first; at < range.last; ++at) {
    const Tok expected = (at - range.first) % 2 == 0 ? Tok::name : Tok::comma;
    if (!tokens[at].is(expected)) return false;
  }
  return true;
}

// Matches `name(a, b) int a; char *b; {`.
bool starts_old_style_head(const Tokens& tokens, TokenIndex name, TokenIndex open_brace) {
  if (!tokens.is_call(name)) return false;
  const Range parameters = tokens.inside(name + 1);
  if (!is_list_of_names(tokens, parameters)) return false;
  const Range declarations{parameters.last + 1, open_brace};
  for (TokenIndex at = parameters.first; at < parameters.last; at += 2) {
    const std::string_view parameter = tokens[at].text();
    if (is_builtin_type(parameter)) return false;
    if (tokens.contains(declarations, parameter)) return tokens[declarations.first].is(Tok::name);
  }
  return false;
}

class OutlineReader {
 public:
  OutlineReader(const Tokens& tokens, bool is_cpp) : tokens_(tokens), is_cpp_(is_cpp) {}

  Outline run() {
    read_scope({0, tokens_.size()}, {});
    return std::move(out_);
  }

 private:
  struct Scope {
    enum class Kind { file, block, record };

    Kind kind = Kind::file;  // a block is a namespace or extern "C"
    std::string_view name;
    bool in_namespace = false;

    bool is_class() const { return kind == Kind::record; }
  };

  void read_scope(Range range, const Scope& scope) {
    TokenIndex start = range.first;  // of the current declaration
    bool in_initialiser = false;
    TokenIndex at = range.first;
    while (at < range.last) {
      const Token& token = tokens_[at];
      TokenIndex end = no_index;  // of the declaration, if this token decides it
      if (token.is(Tok::semicolon)) {
        if (at > start) add_declaration({start, at}, scope);
        in_initialiser = false;
        end = at + 1;
      } else if (token.is(Tok::close_brace) ||
                 (scope.is_class() && ends_access_label(tokens_, at))) {
        end = at + 1;
      } else if (starts_template_head(tokens_, at)) {
        at = after_angles(tokens_, at + 1, range.last);
        continue;
      } else if (starts_initialiser(tokens_, at)) {
        in_initialiser = true;
      } else if (token.is(Tok::open_brace) && !in_initialiser) {
        end = read_braces({start, at}, scope);
      }
      if (end == no_index) {
        at = tokens_.after(at);
      } else {
        add_enclosed({start, end}, scope);
        start = end;
        at = end;
      }
    }
  }

  void add_declaration(Range range, const Scope& scope) {
    out_.declarations.push_back({range, scope.name, scope.is_class(), scope.in_namespace});
  }

  void add_enclosed(Range range, const Scope& scope) {
    if (scope.kind != Scope::Kind::file) return;
    out_.enclosed.emplace_back(tokens_[range.first].begin(), tokens_[range.last - 1].end());
  }

  // `before` ends at a '{'. Returns the end of the construct, or no_index if its declaration goes
  // on to a semicolon.
  TokenIndex read_braces(Range before, const Scope& scope) {
    const TokenIndex open = before.last;
    if (before.empty()) return read_old_style_definition(open, scope);
    constexpr TokenIndex longest_head = 5000;
    const Head head = before.size() < longest_head ? read_head(tokens_, before) : Head{};
    const std::string_view name = head.name.empty() ? "" : tokens_[head.name.first].text();
    switch (head.kind) {
      case Head::Kind::name_space:
      case Head::Kind::linkage: {
        const bool in_namespace = scope.in_namespace || head.kind == Head::Kind::name_space;
        read_scope(tokens_.inside(open), {Scope::Kind::block, name, in_namespace});
        return tokens_.after(open);
      }
      case Head::Kind::record:
        read_class(before, {Scope::Kind::record, name, scope.in_namespace});
        return no_index;
      case Head::Kind::function:
        // `REGISTER(x)` needs no semicolon, and then seems to be part of the next head.
        if (before.first != head.name.first && is_macro_call(tokens_, before.first)) {
          add_declaration({before.first, tokens_.after_call(before.first)}, scope);
        }
        return add_definition(definition_of(before, head, scope));
      default:
        return no_index;
    }
  }

  // Reads `class Name : public Base { ... }`.
  void read_class(Range head, const Scope& own_scope) {
    const TokenIndex colon = tokens_.find_outside_brackets(head, Tok::colon);
    if (colon != no_index && colon + 1 < head.last) {
      add_declaration({colon + 1, head.last}, own_scope);
      out_.declarations.back().lists_bases = true;
    }
    read_scope(tokens_.inside(head.last), own_scope);
  }

  Definition definition_of(Range before, const Head& head, const Scope& scope) const {
    const TokenIndex open = before.last;
    const std::string_view owner = written_owner_of(tokens_, head.name.first).value_or(scope.name);
    return {{before.first, end_of_function(tokens_, open)}, head, open, owner, scope.is_class()};
  }

  // Returns its end.
  TokenIndex add_definition(const Definition& definition) {
    out_.definitions.push_back(definition);
    if (is_cpp_) read_local_classes(tokens_.inside(definition.open_brace));
    return definition.tokens.last;
  }

  void read_local_classes(Range body) {
    while (!body.empty()) {
      const TokenIndex keyword = find_class_keyword(tokens_, body);
      if (keyword == body.last) return;
      const TokenIndex open = end_of_class_head(tokens_, keyword, body.last);
      if (tokens_[open].is(Tok::open_brace)) {
        Scope local{Scope::Kind::record, tokens_[keyword + 1].text()};
        // Like the names in a namespace, its names are not global.
        local.in_namespace = true;
        read_scope(tokens_.inside(open), local);
      }
      body.first = std::max(keyword + 1, tokens_.partner(open));
    }
  }

  // The head of `int f(a, b) int a; char *b; {` has been taken for declarations so far. This finds
  // the one that holds the name, and replaces them all with a definition.
  TokenIndex read_old_style_definition(TokenIndex open, const Scope& scope) {
    constexpr std::size_t most_parameters = 64;
    std::vector<Declaration>& declarations = out_.declarations;
    for (std::size_t back = 1; back <= std::min(most_parameters, declarations.size()); ++back) {
      const Range range = declarations[declarations.size() - back].tokens;
      if (!out_.definitions.empty() && range.first < out_.definitions.back().tokens.last) break;
      for (TokenIndex name = range.first; name < range.last; name = tokens_.after(name)) {
        if (!starts_old_style_head(tokens_, name, open)) continue;
        declarations.resize(declarations.size() - back);
        add_enclosed({range.first, open + 1}, scope);
        const Head head{Head::Kind::function, {name, name + 1}, name + 1};
        Definition definition = definition_of({range.first, open}, head, scope);
        definition.old_style = true;
        return add_definition(definition);
      }
    }
    return tokens_.after(open);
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
