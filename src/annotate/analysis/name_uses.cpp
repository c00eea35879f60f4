#include "annotate/analysis/name_uses.h"

#include <utility>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Where a parameter or local variable of this name is first mentioned, which is its declaration;
// no_index if nowhere.
TokenIndex first_mention(const Tokens& tokens, TokenIndex use) {
  constexpr TokenIndex farthest = 2000;
  const std::string_view name = tokens[use].text();
  for (TokenIndex at = use > farthest ? use - farthest : 0; at < use; ++at) {
    if (!tokens[at].is(name)) continue;
    const bool is_call =
        tokens.is_call(at) && !tokens[at - 1].is(Tok::name) && !tokens[at - 1].is(Tok::greater);
    if (!is_call && !tokens[at - 1].selects_member()) return at;
  }
  return no_index;
}

// The class of the object in `object.method(` or `object->method(`: "std" for any standard one,
// empty if unknown.
std::string_view class_of_object(const Tokens& tokens, TokenIndex method) {
  if (!tokens[method - 2].is(Tok::name) || tokens[method - 3].selects_member()) return {};
  TokenIndex at = first_mention(tokens, method - 2);
  if (at == no_index) return {};
  bool is_pointer = false;
  while (tokens[--at].is(Tok::star) || tokens[at].is(Tok::ampersand) || tokens[at].is("const"))
    is_pointer |= tokens[at].is(Tok::star);
  for (int depth = 0; tokens[at].is(Tok::greater) || (depth > 0 && at != no_index); --at) {
    depth += tokens[at].is(Tok::greater) ? 1 : tokens[at].is(Tok::less) ? -1 : 0;
  }
  if (!tokens[at].is(Tok::name) || tokens[at].is("auto") ||
      is_pointer != tokens[method - 1].is(Tok::arrow))
    return {};
  return tokens[at - 2].is("std") ? "std" : tokens[at].text();
}

// The start of the cast and address-of operator in `(handler_type) &name`.
TokenIndex start_of_operand(const Tokens& tokens, TokenIndex name) {
  TokenIndex at = name;
  while (tokens[at - 1].is(Tok::scope) && tokens[at - 2].is(Tok::name)) at -= 2;
  if (tokens[at - 1].is(Tok::ampersand)) --at;
  return tokens[at - 1].is(Tok::close_paren) ? tokens.partner(at - 1) : at;
}

// The name of the call that has `argument` among its first few arguments.
TokenIndex enclosing_call(const Tokens& tokens, Range range, TokenIndex argument) {
  constexpr TokenIndex farthest = 24;
  for (TokenIndex at = argument - 1, steps = 0; at + 1 > range.first && steps < farthest;
       --at, ++steps) {
    if (tokens[at].opens()) return tokens.is_call(at - 1) ? at - 1 : no_index;
    at = tokens.partner(at);
  }
  return no_index;
}

// `Class object(...);` and its like, or `make_unique<Class>(...)`.
bool constructs(const Tokens& tokens, Range range, TokenIndex type) {
  const TokenIndex first = start_of_operand(tokens, type);
  if (tokens[first - 1].is(Tok::less))
    return is_one_of(tokens[first - 2].text(), {"make_unique", "make_shared"});
  const TokenIndex name =
      tokens[type + 1].is(Tok::less) ? after_angles(tokens, type + 1, range.last) : type + 1;
  if (name >= range.last || !tokens[name].is(Tok::name) ||
      is_one_of(tokens[first - 1].text(), {"extern", "typedef"}))
    return false;
  const Token& next = tokens[name + 1];
  return next.is(Tok::semicolon) || next.is(Tok::open_paren) || next.is(Tok::open_brace);
}

// A wrapper such as set_handler(SIGINT, stop).
bool installs_handler(const Tokens& tokens, TokenIndex call) {
  const std::string name = to_lower(tokens[call].text());
  if (!contains(name, "sig") && !contains(name, "handler") && !contains(name, "trap")) return false;
  const Range arguments = tokens.inside(call + 1);
  for (TokenIndex at = arguments.first; at < arguments.last; at = tokens.after(at)) {
    if (starts_with(tokens[at].text(), "SIG") && looks_like_macro(tokens[at].text())) return true;
  }
  return false;
}

// An `if` with no `else`, and not the last arm of a chain.
bool is_lone_if(const Body& body, StatementIndex at) {
  const Statement& statement = body[at];
  if (statement.kind != Stmt::branch || statement.child == no_index) return false;
  return body[statement.child].next == no_index &&
         !body.tokens[statement.tokens.first - 1].is(Tok::kw_else);
}

