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

// Whether the statement is sure to pass the name to open() or its like, before it does anything else with it.
bool opens_path(const Variant& body, Index statement, std::string_view name, const Symbols& symbols) {
  const Statement& candidate = body[statement];
  const bool is_else_if = candidate.kind == Stmt::branch && body.is_unbraced(statement);
  if (is_else_if ||
      (candidate.kind != Stmt::expression && candidate.kind != Stmt::branch && candidate.kind != Stmt::return_))
    return false;
  const Index use = body.tokens.find(candidate.expression, name);
  if (use == no_index || !is_path_argument(body.tokens, use, symbols)) return false;
  return std::none_of(&body.tokens[candidate.tokens.first], &body.tokens[use], [](const Token& token) {
    return is_one_of(token.text(), {"&&", "||", "and", "or", "?", "{", ";", "sizeof", "assert", "constexpr"});
  });
}

// A `char *` proves nothing: it may be a buffer to fill, lack a terminator, or dangle where the function does not use
// it. So it is read only where the function is about to. One place that every path passes is enough.
std::vector<Index> places_for_path(const Function& function, const Variant& body, std::string_view name,
                                   const Symbols& symbols) {
  constexpr std::size_t most_places = 3;
  const Views& views = *function.file->views;
  std::vector<Index> places;
  for (Index at = 1; at < body.size() && !body.has_threads; ++at) {
    if (!opens_path(body, at, name, symbols)) continue;
    const Index arm = views.arm_at(body.begin_of(at));
    if (body.is_unbraced(at) && arm != views.arm_at(body.end_of(at) - 1)) continue;
    if (arm != views.arm_at(body.tokens[body.tokens.find(body[at].expression, name)].begin())) continue;
    if (body[at].parent == 0 && arm == views.arm_at(function.open_brace)) return {at};
    if (places.size() < most_places) places.push_back(at);
  }
  return places;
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

Lines guarded(const std::string& condition, const std::string& update) {
  return {"if (" + condition + ") {", '\t' + update, "}"};
}

void add_number(Tags& tags, Dialect dialect, bool is_cpp, std::string_view name, Width width) {
  if (width == Width::fits_int) return tags.updates.push_back(update_line(dialect, "INT", name, name));
  const std::string value = is_cpp ? fmt::format("static_cast<int>({})", name) : fmt::format("(int){}", name);
  // This test needs no cast, whatever the width and the sign.
  append(tags.updates,
         guarded(fmt::format("{0} == ({0} & 0x7fffffff)", name), update_line(dialect, "INT", name, value)));
}

// Adds the buffer, and returns the lines that fill it and tag it.
Lines text_tag(Tags& tags, Dialect dialect, std::string_view name, std::string_view suffix, bool may_be_unused) {
  const std::string copy = fmt::format("{}tag_{}", helper_prefix, name);
  tags.buffers.push_back(fmt::format("char {}[256]{};", copy, may_be_unused ? " __attribute__((unused))" : ""));
  return guarded(fmt::format("dftkit_copy_text({}, {}{})", copy, name, suffix),
                 update_line(dialect, "STR", name, copy));
}

void add_path(Tags& tags, Dialect dialect, const Function& function, std::string_view name, const Symbols& symbols) {
  const std::size_t first = tags.at_uses.size();
  for (const Variant& body : function.variants) {
    for (const Index place : places_for_path(function, body, name, symbols)) tags.at_uses.push_back({&body, place, {}});
  }
  if (first == tags.at_uses.size()) return;
  const Views& views = *function.file->views;
  const auto added = tags.at_uses.begin() + static_cast<std::ptrdiff_t>(first);
  const bool is_conditional = std::none_of(added, tags.at_uses.end(), [&](const Tags::AtUse& use) {
    return views.arm_at(use.body->begin_of(use.statement)) == views.arm_at(function.open_brace);
  });
  const Lines lines = text_tag(tags, dialect, name, "", is_conditional);
  std::for_each(added, tags.at_uses.end(), [&](Tags::AtUse& use) { use.lines = lines; });
}

}  // namespace

std::string comp_line(Dialect dialect, std::string_view comp) {
  return update_line(dialect, "STR", "comp", fmt::format("\"{}\"", comp));
}

std::optional<std::string> scope_line(const Function& function, const Symbols& symbols, Dialect dialect,
                                      Layout layout) {
  const bool has_class = !function.owner.empty();
  if (!has_class && layout == Layout::own_lines) return std::nullopt;
  const auto is_elsewhere = [&](const Function* other) {
    return other->name == function.name &&
           (other->owner != function.owner || (!has_class && other->file != function.file));
  };
  const auto& namesakes = symbols.find(function.name)->functions;
  if (std::none_of(namesakes.begin(), namesakes.end(), is_elsewhere)) return std::nullopt;
  const std::string scope = has_class ? std::string(function.owner) : function.file->location.filename().native();
  const auto needs_escape = [](char byte) { return byte < ' ' || byte > '~' || contains("\"\\?", {&byte, 1}); };
  if (std::any_of(scope.begin(), scope.end(), needs_escape)) return std::nullopt;
  return update_line(dialect, "STR", has_class ? "class" : "source", fmt::format("\"{}\"", scope));
}

Tags parameter_tags(const Function& function, const Symbols& symbols, Dialect dialect) {
  Tags tags;
  const Variant& first = function.variants.front();
  const std::vector<Declarator> parameters = parameters_of(first.tokens, first.head, first.open_brace, first.old_style);
  for (const Declarator& parameter : parameters) {
    const auto& [name, type] = parameter;
    const Symbol* symbol = symbols.find(name);
    if (name.empty() || (symbol != nullptr && !symbol->macros.empty()) || !is_in_every_variant(function, parameter))
      continue;
    if (const Width width = symbols.width_of(type); width != Width::not_integer) {
      if (matters_for_io(name)) add_number(tags, dialect, function.file->is_cpp, name, width);
    } else if (type.is_standard && type.base == "string" && type.indirections == (type.is_reference ? 1 : 0)) {
      // It may be there for a result, or an initialiser may have moved it away.
      const bool is_intact = type.is_const || !(type.is_reference || first.tokens.contains(first.initialisers(), name));
      if (is_intact && names_path(name)) append(tags.updates, text_tag(tags, dialect, name, ".c_str()", false));
    } else if (type.base == "char" && !type.is_unsigned && type.indirections == 1 && !type.is_reference) {
      if (names_path(name)) add_path(tags, dialect, function, name, symbols);
    }
  }
  return tags;
}

}  // namespace dft::annotate
