#include "annotate/rewrite/tags.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/syntax/words.h"
#include "support/text.h"

namespace dft::annotate {
namespace {

// `type` is INT or STR, which only the C macro needs to be told.
std::string update_line(Dialect dialect, std::string_view type, std::string_view key,
                        std::string_view value) {
  return dialect == Dialect::cpp
             ? fmt::format("DFTRACER_CPP_FUNCTION_UPDATE(\"{}\", {});", key, value)
             : fmt::format("DFTRACER_C_FUNCTION_UPDATE_{}(\"{}\", {});", type, key, value);
}

bool names_size(std::string_view name) {
  return name_has_word(name, {"size", "len", "length", "count", "bytes", "nbytes", "nmemb", "n"});
}

// A bare `n` may count anything.
bool matters_for_io(std::string_view name) {
  return name != "n" &&
         (names_size(name) || name_has_word(name, {"fd", "flags", "mode", "access", "offset", "off",
                                                   "whence", "handle"}));
}

bool names_path(std::string_view name) {
  return name_has_word(name, {"path", "pathname", "file", "filename", "fname", "dir", "dirname",
                              "name", "oldfile", "newfile"});
}

// `f(path)`, `f(path, 0)` or `f(0, path)`
bool is_whole_argument(const Tokens& tokens, TokenIndex use) {
  const Token& before = tokens[use - 1];
  const Token& after = tokens[use + 1];
  return (before.is(Tok::comma) || before.is(Tok::open_paren)) &&
         (after.is(Tok::comma) || after.is(Tok::close_paren));
}

// The `open` of `open(path, 0)`, given `path`. It is no_index unless that is a whole argument.
TokenIndex callee_taking(const Tokens& tokens, TokenIndex use) {
  if (!is_whole_argument(tokens, use)) return no_index;
  // Walk left, over whole groups, to the bracket around the use.
  TokenIndex open = use - 1;
  while (open != no_index && !tokens[open].opens()) open = tokens.partner(open) - 1;
  return open != no_index && tokens.is_call(open - 1) ? open - 1 : no_index;
}

// `object.name` or `pointer->name`
bool is_selected_member(const Tokens& tokens, TokenIndex name) {
  return tokens[name - 1].selects_member();
}

// `open(...)` or `fopen(...)`, but not `stream.open(...)`
bool is_call_with_path(const Tokens& tokens, TokenIndex callee, const Symbols& symbols) {
  if (is_selected_member(tokens, callee)) return false;
  const Symbol* symbol = symbols.find(tokens[callee].text());
  return symbol != nullptr && (symbol->traits & takes_path) != 0;
}

// `if (path)`, `!path`, `path == NULL` or `path && ...`
bool is_null_test(const Tokens& tokens, TokenIndex use) {
  return tokens[use - 1].is("!") || is_one_of(tokens[use + 1].text(), {"==", "!=", "&&", "?"}) ||
         (tokens[use - 2].is("if") && tokens[use + 1].is(Tok::close_paren));
}

// `path = ...` or `&path`
bool may_be_assigned(const Tokens& tokens, TokenIndex use) {
  return tokens[use + 1].is(Tok::assign) || tokens[use - 1].is(Tok::ampersand);
}

// `printf("%s", path)`, or a macro of that shape
bool is_printed(const Tokens& tokens, TokenIndex callee, TokenIndex use) {
  const auto is_string = [](const Token& token) { return token.is(Tok::string); };
  return !contains(tokens[callee].text(), "scanf") &&
         std::any_of(&tokens[callee], &tokens[use], is_string);
}

// How a `char *` parameter first reaches open() or its like. Among the variants of a function, the
// greatest value counts.
enum class PathUse { never, as_given, after_a_change };

PathUse first_use_as_path(const Variant& body, const Declarator& parameter,
                          const Symbols& symbols) {
  const Tokens& tokens = body.tokens;
  const Range range = body.body_tokens();
  bool may_have_changed = false;
  for (TokenIndex use = tokens.find(range, parameter.name); use != no_index;
       use = tokens.find({use + 1, range.last}, parameter.name)) {
    if (is_selected_member(tokens, use) || is_null_test(tokens, use)) continue;
    const TokenIndex callee = callee_taking(tokens, use);
    const bool is_argument = callee != no_index;
    if (is_argument && is_call_with_path(tokens, callee, symbols)) {
      return may_have_changed ? PathUse::after_a_change : PathUse::as_given;
    }
    const bool is_only_read =
        parameter.type.is_const || (is_argument && is_printed(tokens, callee, use));
    if (may_be_assigned(tokens, use) || !is_only_read) may_have_changed = true;
  }
  return PathUse::never;
}

// A `char *` proves nothing: it may be a buffer to fill, or lack a terminator. It holds a string
// when the function begins if the function opens it as it was given, and no configuration sets or
// fills it first.
bool comes_as_path(const Function& function, const Declarator& parameter, const Symbols& symbols) {
  const TypeName& type = parameter.type;
  const bool is_char_pointer =
      type.base == "char" && !type.is_unsigned && type.indirections == 1 && !type.is_reference;
  if (!is_char_pointer) return false;
  PathUse worst = PathUse::never;
  for (const Variant& body : function.variants) {
    worst = std::max(worst, first_use_as_path(body, parameter, symbols));
  }
  return worst == PathUse::as_given;
}

// A std::string may be there for a result, or a constructor's initialiser may have moved it away.
bool is_intact_string(const Variant& body, const Declarator& parameter) {
  const TypeName& type = parameter.type;
  const bool is_pointer = type.indirections != (type.is_reference ? 1 : 0);
  if (!type.is_standard || type.base != "string" || is_pointer) return false;
  if (type.is_const) return true;
  return !type.is_reference && !body.tokens.contains(body.initialisers(), parameter.name);
}

std::vector<Declarator> parameters_in(const Variant& body) {
  return parameters_of(body.tokens, body.head, body.open_brace, body.old_style);
}

// An #if may give a function other parameters. `parameter` is one of the first variant's.
bool is_in_every_variant(const Function& function, const Declarator& parameter) {
  const auto is_same = [&parameter](const Declarator& other) {
    return other.name == parameter.name && other.type.base == parameter.type.base &&
           other.type.is_unsigned == parameter.type.is_unsigned &&
           other.type.indirections == parameter.type.indirections;
  };
  const auto has_it = [&is_same](const Variant& variant) {
    const std::vector<Declarator> others = parameters_in(variant);
    return std::any_of(others.begin(), others.end(), is_same);
  };
  return std::all_of(function.variants.begin() + 1, function.variants.end(), has_it);
}

bool is_macro_name(std::string_view name, const Symbols& symbols) {
  const Symbol* symbol = symbols.find(name);
  return symbol != nullptr && !symbol->macros.empty();
}

// Whether another file or a class has a function of the same name as this free one.
bool has_namesake(const Function& function, const Symbols& symbols) {
  const auto is_elsewhere = [&function](const Function* other) {
    return other->name == function.name && (!other->owner.empty() || other->file != function.file);
  };
  const auto& candidates = symbols.find(function.name)->functions;
  return std::any_of(candidates.begin(), candidates.end(), is_elsewhere);
}

// Whether the text can stand in a string literal as it is. A `?` could begin a trigraph.
bool needs_no_escape(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char byte) {
    return byte >= ' ' && byte <= '~' && !contains("\"\\?", {&byte, 1});
  });
}

}  // namespace