// Just past the condition of the first `if`; the end if there is none.
TokenIndex end_of_first_condition(const Tokens& tokens) {
  for (TokenIndex at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at].is(Tok::kw_if)) return std::min(tokens.after(at + 1), tokens.size());
  }
  return tokens.size();
}

}  // namespace

NameUses UseScanner::take() {
  expanded_.clear();
  in_loop_ = is_rare_ = false;
  owner_ = {};
  // A copy of just the right size, so that the next scan starts with room.
  NameUses calls = calls_;
  calls_.uses.clear();
  calls_.traits = 0;
  return calls;
}

void UseScanner::add(NameUse use) {
  use.is_rare = is_rare_;
  calls_.uses.push_back(use);
}

NameUses UseScanner::of_range(const Tokens& tokens, Range range) {
  scan(tokens, range);
  return take();
}

NameUses UseScanner::of_statement(const Body& body, StatementIndex statement) {
  scan_statement(body, statement);
  return take();
}

NameUses UseScanner::of_function(const Function& function) {
  for (const Variant& variant : function.variants) {
    in_loop_ = is_rare_ = false;
    if (file_.is_cpp()) scan(variant.tokens, variant.initialisers());
    scan(variant.tokens, {variant.problem ? variant.open_brace : variant.body_tokens().last,
                          variant.tokens.size()});
    TokenIndex loop_end = 0;
    TokenIndex rare_end = 0;
    for (StatementIndex at = 0; at < variant.size(); ++at) {
      if (variant[at].is_loop()) loop_end = std::max(loop_end, variant[at].tokens.last);
      in_loop_ = variant[at].tokens.first < loop_end;
      is_rare_ = variant[at].tokens.first < rare_end;
      scan_statement(variant, at);
      if (is_lone_if(variant, at)) rare_end = std::max(rare_end, variant[at].tokens.last);
    }
  }
  return take();
}

void UseScanner::scan_statement(const Body& body, StatementIndex statement) {
  owner_ = body.owner;
  const AnnotationCall* annotation = body.annotation_at(statement);
  scan(body.tokens, annotation != nullptr ? body[statement].tokens : body[statement].expression);
}

void UseScanner::scan(const Tokens& tokens, Range range) {
  for (TokenIndex at = range.first; at < range.last; ++at) {
    const Token& token = tokens[at];
    if (!token.is(Tok::name)) {
      const bool dereferences = token.is(Tok::close_paren) && at + 1 < range.last &&
                                tokens[at + 1].is(Tok::open_paren) &&
                                !tokens[at - 1].is(Tok::star) &&
                                (tokens[tokens.partner(at) + 1].is(Tok::star) ||
                                 tokens[at - 2].selects_member() || tokens[at - 2].is(Tok::star));
      if (dereferences || (token.is(Tok::close_bracket) && tokens[at + 1].is(Tok::open_paren))) {
        add_pointer_call(
            tokens, at + 1,
            dereferences && tokens[at - 2].selects_member() ? tokens[at - 1].text() : "");
      }
      continue;
    }
    const Symbol* symbol = symbols_.find(token.text());
    if (symbol != nullptr && !symbol->macros.empty() && !symbol->is_constant) expand(*symbol);
    if (tokens.is_call(at)) {
      add_call(tokens, at, symbol);
    } else if (symbol != nullptr && !tokens[at - 1].selects_member()) {
      add_mention(tokens, range, at, *symbol);
    }
  }
}

void UseScanner::expand(const Symbol& symbol) {
  constexpr std::size_t deepest_expansion = 100;
  if (depth_ == deepest_expansion ||
      !expanded_.insert(4 * symbol.index + (in_loop_ ? 1 : 0) + (is_rare_ ? 2 : 0)).second)
    return;
  ++depth_;
  for (const auto& [macro, home] : Symbols::macros_for(symbol, file_)) {
    const Tokens& body = macro->body;
    if (body.size() == 1 &&
        !macro->takes_arguments) {  // `#define open64 open` is called like what it names
      scan(Tokens({body[0], {Tok::open_paren, "(", 0}, {Tok::close_paren, ")", 0}}), {0, 3});
    } else {
      const TokenIndex rare = end_of_first_condition(body);
      scan(body, {0, rare});
      const bool was_rare = std::exchange(is_rare_, true);
      scan(body, {rare, body.size()});
      is_rare_ = was_rare;
    }
  }
  --depth_;
}

