#include "annotate/rewrite/tags.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

std::string update_line(Dialect dialect, std::string_view type, std::string_view key,
                        std::string_view value) {
  return dialect == Dialect::cpp
             ? fmt::format("DFTRACER_CPP_FUNCTION_UPDATE(\"{}\", {});", key, value)
             : fmt::format("DFTRACER_C_FUNCTION_UPDATE_{}(\"{}\", {});", type, key, value);
}

bool names_size(std::string_view name) {
  return name_has_word(name, {"size", "len", "length", "count", "bytes", "nbytes", "nmemb", "n"});
}

bool matters_for_io(std::string_view name) {
  return name != "n" &&
         (names_size(name) || name_has_word(name, {"fd", "flags", "mode", "access", "offset", "off",
                                                   "whence", "handle"}));
}

bool names_path(std::string_view name) {
  return name_has_word(name, {"path", "pathname", "file", "filename", "fname", "dir", "dirname",
                              "name", "oldfile", "newfile"});
}

// The `(` of the call that has this token alone as an argument, as `path` is in `open(path, 0)`;
// else no_index.
TokenIndex call_around(const Tokens& tokens, TokenIndex use) {
  if (!tokens[use + 1].is(Tok::comma) && !tokens[use + 1].is(Tok::close_paren)) return no_index;
  if (!tokens[use - 1].is(Tok::comma) && !tokens[use - 1].is(Tok::open_paren)) return no_index;
  TokenIndex open = use - 1;
  while (open != no_index && !tokens[open].opens()) open = tokens.partner(open) - 1;
  return open != no_index && tokens.is_call(open - 1) ? open : no_index;
}

bool calls_function_of_path(const Tokens& tokens, TokenIndex open, const Symbols& symbols) {
  const Symbol* callee =
      tokens[open - 2].selects_member() ? nullptr : symbols.find(tokens[open - 1].text());
  return callee != nullptr && (callee->traits & takes_path) != 0;
}

// `if (path)`, `!path`, `path == NULL`, `path && ...`
bool is_null_test(const Tokens& tokens, TokenIndex use) {
  return tokens[use - 1].is("!") || is_one_of(tokens[use + 1].text(), {"==", "!=", "&&", "?"}) ||
         (tokens[use - 2].is("if") && tokens[use + 1].is(Tok::close_paren));
}

// `printf("%s", path)`, or a macro of that shape.
bool is_printed(const Tokens& tokens, TokenIndex open, TokenIndex use) {
  return !contains(tokens[open - 1].text(), "scanf") &&
         std::any_of(&tokens[open], &tokens[use],
                     [](const Token& token) { return token.is(Tok::string); });
}

// How a `char *` parameter first reaches open() or its like.
enum class PathUse { never, as_given, after_a_change };

PathUse first_use_as_path(const Variant& body, const Declarator& parameter,
                          const Symbols& symbols) {
  const Tokens& tokens = body.tokens;
  const Range range = body.body_tokens();
  bool may_have_changed = false;
  for (TokenIndex use = tokens.find(range, parameter.name); use != no_index;
       use = tokens.find({use + 1, range.last}, parameter.name)) {
    if (tokens[use - 1].selects_member() || is_null_test(tokens, use)) continue;
    const TokenIndex open = call_around(tokens, use);
    if (open != no_index && calls_function_of_path(tokens, open, symbols)) {
      return may_have_changed ? PathUse::after_a_change : PathUse::as_given;
    }
    const bool may_set = tokens[use + 1].is(Tok::assign) || tokens[use - 1].is(Tok::ampersand);
    const bool may_fill =
        !parameter.type.is_const && (open == no_index || !is_printed(tokens, open, use));
    may_have_changed |= may_set || may_fill;
  }
  return PathUse::never;
}

// A `char *` proves nothing: it may be a buffer to fill, or lack a terminator. It holds a string
// when the function begins if the function opens it as it was given, and no configuration sets or
// fills it first.
bool comes_as_path(const Function& function, const Declarator& parameter, const Symbols& symbols) {
  const TypeName& type = parameter.type;
  if (type.base != "char" || type.is_unsigned || type.indirections != 1 || type.is_reference)
    return false;
  PathUse worst = PathUse::never;
  for (const Variant& body : function.variants)
    worst = std::max(worst, first_use_as_path(body, parameter, symbols));
  return worst == PathUse::as_given;
}

// A std::string may be there for a result, or a constructor's initialiser may have moved it away.
bool is_intact_string(const Variant& body, const Declarator& parameter) {
  const TypeName& type = parameter.type;
  if (!type.is_standard || type.base != "string" ||
      type.indirections != (type.is_reference ? 1 : 0))
    return false;
  return type.is_const ||
         !(type.is_reference || body.tokens.contains(body.initialisers(), parameter.name));
}

bool is_in_every_variant(const Function& function, const Declarator& parameter) {
  return std::all_of(
      function.variants.begin() + 1, function.variants.end(), [&](const Variant& variant) {
        const auto others =
            parameters_of(variant.tokens, variant.head, variant.open_brace, variant.old_style);
        return std::any_of(others.begin(), others.end(), [&](const Declarator& other) {
          return other.name == parameter.name && other.type.base == parameter.type.base &&
                 other.type.is_unsigned == parameter.type.is_unsigned &&
                 other.type.indirections == parameter.type.indirections;
        });
      });
}

}  // namespace

std::string comp_line(Dialect dialect, std::string_view comp) {
  return update_line(dialect, "STR", "comp", fmt::format("\"{}\"", comp));
}

std::optional<std::string> scope_line(const Function& function, const Symbols& symbols,
                                      Dialect dialect, Reader reader) {
  const bool has_class = !function.owner.empty();
  if (!has_class && reader == Reader::people) return std::nullopt;
  const auto is_elsewhere = [&](const Function* other) {
    return other->name == function.name &&
           (other->owner != function.owner || (!has_class && other->file != function.file));
  };
  const auto& namesakes = symbols.find(function.name)->functions;
  if (std::none_of(namesakes.begin(), namesakes.end(), is_elsewhere)) return std::nullopt;
  const std::string scope =
      has_class ? std::string(function.owner) : function.file->location().filename().native();
  const auto needs_escape = [](char byte) {
    return byte < ' ' || byte > '~' || contains("\"\\?", {&byte, 1});
  };
  if (std::any_of(scope.begin(), scope.end(), needs_escape)) return std::nullopt;
  return update_line(dialect, "STR", has_class ? "class" : "source", fmt::format("\"{}\"", scope));
}

Lines parameter_tags(const Function& function, const Symbols& symbols, Dialect dialect) {
  Lines tags;
  const Variant& first = function.variants.front();
  const std::vector<Declarator> parameters =
      parameters_of(first.tokens, first.head, first.open_brace, first.old_style);
  for (const Declarator& parameter : parameters) {
    const auto& [name, type] = parameter;
    const Symbol* symbol = symbols.find(name);
    if (name.empty() || (symbol != nullptr && !symbol->macros.empty()) ||
        !is_in_every_variant(function, parameter))
      continue;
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
