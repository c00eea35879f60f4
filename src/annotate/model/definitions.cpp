#include "annotate/model/definitions.h"

#include <algorithm>

namespace dft::annotate {
namespace {

bool same_tokens(const Tokens& known, const Tokens& view, Range range) {
  if (known.size() != range.size()) return false;
  for (Index at = 0; at < known.size(); ++at) {
    if (known[at].begin() != view[range.first + at].begin()) return false;
  }
  return true;
}

// The callee of a body that ends in `; name(...); }`.
Index final_call(const Variant& variant) {
  const Tokens& tokens = variant.tokens;
  const Range body = variant.body_tokens();
  if (!tokens[body.last - 1].is(Tok::semicolon) || !tokens[body.last - 2].is(Tok::close_paren))
    return no_index;
  const Index name = tokens.partner(body.last - 2) - 1;
  const Token& before =
      tokens[tokens[name - 1].is(Tok::scope) && tokens[name - 2].is("std") ? name - 3 : name - 1];
  if (!before.is(Tok::semicolon) && !before.is(Tok::open_brace) && !before.is(Tok::close_brace))
    return no_index;
  return name;
}

}  // namespace

void FunctionCollector::add(const Tokens& view, const Definition& definition, bool is_first_view) {
  const auto [entry, is_new] = functions_.try_emplace(view[definition.open_brace].begin());
  Function& function = entry->second;
  const Offset close_brace = view[view.partner(definition.open_brace)].begin();
  if (is_new) describe(function, view, definition);
  if (close_brace != function.close_brace ||
      file_.views->arm_at(close_brace) != file_.views->arm_at(function.open_brace)) {
    function.problem = {"its braces pair differently in different #if arms", function.open_brace};
  }
  const auto [sharing, is_only] = by_close_brace_.try_emplace(close_brace, &function);
  if (sharing->second != &function) {
    function.problem =
        sharing->second->problem = {"two #if arms open it, and share its end", close_brace};
  }
  for (const Variant& known : function.variants) {
    if (same_tokens(known.tokens, view, definition.tokens)) return;
  }
  const Index base = definition.tokens.first;
  Variant& variant = function.variants.emplace_back();
  variant.tokens = is_first_view ? view.slice(definition.tokens) : view.copy(definition.tokens);
  variant.head = definition.head;
  variant.head.name = {definition.head.name.first - base, definition.head.name.last - base};
  variant.head.parameters -= base;
  variant.open_brace = definition.open_brace - base;
  variant.has_threads = has_thread_pragma(function);
  variant.owner = definition.owner;
  variant.old_style = definition.old_style;
  variant.final_call = final_call(variant);
  function.specifiers.add_head(variant.tokens, {0, variant.open_brace}, variant.head);
}

void FunctionCollector::finish() {
  file_.functions.reserve(functions_.size());
  for (auto& entry : functions_) {
    Function& function = file_.functions.emplace_back(std::move(entry.second));
    for (Variant& variant : function.variants) variant.function = &function;
    const auto trigraph =
        file_.text.between(function.open_brace, function.close_brace).find("?\?/");
    if (trigraph != std::string_view::npos &&
        file_.text.ends_line(function.open_brace + trigraph + 3)) {
      function.problem = {"a trigraph may continue this line",
                          static_cast<Offset>(function.open_brace + trigraph)};
    }
  }
}

bool FunctionCollector::has_thread_pragma(const Function& function) const {
  const std::vector<Directive>& all = file_.lexed.directives;
  auto at = std::partition_point(all.begin(), all.end(),
                                 [&](auto& each) { return each.begin < function.open_brace; });
  for (; at != all.end() && at->begin < function.close_brace; ++at) {
    if (at->name == "pragma" && !at->operands.empty() &&
        is_one_of(at->operands[0].text(), {"omp", "acc"}))
      return true;
  }
  return false;
}

void FunctionCollector::describe(Function& function, const Tokens& view,
                                 const Definition& definition) const {
  function.file = &file_;
  function.name = view.spell(definition.head.name);
  function.owner = definition.owner;
  function.in_class = definition.in_class;
  function.name_offset = view[definition.head.name.first].begin();
  function.open_brace = view[definition.open_brace].begin();
  function.close_brace = view[view.partner(definition.open_brace)].begin();
}

}  // namespace dft::annotate
