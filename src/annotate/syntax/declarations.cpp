#include "annotate/syntax/declarations.h"

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

Attributes attributes_of_macro(const Tokens& body) {
  constexpr std::size_t longest_specifier = 30;
  const Range all{0, body.size()};
  const bool is_short = body.size() <= longest_specifier;
  if (!is_short && !body.contains(all, "__attribute__")) return 0;
  Specifiers specifiers;
  specifiers.add(body, all);
  if (is_short) return specifiers.attributes;
  // A long macro is no specifier, but may define a constructor function.
  return specifiers.attributes & (runs_before_main | runs_after_main);
}

// Matches `#define NAME(`, with no space before the parenthesis.
bool defines_function_macro(const std::vector<Token>& operands) {
  return operands.size() > 1 && operands[1].is(Tok::open_paren) &&
         operands[1].begin() == operands[0].end();
}

// Reads `#define NAME body` and `#define NAME(a, b) body`.
Macro macro_of(const Directive& directive) {
  const std::vector<Token>& operands = directive.operands;
  const bool takes_arguments = defines_function_macro(operands);
  auto body = operands.begin() + 1;
  if (takes_arguments) {
    body = std::find_if(body, operands.end(),
                        [](const Token& token) { return token.is(Tok::close_paren); });
    if (body != operands.end()) ++body;
  }
  Macro macro{operands.front().text(), takes_arguments, Tokens({body, operands.end()}),
              directive.begin};
  macro.attributes = attributes_of_macro(macro.body);
  return macro;
}

// A project's own no-op versions of DFTracer's macros do not change what those mean. Nor does the
// `#define finalize dftkit_unused_finalize` that release 0.1.0 wrote.
bool is_ignored_definition(const Directive& directive) {
  return starts_with(directive.operands.front().text(), dftracer_macro_prefix) ||
         starts_with(directive.operands.back().text(), renamed_symbol_prefix);
}

// Reads `#include "path"` and `#include <path>`. The path of `#include MACRO` is empty.
IncludeDirective include_of(const ParsedFile& file, const Directive& directive) {
  const Token& first = directive.operands.front();
  const Token& last = directive.operands.back();
  IncludeDirective include;
  include.directive = &directive;
  if (first.is(Tok::string) && first.text().size() > 2) {
    include.path = first.text().substr(1, first.text().size() - 2);
    include.is_quoted = true;
  } else if (first.is(Tok::less) && last.is(Tok::greater)) {
    include.path = file.text.between(first.end(), last.begin());
  }
  return include;
}

// Matches `Type name(1)`, `name("a")`, `name(&a)` and `name(make())`, which in C++ declare objects,
// but not `name(Type (*callback)())`.
bool has_value_arguments(const Tokens& tokens, TokenIndex open) {
  const TokenIndex argument = open + 1;
  const Token& first = tokens[argument];
  if (first.is(Tok::number) || first.is(Tok::string) || first.is(Tok::ampersand)) return true;
  return tokens.is_call(argument) && !is_builtin_type(first.text()) &&
         name_of_function_pointer(tokens, argument + 1) == no_index;
}

// Matches the end of `void f() = 0`, `= default` and `= delete`.
bool is_pure_or_defaulted(const Tokens& tokens, Range range, TokenIndex assign) {
  return assign != no_index && assign + 2 == range.last && tokens[assign - 1].closes();
}

// Matches `struct tag` and `struct tag { ... }`, with no variable after them.
bool declares_only_type(const Tokens& tokens, Range range, TokenIndex assign) {
  const TokenIndex brace = tokens.find_outside_brackets(range, Tok::open_brace);
  const bool defines_class =
      brace < assign && read_head(tokens, {range.first, brace}).kind != Head::Kind::unfinished;
  if (defines_class) return tokens.after(brace) >= range.last;
  return range.size() <= 2 && is_class_key(tokens[range.first].text());
}

// Matches the `name` of `outer::name`.
bool is_qualified(const Tokens& tokens, TokenIndex name) { return tokens[name - 1].is(Tok::scope); }

// The `int a` of `int a, b`.
Range first_declarator(const Tokens& tokens, Range range) {
  return {range.first, std::min(tokens.find_outside_brackets(range, Tok::comma), range.last)};
}

}  // namespace

void read_directives(ParsedFile& file) {
  for (const Directive& directive : file.lexed.directives) {
    if (directive.operands.empty() || file.conditionals->is_dead(directive.begin)) continue;
    if (directive.name == "include") file.includes.push_back(include_of(file, directive));
    if (directive.name == "define" && !is_ignored_definition(directive)) {
      file.macros.push_back(macro_of(directive));
    }
  }
}

