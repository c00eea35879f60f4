#include "annotate/project/macros.h"

#include "annotate/syntax/flow.h"

namespace dft::annotate {
namespace {

const Meaning ordinary_function;
const Meaning constant = [] {
  Meaning meaning;
  meaning.is_macro = true;
  meaning.takes_arguments = false;
  return meaning;
}();
const Meaning function_that_never_returns = [] {
  Meaning meaning;
  meaning.effect.never_continues = true;
  return meaning;
}();

// Null if the name is no function.
const Meaning* meaning_as_function(const Symbol& symbol) {
  const bool is_function = symbol.is_declared || !symbol.functions.empty() || symbol.traits != 0;
  if (!is_function) return nullptr;
  return symbol.never_returns ? &function_that_never_returns : &ordinary_function;
}

// What the definition says before its body is read.
Meaning meaning_of_head(const Macro& macro) {
  Meaning meaning;
  meaning.is_macro = true;
  meaning.takes_arguments = macro.takes_arguments;
  return meaning;
}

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
  constexpr std::size_t added_tokens = 3;
  std::vector<Token> tokens;
  tokens.reserve(macro.body.size() + added_tokens);
  tokens.emplace_back(Tok::open_brace, "{", 0);
  tokens.insert(tokens.end(), macro.body.begin(), macro.body.end());
  tokens.emplace_back(Tok::semicolon, ";", 0);
  tokens.emplace_back(Tok::close_brace, "}", 0);
  return Tokens(std::move(tokens));
}

// Matches `#define NAME other`.
bool is_alias(const Macro& macro) {
  return !macro.takes_arguments && macro.body.size() == 1 && macro.body[0].is(Tok::name);
}

// Matches `#define NAME(x) other...`, which may wrap a call that never returns.
bool may_wrap_call(const Macro& macro) {
  return macro.takes_arguments && macro.body[0].is(Tok::name);
}

// Matches `#define NAME(x) DFTRACER_C_INIT(...)` and the same for FINI. A semicolon may follow.
std::optional<AnnotationKind> wrapped_init_or_fini(const Tokens& body) {
  if (!is_annotation_call(body, 0) || body.after_call(0) + 1 < body.size()) return std::nullopt;
  const auto macro = annotation_macro_named(body[0].text());
  const bool is_init_or_fini =
      macro && (macro->kind == AnnotationKind::init || macro->kind == AnnotationKind::fini);
  return is_init_or_fini ? std::optional(macro->kind) : std::nullopt;
}

bool belongs_to_statement(const Token& token) {
  return token.is_control() || token.is(Tok::semicolon) || token.is_brace() || token.is("throw") ||
         token.is("default");
}

// For a body that could not be parsed: any jump in it may leave it.
void add_mentioned_jumps(const Tokens& body, Effect& effect) {
  const Range all{0, body.size()};
  effect.may_return |= body.contains(all, "return");
  effect.may_goto |= body.contains(all, "goto");
  effect.may_break |= body.contains(all, "break");
  effect.may_continue |= body.contains(all, "continue");
}

void add_jumps_that_leave(const Body& body, Effect& effect) {
  for (const Statement& statement : body.statements) {
    effect.may_return |= statement.kind == Stmt::return_ || statement.effect.may_return;
    effect.may_goto |= statement.kind == Stmt::goto_ || statement.effect.may_goto;
    effect.is_opaque |= statement.effect.is_opaque;
  }
  const Flow flow(body);
  effect.may_break = flow.has_outer_break();
  effect.may_continue = flow.has_outer_continue();
  const bool reaches_end = flow.reachable_from(0)[flow.end()] != 0;
  effect.never_continues = !reaches_end && !effect.may_enter_case;
}

// Matches `{ for (...) ; }`, where the semicolon that as_block() adds is the body of a loop or if.
bool ends_in_empty_body(const Body& body) {
  const StatementIndex last = body.size() - 1;
  return body[last].tokens.size() == 1 && body.is_unbraced(last);
}

}  // namespace

const Meaning* MacroMeanings::of(std::string_view name) {
  const Symbol* symbol = symbols_.find(name);
  if (symbol == nullptr) return nullptr;
  if (symbol->macros.empty()) return meaning_as_function(*symbol);
  if (symbol->is_constant) return &constant;

  // The entry stays empty while the macro is being read: as in the preprocessor, it does not expand
  // within itself.
  const auto [entry, is_new] = known_.try_emplace(symbol);
  std::optional<Meaning>& known = entry->second;
  if (is_new) known = merge_definitions(*symbol);
  return known ? &*known : meaning_as_function(*symbol);
}

// Nothing if this file sees no definition of the macro.
std::optional<Meaning> MacroMeanings::merge_definitions(const Symbol& symbol) {
  std::optional<Meaning> merged;
  for (const auto& [macro, home] : Symbols::macros_for(symbol, file_)) {
    const Meaning meaning = meaning_of(*macro);
    if (merged) {
      merge(*merged, meaning);
    } else {
      merged = meaning;
    }
  }
  const Meaning* as_function = meaning_as_function(symbol);
  if (merged && as_function != nullptr) merge(*merged, *as_function);
  return merged;
}

Meaning MacroMeanings::meaning_of(const Macro& macro) {
  constexpr std::size_t deepest_expansion = 100;
  if (depth_ == deepest_expansion) {
    Meaning unknown = meaning_of_head(macro);
    unknown.effect.is_opaque = true;
    return unknown;
  }
  ++depth_;
  const Meaning* original = is_alias(macro) ? of(macro.body[0].text()) : nullptr;
  const Meaning meaning = original != nullptr ? *original : read_definition(macro);
  --depth_;
  return meaning;
}

Meaning MacroMeanings::read_definition(const Macro& macro) {
  Meaning meaning = meaning_of_head(macro);
  meaning.stands_for = wrapped_init_or_fini(macro.body);
  // Many macros are plain expressions, which are not worth parsing.
  bool affects_flow = may_wrap_call(macro);
  for (const Token& token : macro.body) {
    if (belongs_to_statement(token)) affects_flow = true;
    if (token.is(Tok::kw_case) || token.is("default")) meaning.effect.may_enter_case = true;
    if (!token.is(Tok::name)) continue;
    if (annotation_macro_named(token.text())) meaning.holds_annotations = true;
    const Meaning* used = of(token.text());
    if (used == nullptr) continue;
    meaning.holds_annotations |= used->holds_annotations;
    meaning.is_unbalanced |= used->is_unbalanced;
    meaning.effect.add_jumps(used->effect);
    affects_flow |= used->effect.never_continues || used->is_loop_head || used->is_whole_statement;
  }
  if (affects_flow) add_control_flow(macro, meaning);
  return meaning;
}

void MacroMeanings::add_control_flow(const Macro& macro, Meaning& meaning) {
  Body body;
  body.tokens = as_block(macro);
  if (body.tokens.first_unpaired() != no_index) meaning.is_unbalanced = true;
  const Token& last_token = macro.body[macro.body.size() - 1];
  meaning.is_whole_statement = last_token.is(Tok::semicolon) || last_token.is(Tok::close_brace);
  if (body.tokens.first_too_deep() == no_index) parse_statements(body, 0, file_.is_cpp(), *this);
  if (body.statements.empty()) {
    add_mentioned_jumps(body.tokens, meaning.effect);
    return;
  }
  add_jumps_that_leave(body, meaning.effect);
  meaning.is_loop_head = ends_in_empty_body(body) && !meaning.is_whole_statement;
  if (meaning.is_loop_head) meaning.effect.never_continues = false;
}

}  // namespace dft::annotate
