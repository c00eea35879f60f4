#include "annotate/project/macros.h"

#include "annotate/syntax/flow.h"

namespace dft::annotate {
namespace {

const Meaning ordinary_function;
const Meaning constant{{}, true, false};
const Meaning function_that_never_returns = [] {
  Meaning meaning;
  meaning.effect.never_continues = true;
  return meaning;
}();

// Where definitions differ, whatever one of them may do counts; a guarantee needs all of them.
void merge(Meaning& merged, const Meaning& other) {
  merged.effect.add_jumps(other.effect);
  merged.effect.never_continues &= other.effect.never_continues;
  merged.takes_arguments &= other.takes_arguments;
  merged.is_whole_statement &= other.is_whole_statement;
  merged.is_loop_head |= other.is_loop_head;
  merged.is_unbalanced |= other.is_unbalanced;
  merged.holds_annotations |= other.holds_annotations;
  if (!merged.stands_for) merged.stands_for = other.stands_for;
}

// `{ BODY ; }`, so that a macro is parsed as a function is.
Tokens as_block(const Macro& macro) {
  std::vector<Token> tokens{{Tok::open_brace, "{", 0}};
  tokens.insert(tokens.end(), macro.body.begin(), macro.body.end());
  tokens.emplace_back(Tok::semicolon, ";", 0);
  tokens.emplace_back(Tok::close_brace, "}", 0);
  return Tokens(std::move(tokens));
}

}  // namespace

const Meaning* MacroMeanings::of(std::string_view name) {
  const Symbol* symbol = symbols_.find(name);
  if (symbol == nullptr) return nullptr;
  const bool is_function = symbol->is_declared || !symbol->functions.empty() || symbol->traits != 0;
  const Meaning* as_function =
      symbol->never_returns ? &function_that_never_returns : &ordinary_function;
  if (!is_function) as_function = nullptr;
  if (symbol->macros.empty()) return as_function;
  if (symbol->is_constant) return &constant;

  // The entry stays empty while the macro is being read: as in the preprocessor, it does not expand
  // within itself.
  const auto [entry, is_new] = known_.try_emplace(symbol);
  std::optional<Meaning>& known = entry->second;
  if (is_new) {
    std::optional<Meaning> merged;
    for (const auto& [macro, home] : Symbols::macros_for(*symbol, file_)) {
      const Meaning meaning = meaning_of(*macro);
      merged ? merge(*merged, meaning) : void(merged = meaning);
    }
    if (merged && as_function != nullptr) merge(*merged, *as_function);
    known = merged;
  }
  return known ? &*known : as_function;
}

Meaning MacroMeanings::meaning_of(const Macro& macro) {
  Meaning meaning;
  meaning.is_macro = true;
  meaning.takes_arguments = macro.takes_arguments;
  constexpr std::size_t deepest_expansion = 100;
  if (depth_ == deepest_expansion) {
    meaning.effect.is_opaque = true;
    return meaning;
  }
  ++depth_;
  bool affects_flow = false;
  for (const Token& token : macro.body) {
    affects_flow |= token.is_control() || token.is(Tok::semicolon) || token.is(Tok::open_brace) ||
                    token.is(Tok::close_brace) || token.is("throw") || token.is("default");
    meaning.effect.may_enter_case |= token.is(Tok::kw_case) || token.is("default");
    if (!token.is(Tok::name)) continue;
    meaning.holds_annotations |= annotation_macro_named(token.text()).has_value();
    affects_flow |= macro.takes_arguments && &token == macro.body.begin();
    const Meaning* used = of(token.text());
    if (used == nullptr) continue;
    meaning.holds_annotations |= used->holds_annotations;
    meaning.is_unbalanced |= used->is_unbalanced;
    meaning.effect.add_jumps(used->effect);
    affects_flow |= used->effect.never_continues || used->is_loop_head || used->is_whole_statement;
    if (macro.body.size() == 1 && !macro.takes_arguments) {  // another name for it
      meaning = *used;
      affects_flow = false;
    }
  }
  const auto annotation =
      macro.body.is_call(0) ? annotation_macro_named(macro.body[0].text()) : std::nullopt;
  if (annotation &&
      (annotation->kind == AnnotationKind::init || annotation->kind == AnnotationKind::fini) &&
      macro.body.after(1) + 1 >= macro.body.size()) {
    meaning.stands_for = annotation->kind;
  }
  if (affects_flow) add_control_flow(macro, meaning);
  --depth_;
  return meaning;
}

void MacroMeanings::add_control_flow(const Macro& macro, Meaning& meaning) {
  Body body;
  body.tokens = as_block(macro);
  meaning.is_unbalanced |= body.tokens.first_unpaired() != no_index;
  const Token& last_token = macro.body[macro.body.size() - 1];
  meaning.is_whole_statement = last_token.is(Tok::semicolon) || last_token.is(Tok::close_brace);
  if (body.tokens.first_too_deep() == no_index) parse_statements(body, 0, file_.is_cpp(), *this);
  Effect& effect = meaning.effect;
  if (body.statements.empty()) {
    const Range all{0, body.tokens.size()};
    effect.may_return |= body.tokens.contains(all, "return");
    effect.may_goto |= body.tokens.contains(all, "goto");
    effect.may_break |= body.tokens.contains(all, "break");
    effect.may_continue |= body.tokens.contains(all, "continue");
    return;
  }
  for (const Statement& statement : body.statements) {
    effect.may_return |= statement.kind == Stmt::return_ || statement.effect.may_return;
    effect.may_goto |= statement.kind == Stmt::goto_ || statement.effect.may_goto;
    effect.is_opaque |= statement.effect.is_opaque;
  }
  const Flow flow(body);
  effect.may_break = flow.has_outer_break();
  effect.may_continue = flow.has_outer_continue();
  effect.never_continues = flow.reachable_from(0)[flow.end()] == 0 && !effect.may_enter_case;
  // The semicolon that as_block() added became the body of a loop or an if.
  const StatementIndex last = body.size() - 1;
  meaning.is_loop_head =
      body[last].tokens.size() == 1 && body.is_unbraced(last) && !meaning.is_whole_statement;
  if (meaning.is_loop_head) effect.never_continues = false;
}

}  // namespace dft::annotate