DeclarationCollector::Identity DeclarationCollector::identity_of(const Tokens& tokens,
                                                                 Range range) const {
  const Offset first = tokens[range.first].begin();
  const Offset last = tokens[range.last - 1].begin();
  std::vector<Offset> all;
  if (file_.conditionals->has_boundary_between(first, last)) {
    all.reserve(range.size());
    for (TokenIndex at = range.first; at < range.last; ++at) all.push_back(tokens[at].begin());
  }
  return {first, last, std::move(all)};
}

void DeclarationCollector::add(const Tokens& tokens, const Declaration& declaration) {
  const Range range = declaration.tokens;
  const bool is_new = seen_.insert(identity_of(tokens, range)).second;
  if (!is_new) return;
  if (declaration.lists_bases) {
    add_variable(tokens, declaration, Variable::Kind::bases);
    return;
  }
  if (!declaration.in_class && is_macro_call(tokens, range.first)) {
    const Range call{range.first, tokens.after_call(range.first)};
    file_.variables.push_back({tokens.copy(call), Variable::Kind::macro_use, {}});
  }
  add_names(tokens, declaration);

  const Token& first = tokens[range.first];
  if (first.is("typedef")) {
    const Declarator alias = read_declarator(tokens, range);
    file_.aliases.push_back({alias.name, alias.type});
    return;
  }
  if (declaration.in_class) {
    file_.members.push_back(read_declarator(tokens, first_declarator(tokens, range)));
  }
  const bool is_c_member = declaration.in_class && !file_.is_cpp;
  if (!is_c_member && !first.is("using") && !first.is("friend")) {
    add_prototype_or_variable(tokens, declaration);
  }
}

void DeclarationCollector::add_prototype_or_variable(const Tokens& tokens,
                                                     const Declaration& declaration) {
  const Range range = declaration.tokens;
  const TokenIndex assign = tokens.find_outside_brackets(range, Tok::assign);
  const TokenIndex head_end = is_pure_or_defaulted(tokens, range, assign) ? assign : range.last;
  const Head head = read_head(tokens, {range.first, head_end});
  if (head.kind == Head::Kind::function && !has_value_arguments(tokens, head.parameters)) {
    Prototype& prototype = file_.prototypes.emplace_back();
    prototype.name = tokens[head.name.last - 1].text();
    if (declaration.in_class) prototype.owner = declaration.owner;
    prototype.specifiers.add_head(tokens, range, head);
    return;
  }
  const bool is_defined_elsewhere = tokens[range.first].is("extern") && assign == no_index;
  if (is_defined_elsewhere || declares_only_type(tokens, range, assign)) return;
  add_variable(tokens, declaration,
               declaration.in_class ? Variable::Kind::member : Variable::Kind::global);
}

void DeclarationCollector::add_variable(const Tokens& tokens, const Declaration& declaration,
                                        Variable::Kind kind) {
  Variable variable{tokens.copy(declaration.tokens), kind, declaration.owner};
  if (kind == Variable::Kind::global) {
    const Declarator declarator = read_declarator(tokens, declaration.tokens);
    variable.name = declarator.name;
    variable.is_array = declarator.type.is_array;
  }
  file_.variables.push_back(std::move(variable));
}

// Adds declarators, tags and enumerators. Type names come along, which does no harm: they are
// declared somewhere too.
void DeclarationCollector::add_names(const Tokens& tokens, const Declaration& declaration) {
  const Range range = declaration.tokens;
  // In C, the members of a struct are no names of the file, but the enumerators within it are.
  if (declaration.in_class && !file_.is_cpp && !tokens.contains(range, "enum")) return;
  const bool is_global = !declaration.in_namespace && !(declaration.in_class && file_.is_cpp);
  const auto add_if_name = [&](const Token& token) {
    if (token.is(Tok::name)) file_.names.push_back({token.text(), token.begin(), is_global});
  };
  bool is_enum = false;
  bool in_initialiser = false;
  for (TokenIndex at = range.first; at < range.last; at = tokens.after(at)) {
    const Token& token = tokens[at];
    if (token.is("enum")) is_enum = true;
    if (token.is(Tok::assign)) in_initialiser = true;
    if (token.is(Tok::comma)) in_initialiser = false;
    if (in_initialiser) continue;
    if (!is_qualified(tokens, at)) add_if_name(token);
    add_if_name(tokens[name_of_function_pointer(tokens, at)]);
    if (is_enum && token.is(Tok::open_brace)) {
      for (const Range enumerator : tokens.split_at_commas(tokens.inside(at))) {
        add_if_name(tokens[enumerator.first]);
      }
    }
  }
}

}  // namespace dft::annotate
