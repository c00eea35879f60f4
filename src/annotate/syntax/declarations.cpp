#include "annotate/syntax/declarations.h"

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

Attributes attributes_of_macro(const Tokens& body) {
  constexpr std::size_t longest_specifier = 30;
  const bool is_short = body.size() <= longest_specifier;
  Specifiers specifiers;
  if (is_short || body.contains({0, body.size()}, "__attribute__"))
    specifiers.add(body.begin(), body.size());
  // A long macro is no specifier, but may define a constructor function.
  return specifiers.attributes & (is_short ? ~0 : runs_before_main | runs_after_main);
}

Macro macro_of(const Directive& directive) {
  const std::vector<Token>& operands = directive.operands;
  const bool takes_arguments = operands.size() > 1 && operands[1].is(Tok::open_paren) &&
                               operands[1].begin() == operands[0].end();
  auto body = operands.begin() + 1;
  while (takes_arguments && body != operands.end() && !(body - 1)->is(Tok::close_paren)) ++body;
  Macro macro{operands[0].text(), takes_arguments, Tokens({body, operands.end()}), directive.begin};
  macro.attributes = attributes_of_macro(macro.body);
  return macro;
}

IncludeDirective include_of(const ParsedFile& file, const Directive& directive) {
  const Token& first = directive.operands.front();
  const Token& last = directive.operands.back();
  if (first.is(Tok::string) && first.text().size() > 2) {
    return {first.text().substr(1, first.text().size() - 2), true, &directive};
  }
  if (first.is(Tok::less) && last.is(Tok::greater))
    return {file.text.between(first.end(), last.begin()), false, &directive};
  return {{}, false, &directive};
}

// In C++, `Type name(1, "a");` has the shape of a prototype.
bool has_value_arguments(const Tokens& tokens, TokenIndex open) {
  const Token& first = tokens[open + 1];
  return first.is(Tok::number) || first.is(Tok::string) || first.is(Tok::ampersand) ||
         (tokens.is_call(open + 1) && !is_builtin_type(first.text()) &&
          !tokens[open + 3].is(Tok::star));
}

}  // namespace

void read_directives(ParsedFile& file) {
  for (const Directive& directive : file.lexed.directives) {
    if (directive.operands.empty() || file.conditionals->is_dead(directive.begin)) continue;
    if (directive.name == "include") file.includes.push_back(include_of(file, directive));
    // A project's own no-op versions of DFTracer's macros do not change what they mean, nor does a
    // name that release 0.1.0 renamed.
    if (directive.name == "define" && !starts_with(directive.operands[0].text(), "DFTRACER_") &&
        !starts_with(directive.operands.back().text(), renamed_symbol_prefix)) {
      file.macros.push_back(macro_of(directive));
    }
  }
}

void DeclarationCollector::add(const Tokens& tokens, const Declaration& declaration) {
  const Range range = declaration.tokens;
  std::vector<Offset> offsets;
  offsets.reserve(range.size());
  for (TokenIndex at = range.first; at < range.last; ++at) offsets.push_back(tokens[at].begin());
  const bool is_new = seen_.insert(std::move(offsets)).second;
  if (!is_new) return;

  const auto add_variable = [&](Variable::Kind kind) {
    file_.variables.push_back(
        {tokens.copy(range), kind, declaration.owner,
         kind == Variable::Kind::global ? read_declarator(tokens, range).name : ""});
  };
  if (declaration.lists_bases) return add_variable(Variable::Kind::bases);
  if (!declaration.in_class && tokens.is_call(range.first) &&
      looks_like_macro(tokens[range.first].text())) {
    file_.variables.push_back(
        {tokens.copy({range.first, tokens.after(range.first + 1)}), Variable::Kind::macro_use, {}});
  }
  add_names(tokens, declaration);
  const Token& first = tokens[range.first];
  if (first.is("typedef")) {
    const Declarator alias = read_declarator(tokens, range);
    file_.aliases.push_back({alias.name, alias.type});
    return;
  }
  if (declaration.in_class)
    file_.members.push_back(read_declarator(tokens, tokens.split_at_commas(range).front()));
  if (first.is("using") || first.is("friend") || (declaration.in_class && !file_.is_cpp)) return;
  const TokenIndex value = tokens.find_outside_brackets(range, Tok::assign);
  const bool is_pure_or_default =
      value != no_index && value + 2 == range.last && tokens[value - 1].closes();
  const Head head = read_head(tokens, {range.first, is_pure_or_default ? value : range.last});
  if (head.kind == Head::Kind::function && !has_value_arguments(tokens, head.parameters)) {
    file_.prototypes.push_back(
        {tokens[head.name.last - 1].text(), {}, declaration.in_class ? declaration.owner : ""});
    file_.prototypes.back().specifiers.add_head(tokens, range, head);
  } else if (!first.is("extern") || value != no_index) {
    // The members of a class that is defined here have been added already.
    const TokenIndex body = tokens.find_outside_brackets(range, Tok::open_brace);
    const bool defines_class =
        body < value && read_head(tokens, {range.first, body}).kind != Head::Kind::unfinished;
    if (defines_class ? tokens.after(body) < range.last
                      : range.size() > 2 || !is_class_key(first.text())) {
      add_variable(declaration.in_class ? Variable::Kind::member : Variable::Kind::global);
    }
  }
}

// Declarators, tags and enumerators. Type names come along, which does no harm: they are declared
// somewhere too.
void DeclarationCollector::add_names(const Tokens& tokens, const Declaration& declaration) {
  if (declaration.in_class && !file_.is_cpp && !tokens.contains(declaration.tokens, "enum")) return;
  const bool is_global = !declaration.in_namespace && !(declaration.in_class && file_.is_cpp);
  const auto add_name = [&](TokenIndex at) {
    if (tokens[at].is(Tok::name))
      file_.names.push_back({tokens[at].text(), tokens[at].begin(), is_global});
  };
  bool is_enum = false;
  bool in_value = false;
  for (TokenIndex at = declaration.tokens.first; at < declaration.tokens.last;
       at = tokens.after(at)) {
    is_enum |= tokens[at].is("enum");
    if (tokens[at].is(Tok::assign) || tokens[at].is(Tok::comma))
      in_value = tokens[at].is(Tok::assign);
    if (in_value) continue;
    if (!tokens[at - 1].is(Tok::scope)) add_name(at);
    if (tokens[at].is(Tok::open_paren) && tokens[at + 1].is(Tok::star)) add_name(at + 2);
    if (tokens[at].is(Tok::open_brace) && is_enum) {
      for (const Range enumerator : tokens.split_at_commas(tokens.inside(at)))
        add_name(enumerator.first);
    }
  }
}

}  // namespace dft::annotate
