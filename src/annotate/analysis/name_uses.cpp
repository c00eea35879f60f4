#include "annotate/analysis/name_uses.h"

#include <algorithm>
#include <utility>

#include "annotate/analysis/call_patterns.h"
#include "annotate/analysis/statement_queries.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Identifies the use of a macro in one context. A second such use would add nothing.
std::size_t expansion_key(const Symbol& macro, bool in_loop, bool is_rare) {
  return 4 * std::size_t{macro.index} + (in_loop ? 1 : 0) + (is_rare ? 2 : 0);
}

bool is_defined(const Symbol* symbol) {
  return symbol != nullptr && (!symbol->functions.empty() || symbol->is_class);
}

// if (full) flush();   but with no `else` after it or before it
bool is_lone_if(const Body& body, StatementIndex at) {
  const Statement& statement = body[at];
  if (statement.kind != Stmt::branch || statement.child == no_index) return false;
  return body[statement.child].next == no_index && !follows_else(body, at);
}

// Just past the `)` of the first `if (condition)`, or the end if there is no `if`.
TokenIndex end_of_first_condition(const Tokens& tokens) {
  for (TokenIndex at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at].is(Tok::kw_if)) return std::min(tokens.after(at + 1), tokens.size());
  }
  return tokens.size();
}

}  // namespace

NameUses UseScanner::of_range(const Tokens& tokens, Range range) {
  scan(tokens, range);
  return finish_scan();
}

NameUses UseScanner::of_statement(const Body& body, StatementIndex statement) {
  scan_statement(body, statement);
  return finish_scan();
}

NameUses UseScanner::of_function(const Function& function) {
  for (const Variant& variant : function.variants) scan_variant(variant);
  return finish_scan();
}

NameUses UseScanner::finish_scan() {
  expanded_.clear();
  in_loop_ = false;
  is_rare_ = false;
  owner_ = {};
  // The copy has just the right size, and the next scan starts with room.
  NameUses result = found_;
  found_.uses.clear();
  found_.traits = 0;
  return result;
}

void UseScanner::add(NameUse use) {
  use.is_rare = is_rare_;
  found_.uses.push_back(use);
}

void UseScanner::scan_variant(const Variant& variant) {
  in_loop_ = false;
  is_rare_ = false;
  if (file_.is_cpp()) scan(variant.tokens, variant.initialisers());
  // No statement covers a body that is not understood, or a catch clause after the body.
  const TokenIndex uncovered = variant.problem ? variant.open_brace : variant.body_tokens().last;
  scan(variant.tokens, {uncovered, variant.tokens.size()});

  TokenIndex loop_end = 0;
  TokenIndex rare_end = 0;
  for (StatementIndex at = 0; at < variant.size(); ++at) {
    const Range extent = variant[at].tokens;
    if (variant[at].is_loop()) loop_end = std::max(loop_end, extent.last);
    in_loop_ = extent.first < loop_end;
    is_rare_ = extent.first < rare_end;
    scan_statement(variant, at);
    if (is_lone_if(variant, at)) rare_end = std::max(rare_end, extent.last);
  }
}

void UseScanner::scan_statement(const Body& body, StatementIndex statement) {
  owner_ = body.owner;
  // An annotation's expression is only its arguments, and its name matters too.
  const bool is_annotation = body.annotation_at(statement) != nullptr;
  scan(body.tokens, is_annotation ? body[statement].tokens : body[statement].expression);
}

void UseScanner::scan(const Tokens& tokens, Range range) {
  for (TokenIndex at = range.first; at < range.last; ++at) {
    const Token& token = tokens[at];
    if (token.closes()) add_call_of_expression(tokens, range, at);
    if (!token.is(Tok::name)) continue;
    const Symbol* symbol = symbols_.find(token.text());
    if (symbol != nullptr && !symbol->macros.empty() && !symbol->is_constant) expand(*symbol);
    if (!tokens.is_call(at)) {
      if (symbol != nullptr && !is_member(tokens, at)) add_mention(tokens, range, at, *symbol);
    } else if (is_member(tokens, at)) {
      add_member_call(tokens, at, symbol);
    } else if (symbol == nullptr && has_unevaluated_operand(token.text())) {
      at = arguments_of(tokens, at).last;
    } else {
      add_call(tokens, at, symbol);
    }
  }
}

void UseScanner::expand(const Symbol& symbol) {
  constexpr std::size_t deepest_expansion = 100;
  if (macro_depth_ == deepest_expansion) return;
  const bool is_new = expanded_.insert(expansion_key(symbol, in_loop_, is_rare_)).second;
  if (!is_new) return;
  ++macro_depth_;
  for (const MacroInFile& each : Symbols::macros_for(symbol, file_)) scan_macro(*each.macro);
  --macro_depth_;
}

void UseScanner::scan_macro(const Macro& macro) {
  const Tokens& body = macro.body;
  // `#define open64 open` is called like the function that it names.
  if (body.size() == 1 && !macro.takes_arguments) {
    const Tokens call({body[0], {Tok::open_paren, "(", 0}, {Tok::close_paren, ")", 0}});
    scan(call, {0, call.size()});
    return;
  }
  const TokenIndex first_rare = end_of_first_condition(body);
  scan(body, {0, first_rare});
  const bool was_rare = std::exchange(is_rare_, true);
  scan(body, {first_rare, body.size()});
  is_rare_ = was_rare;
}

