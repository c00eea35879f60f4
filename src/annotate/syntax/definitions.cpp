#include "annotate/syntax/definitions.h"

#include <algorithm>

namespace dft::annotate {
namespace {

bool has_variant(const ParsedFunction& function, const Tokens& tokens, Range range) {
  const auto same_place = [](const Token& left, const Token& right) {
    return left.begin() == right.begin();
  };
  const auto is_same = [&](const VariantTokens& variant) {
    return std::equal(variant.tokens.begin(), variant.tokens.end(), tokens.begin() + range.first,
                      tokens.begin() + range.last, same_place);
  };
  return std::any_of(function.variants.begin(), function.variants.end(), is_same);
}

// The `std` of `std::name`, or else the name itself.
TokenIndex with_std(const Tokens& tokens, TokenIndex name) {
  return tokens[name - 1].is(Tok::scope) && tokens[name - 2].is("std") ? name - 2 : name;
}

// The `name` of a body that ends in `; name(...); }`, or else no_index.
TokenIndex final_call(const Tokens& tokens, Range body) {
  const TokenIndex semicolon = body.last - 1;
  const TokenIndex close = semicolon - 1;
  if (!tokens[semicolon].is(Tok::semicolon) || !tokens[close].is(Tok::close_paren)) return no_index;
  const TokenIndex name = tokens.partner(close) - 1;
  const Token& before = tokens[with_std(tokens, name) - 1];
  return before.is(Tok::semicolon) || before.is_brace() ? name : no_index;
}

// Matches `#pragma omp` and `#pragma acc`.
bool is_thread_pragma(const Directive& directive) {
  return directive.name == "pragma" && !directive.operands.empty() &&
         is_one_of(directive.operands.front().text(), {"omp", "acc"});
}

bool has_thread_pragma(const ParsedFile& file, const ParsedFunction& function) {
  const std::vector<Directive>& all = file.lexed.directives;
  const auto first_after = [&all](Offset offset) {
    return std::partition_point(all.begin(), all.end(),
                                [offset](const Directive& each) { return each.begin < offset; });
  };
  return std::any_of(first_after(function.open_brace), first_after(function.close_brace),
                     is_thread_pragma);
}

FunctionIdentity identity_of(const Tokens& tokens, const Definition& definition) {
  FunctionIdentity identity;
  identity.name = tokens.spell(definition.head.name);
  identity.owner = definition.owner;
  identity.in_class = definition.in_class;
  identity.name_offset = tokens[definition.head.name.first].begin();
  identity.open_brace = tokens[definition.open_brace].begin();
  identity.close_brace = tokens[tokens.partner(definition.open_brace)].begin();
  return identity;
}

// `own_tokens` are those of the definition alone, so its indices shift.
VariantTokens variant_of(Tokens own_tokens, const Definition& definition) {
  const TokenIndex shift = definition.tokens.first;
  VariantTokens variant;
  variant.tokens = std::move(own_tokens);
  variant.head = definition.head;
  variant.head.name.first -= shift;
  variant.head.name.last -= shift;
  variant.head.parameters -= shift;
  variant.open_brace = definition.open_brace - shift;
  variant.owner = definition.owner;
  variant.old_style = definition.old_style;
  variant.final_call = final_call(variant.tokens, variant.body_tokens());
  return variant;
}

// Whether the trigraph for a backslash continues a line depends on the compiler's options.
void check_trigraphs(const Text& text, ParsedFunction& function) {
  constexpr std::string_view backslash = "?\?/";
  const std::size_t found = text.between(function.open_brace, function.close_brace).find(backslash);
  if (found == std::string_view::npos) return;
  const auto trigraph = static_cast<Offset>(function.open_brace + found);
  if (text.ends_line(trigraph + backslash.size())) {
    function.problem = {"a trigraph may continue this line", trigraph};
  }
}

}  // namespace

void DefinitionCollector::add_configuration(const Tokens& tokens,
                                            const std::vector<Definition>& definitions) {
  for (const Definition& definition : definitions) add(tokens, definition);
  is_first_configuration_ = false;
}

void DefinitionCollector::add(const Tokens& tokens, const Definition& definition) {
  const auto [entry, is_new] = by_open_brace_.try_emplace(tokens[definition.open_brace].begin());
  ParsedFunction& function = entry->second;
  if (is_new) static_cast<FunctionIdentity&>(function) = identity_of(tokens, definition);
  check_extent(function, tokens[tokens.partner(definition.open_brace)].begin());
  if (has_variant(function, tokens, definition.tokens)) return;

  // A later configuration adds few variants, which are not worth keeping all its tokens for.
  Tokens own_tokens =
      is_first_configuration_ ? tokens.slice(definition.tokens) : tokens.copy(definition.tokens);
  VariantTokens& variant =
      function.variants.emplace_back(variant_of(std::move(own_tokens), definition));
  variant.has_threads = has_thread_pragma(file_, function);
  function.specifiers.add_head(variant.tokens, {0, variant.open_brace}, variant.head);
}

// `close_brace` is where the function ends in the current configuration.
void DefinitionCollector::check_extent(ParsedFunction& function, Offset close_brace) {
  const Conditionals& conditionals = *file_.conditionals;
  if (close_brace != function.close_brace ||
      conditionals.arm_at(close_brace) != conditionals.arm_at(function.open_brace)) {
    function.problem = {"its braces pair differently in different #if arms", function.open_brace};
  }
  ParsedFunction* first_to_end_here =
      by_close_brace_.try_emplace(close_brace, &function).first->second;
  if (first_to_end_here != &function) {
    function.problem = {"two #if arms open it, and share its end", close_brace};
    first_to_end_here->problem = function.problem;
  }
}

std::vector<ParsedFunction> DefinitionCollector::take_functions() {
  std::vector<ParsedFunction> functions;
  functions.reserve(by_open_brace_.size());
  for (auto& [open_brace, function] : by_open_brace_) {
    check_trigraphs(file_.text, function);
    functions.push_back(std::move(function));
  }
  return functions;
}

}  // namespace dft::annotate