std::string init_line(Dialect dialect) {
  return dialect == Dialect::cpp ? "DFTRACER_CPP_INIT(NULL, NULL, NULL);"
                                 : "DFTRACER_C_INIT(NULL, NULL, NULL);";
}

std::string fini_line(Dialect dialect) {
  return dialect == Dialect::cpp ? "DFTRACER_CPP_FINI();" : "DFTRACER_C_FINI();";
}

std::string start_line(Dialect dialect) {
  return dialect == Dialect::cpp ? "DFTRACER_CPP_FUNCTION();" : "DFTRACER_C_FUNCTION_START();";
}

std::string comp_line(Dialect dialect, std::string_view comp) {
  return update_line(dialect, "STR", "comp", fmt::format("\"{}\"", comp));
}

Lines scope_tags(const Function& function, const Symbols& symbols, Dialect dialect, Reader reader) {
  const bool has_class = !function.owner.empty();
  if (!has_class && (reader == Reader::people || !has_namesake(function, symbols))) return {};
  const std::string scope =
      has_class ? std::string(function.owner) : function.file->location().filename().native();
  if (!needs_no_escape(scope)) return {};
  return {
      update_line(dialect, "STR", has_class ? "class" : "source", fmt::format("\"{}\"", scope))};
}

Lines parameter_tags(const Function& function, const Symbols& symbols, Dialect dialect) {
  Lines tags;
  const Variant& first = function.variants.front();
  for (const Declarator& parameter : parameters_in(first)) {
    const auto& [name, type] = parameter;
    if (name.empty() || is_macro_name(name, symbols)) continue;
    if (!is_in_every_variant(function, parameter)) continue;
    if (symbols.width_of(type) != Width::not_integer) {
      if (matters_for_io(name)) tags.push_back(update_line(dialect, "INT", name, name));
    } else if (names_path(name) && is_intact_string(first, parameter)) {
      tags.push_back(update_line(dialect, "STR", name, fmt::format("{}.c_str()", name)));
    } else if (names_path(name) && comes_as_path(function, parameter, symbols)) {
      tags.push_back(update_line(dialect, "STR", name, name));
    }
  }
  return tags;
}

}  // namespace dft::annotate