// name(...) or scope::name(...)
void UseScanner::add_call(const Tokens& tokens, TokenIndex name, const Symbol* symbol) {
  if (is_defined(symbol) && file_.is_cpp()) {
    add_cpp_call(tokens, name, *symbol);
  } else if (is_defined(symbol)) {
    add({NameUse::Kind::call, in_loop_, 0, symbol});
  }
  const std::string_view word = tokens[name].text();
  if (symbol != nullptr && symbol->traits != 0) {
    found_.traits |= symbol->traits;
  } else if (const auto annotation = annotation_macro_named(word)) {
    if (annotation->kind == AnnotationKind::init) found_.traits |= starts_tracer;
    if (annotation->kind == AnnotationKind::fini) found_.traits |= stops_tracer;
  } else if (symbol != nullptr && symbol->is_variable) {
    add_pointer_call(count_arguments(tokens, name));
  } else if (!is_defined(symbol) && (symbol == nullptr || symbol->macros.empty())) {
    found_.traits |= traits_by_prefix(word);
    if (symbol == nullptr && calls_local_variable(tokens, name)) {
      add_pointer_call(count_arguments(tokens, name));
    }
  }
}

// An unqualified name in a method may mean another method, or a free function.
void UseScanner::add_cpp_call(const Tokens& tokens, TokenIndex name, const Symbol& symbol) {
  const std::string_view owner = qualifier_of(tokens, name).value_or(owner_);
  if (owner == "std") return;
  if (!owner.empty() && !symbol.is_class) {
    add({NameUse::Kind::method_call, in_loop_, 0, &symbol, {}, owner});
  }
  add({NameUse::Kind::call, in_loop_, 0, &symbol});
}

// object.name(...) or object->name(...)
void UseScanner::add_member_call(const Tokens& tokens, TokenIndex name, const Symbol* symbol) {
  const std::string_view word = tokens[name].text();
  if (!file_.is_cpp()) {
    add_pointer_call(count_arguments(tokens, name), word);
    return;
  }
  if (word == "detach") found_.traits |= detaches_thread;
  if (!is_defined(symbol)) {
    // It is a library's method, unless the project stores a function in a field of that name.
    add_pointer_call(NameUse::no_count, word);
    return;
  }
  const std::string_view owner =
      is_member_of_this(tokens, name) ? owner_ : class_of_object(tokens, name);
  if (owner != "std") add({NameUse::Kind::method_call, in_loop_, 0, symbol, {}, owner});
}

// (*pointer)(...) or table[i](...), where `close` is the bracket before the arguments.
void UseScanner::add_call_of_expression(const Tokens& tokens, Range range, TokenIndex close) {
  if (const auto field = field_of_called_expression(tokens, range, close)) {
    add_pointer_call(count_arguments(tokens, close), *field);
  }
}

void UseScanner::add_pointer_call(std::uint16_t arguments, std::string_view field) {
  add({NameUse::Kind::pointer_call, in_loop_, arguments, nullptr, field});
}

void UseScanner::add_mention(const Tokens& tokens, Range range, TokenIndex name,
                             const Symbol& symbol) {
  if (file_.is_cpp() && ends_with(symbol.name, "fstream")) found_.traits |= symbol.traits;
  if (symbol.is_class) {
    add_class_mention(tokens, range, name, symbol);
    return;
  }
  // Anything but a whole operand is a variable or a type that has a function's name.
  if (symbol.functions.empty() || !is_whole_operand(tokens, range, name)) return;

  NameUse use{NameUse::Kind::mention, in_loop_, 0, &symbol};
  if (const auto field = field_assigned_from(tokens, name)) {
    const bool is_handler = is_one_of(*field, {"sa_handler", "sa_sigaction"});
    use.field = *field;
    use.kind = is_handler ? NameUse::Kind::signal_handler : NameUse::Kind::stored;
  } else if (const TokenIndex call = call_taking(tokens, range, name); call != no_index) {
    use.passed_to = symbols_.find(tokens[call].text());
    const Traits traits = use.passed_to != nullptr ? use.passed_to->traits : 0;
    if ((traits & registers_exit_handler) != 0) use.kind = NameUse::Kind::exit_handler;
    if ((traits & registers_signal_handler) != 0 || installs_signal_handler(tokens, call)) {
      use.kind = NameUse::Kind::signal_handler;
    }
  }
  add(use);
}

void UseScanner::add_class_mention(const Tokens& tokens, Range range, TokenIndex name,
                                   const Symbol& symbol) {
  if (may_make_object(tokens, name)) add({NameUse::Kind::mention, in_loop_, 0, &symbol});
  if (file_.is_cpp() && constructs_object(tokens, range, name)) {
    add({NameUse::Kind::construction, in_loop_, 0, &symbol});
  }
}

}  // namespace dft::annotate