void UseScanner::add_call(const Tokens& tokens, TokenIndex name, const Symbol* symbol) {
  const std::string_view word = tokens[name].text();
  const bool is_member = tokens[name - 1].selects_member();
  const bool is_defined = symbol != nullptr && (!symbol->functions.empty() || symbol->is_class);
  if (is_defined && (file_.is_cpp() ? add_cpp_call(tokens, name, *symbol) : !is_member)) {
    add({NameUse::Kind::call, in_loop_, 0, symbol});
  }
  if (is_member) {
    if (file_.is_cpp() && word == "detach") calls_.traits |= detaches_thread;
    if (!is_defined || !file_.is_cpp()) add_pointer_call(tokens, name + 1, word, true);
  } else if (symbol != nullptr && symbol->traits != 0) {
    calls_.traits |= symbol->traits;
  } else if (const auto annotation = annotation_macro_named(word)) {
    if (annotation->kind == AnnotationKind::init) calls_.traits |= starts_tracer;
    if (annotation->kind == AnnotationKind::fini) calls_.traits |= stops_tracer;
  } else if (symbol != nullptr && symbol->is_variable) {
    add_pointer_call(tokens, name + 1, "");
  } else if (!is_defined && (symbol == nullptr || symbol->macros.empty())) {
    calls_.traits |= traits_by_prefix(word);
    if (symbol == nullptr && !is_operator_word(word) && !is_builtin_type(word) &&
        first_mention(tokens, name) != no_index) {
      add_pointer_call(tokens, name + 1, "");
    }
  }
}

// Adds the methods that the call may mean, and returns whether it may mean a free function.
bool UseScanner::add_cpp_call(const Tokens& tokens, TokenIndex name, const Symbol& symbol) {
  const Token& before = tokens[name - 1];
  const Token& object = tokens[name - 2];
  std::string_view owner = owner_;
  if (before.is(Tok::scope))
    owner = object.is(Tok::name) ? object.text() : object.is(Tok::greater) ? "?" : "";
  if (before.selects_member() && !object.is("this")) owner = class_of_object(tokens, name);
  if (owner == "std") return false;
  if (before.selects_member() || (!owner.empty() && !symbol.is_class)) {
    add({NameUse::Kind::method_call, in_loop_, 0, &symbol, {}, owner});
  }
  return !before.selects_member();
}

void UseScanner::add_pointer_call(const Tokens& tokens, TokenIndex open, std::string_view field,
                                  bool may_be_method) {
  // In C++, `object.name(...)` with a name that the project does not define is a library's method.
  const auto count = static_cast<std::uint16_t>(tokens.split_at_commas(tokens.inside(open)).size());
  add({NameUse::Kind::pointer_call, in_loop_,
       may_be_method && file_.is_cpp() ? NameUse::no_count : count, nullptr, field});
}

void UseScanner::add_mention(const Tokens& tokens, Range range, TokenIndex name,
                             const Symbol& symbol) {
  if (file_.is_cpp() && ends_with(symbol.name, "fstream")) calls_.traits |= symbol.traits;
  if (symbol.functions.empty() && !symbol.is_class) return;
  NameUse use{NameUse::Kind::mention, in_loop_, 0, &symbol};
  const Token& next = tokens[name + 1];
  if (symbol.is_class) {
    if (!next.is(Tok::star) && !next.is(Tok::ampersand) && !next.is(Tok::scope)) add(use);
    if (file_.is_cpp() && constructs(tokens, range, name))
      add({NameUse::Kind::construction, in_loop_, 0, &symbol});
    return;
  }
  // Otherwise it is a variable or a type with a function's name.
  const bool is_whole_operand = next.is(Tok::comma) || next.is(Tok::semicolon) ||
                                next.is(Tok::colon) || next.closes() || next.is(Tok::less) ||
                                next.is(Tok::none);
  if (!is_whole_operand || (tokens[name - 1].is(Tok::name) && name > range.first) ||
      tokens[name - 1].is(Tok::star))
    return;

  const TokenIndex operand = start_of_operand(tokens, name);
  if (tokens[operand - 1].is(Tok::assign) && tokens[operand - 3].selects_member()) {
    use.field = tokens[operand - 2].text();
    use.kind = is_one_of(use.field, {"sa_handler", "sa_sigaction"}) ? NameUse::Kind::signal_handler
                                                                    : NameUse::Kind::stored;
  } else if (const TokenIndex call = enclosing_call(tokens, range, operand); call != no_index) {
    const Symbol* callee = symbols_.find(tokens[call].text());
    use.passed_to = callee;
    const Traits traits = callee != nullptr ? callee->traits : 0;
    if ((traits & registers_exit_handler) != 0) use.kind = NameUse::Kind::exit_handler;
    if ((traits & registers_signal_handler) != 0 || installs_handler(tokens, call)) {
      use.kind = NameUse::Kind::signal_handler;
    }
  }
  add(use);
}

}  // namespace dft::annotate
