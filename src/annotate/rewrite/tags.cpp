#include "annotate/rewrite/tags.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

std::string update_line(Dialect dialect, std::string_view type, std::string_view key, std::string_view value) {
  return dialect == Dialect::cpp ? fmt::format("DFTRACER_CPP_FUNCTION_UPDATE(\"{}\", {});", key, value)
                                 : fmt::format("DFTRACER_C_FUNCTION_UPDATE_{}(\"{}\", {});", type, key, value);
}

bool names_size(std::string_view name) {
  return name_has_word(name, {"size", "len", "length", "count", "bytes", "nbytes", "nmemb", "n"});
}

bool matters_for_io(std::string_view name) {
  return name != "n" && (names_size(name) ||
                         name_has_word(name, {"fd", "flags", "mode", "access", "offset", "off", "whence", "handle"}));
}

bool names_path(std::string_view name) {
  return name_has_word(
      name, {"path", "pathname", "file", "filename", "fname", "dir", "dirname", "name", "oldfile", "newfile"});
}

bool is_path_argument(const Tokens& tokens, Index use, const Symbols& symbols) {
  if (!tokens[use + 1].is(Tok::comma) && !tokens[use + 1].is(Tok::close_paren)) return false;
  if (!tokens[use - 1].is(Tok::comma) && !tokens[use - 1].is(Tok::open_paren)) return false;
  Index open = use - 1;
  while (open != no_index && !tokens[open].opens()) open = tokens.partner(open) - 1;
  const Symbol* callee =
      tokens.is_call(open - 1) && !tokens[open - 2].selects_member() ? symbols.find(tokens[open - 1].text()) : nullptr;
  return callee != nullptr && (callee->traits & takes_path) != 0;
}

// A name proves nothing: a `char *` may be a buffer to fill, or text without a terminator. Passing it to open() or its
// like does, as long as the function cannot have written to it or moved it before.
bool holds_path_on_entry(const Variant& variant, const Declarator& parameter, const Symbols& symbols) {
  const Tokens& tokens = variant.tokens;
  const Range body = variant.body_tokens();
  for (Index use = tokens.find(body, parameter.name); use != no_index;
       use = tokens.find({use + 1, body.last}, parameter.name)) {
    if (is_path_argument(tokens, use, symbols)) return true;
    const bool is_tested = tokens[use - 1].is("!") || tokens[use + 1].is("==") || tokens[use + 1].is("!=");
    if (tokens[use + 1].is(Tok::assign) || (!parameter.type.is_const && !is_tested)) return false;
  }
  return false;
}

bool is_in_every_variant(const Function& function, const Declarator& parameter) {
  return std::all_of(function.variants.begin() + 1, function.variants.end(), [&](const Variant& variant) {
    const auto others = parameters_of(variant.tokens, variant.head, variant.open_brace, variant.old_style);
    return std::any_of(others.begin(), others.end(), [&](const Declarator& other) {
      return other.name == parameter.name && other.type.base == parameter.type.base &&
             other.type.is_unsigned == parameter.type.is_unsigned &&
             other.type.indirections == parameter.type.indirections;
    });
  });
}

void add_guarded(Tags& tags, const std::string& condition, const std::string& update) {
  tags.updates.insert(tags.updates.end(), {"if (" + condition + ") {", '\t' + update, "}"});
}

void add_number(Tags& tags, Dialect dialect, bool is_cpp, std::string_view name, Width width) {
  if (width == Width::fits_int) return tags.updates.push_back(update_line(dialect, "INT", name, name));
  const auto cast = [&](std::string_view type) {
    return is_cpp ? fmt::format("static_cast<{}>({})", type, name) : fmt::format("({}){}", type, name);
  };
  add_guarded(tags, cast("unsigned long long") + " <= 0x7fffffff", update_line(dialect, "INT", name, cast("int")));
}

void add_text(Tags& tags, Dialect dialect, std::string_view name, std::string_view suffix) {
  const std::string copy = fmt::format("{}tag_{}", helper_prefix, name);
  tags.buffers.push_back(fmt::format("char {}[256];", copy));
  add_guarded(tags, fmt::format("dftkit_copy_text({}, {}{})", copy, name, suffix),
              update_line(dialect, "STR", name, copy));
}

}  // namespace

std::string comp_line(Dialect dialect, std::string_view comp) {
  return update_line(dialect, "STR", "comp", fmt::format("\"{}\"", comp));
}

Tags parameter_tags(const Function& function, const Symbols& symbols, Dialect dialect) {
  Tags tags;
  const Variant& first = function.variants.front();
  const std::vector<Declarator> parameters = parameters_of(first.tokens, first.head, first.open_brace, first.old_style);
  for (auto parameter = parameters.begin(); parameter != parameters.end(); ++parameter) {
    const auto& [name, type] = *parameter;
    const Symbol* symbol = symbols.find(name);
    if (name.empty() || (symbol != nullptr && !symbol->macros.empty()) || !is_in_every_variant(function, *parameter))
      continue;
    if (const Width width = symbols.width_of(type); width != Width::not_integer) {
      if (matters_for_io(name)) add_number(tags, dialect, function.file->is_cpp, name, width);
    } else if (function.file->is_cpp && type.base == "string" && type.indirections == (type.is_reference ? 1 : 0)) {
      if (names_path(name)) add_text(tags, dialect, name, ".c_str()");
    } else if (type.base == "char" && !type.is_unsigned && type.indirections == 1 && !type.is_reference) {
      const auto holds_path = [&](const Variant& variant) { return holds_path_on_entry(variant, *parameter, symbols); };
      const bool has_length =
          parameter + 1 != parameters.end() && name_has_word((parameter + 1)->name, {"len", "length"});
      if (names_path(name) && !has_length &&
          std::any_of(function.variants.begin(), function.variants.end(), holds_path)) {
        add_text(tags, dialect, name, "");
      }
    }
  }
  return tags;
}

}  // namespace dft::annotate
