#include "annotate/rewrite/upgrade.h"

#include <algorithm>

#include "annotate/analysis/spans.h"
#include "annotate/analysis/statement_queries.h"
#include "annotate/rewrite/remove.h"
#include "annotate/rewrite/tags.h"
#include "support/text.h"

namespace dft::annotate {
namespace {

// The include guard of each block of helpers begins with this, and so does each renamed call.
constexpr std::string_view macro_prefix = "DFTKIT_";
// The end of the test that stood around the tag of a wide integer.
constexpr std::string_view range_test_end = "& 0x7fffffff)) {";

bool has_old_code(const SourceFile& file) {
  const std::string_view text = file.text().bytes();
  return file.parsed->mentions_dftracer() &&
         (contains(text, macro_prefix) || contains(text, range_test_end));
}

bool is_helper_name(const Token& token) {
  return starts_with(token.text(), helper_prefix) && !token.is(result_variable);
}

// #ifndef DFTKIT_FINI
bool opens_helper_block(const Directive& directive) {
  return directive.name == "ifndef" && directive.operands.size() == 1 &&
         starts_with(directive.operands[0].text(), macro_prefix);
}

// `dftkit_record_rank();`, `char dftkit_tag_path[256];` or `atexit(dftkit_fini);`
bool begins_with_helper(const Tokens& tokens, TokenIndex first) {
  if (tokens[first].is("char")) return is_helper_name(tokens[first + 1]);
  if (tokens[first].is("atexit")) return is_helper_name(tokens[first + 2]);
  return is_helper_name(tokens[first]);
}

// One of those statements, or a macro of the helpers such as `DFTRACER_KIT_END_NOW();`
bool uses_helper(const Variant& body, StatementIndex statement) {
  const AnnotationCall* annotation = body.annotation_at(statement);
  if (annotation != nullptr) {
    return annotation->kind == AnnotationKind::end_on_return ||
           annotation->kind == AnnotationKind::end_now;
  }
  return body[statement].kind == Stmt::expression &&
         begins_with_helper(body.tokens, body[statement].tokens.first);
}

// `size == (size & 0x7fffffff)`
bool is_range_test(const Tokens& tokens, Range condition) {
  constexpr TokenIndex token_count = 7;
  const TokenIndex name = condition.first;
  return condition.size() == token_count && tokens[name + 1].is("==") &&
         tokens[name + 3].is(tokens[name].text()) && tokens[name + 5].is("0x7fffffff");
}

// `if (size == (size & 0x7fffffff)) { TAG }` or
// `if (dftkit_copy_text(dftkit_tag_path, path)) { TAG }`
bool is_guarded_tag(const Variant& body, StatementIndex statement) {
  if (!holds_only_tags(body, statement)) return false;
  Range condition = body[statement].expression;
  if (body.tokens[condition.first].is(Tok::open_paren)) {
    condition = body.tokens.inside(condition.first);
  }
  return is_helper_name(body.tokens[condition.first]) || is_range_test(body.tokens, condition);
}

bool is_inside_guarded_tag(const Variant& body, StatementIndex statement) {
  const StatementIndex block = body[statement].parent;
  return block != 0 && is_guarded_tag(body, body[block].parent);
}

// DFTKIT_execl(...) becomes execl(...).
void restore_calls(const Variant& body, Edits& edits) {
  for (TokenIndex at = body.head.parameters; at < body.tokens.size(); ++at) {
    const Token& name = body.tokens[at];
    if (body.tokens.is_call(at) && starts_with(name.text(), macro_prefix)) {
      edits.replace(name.begin(), name.begin() + macro_prefix.size(), "");
    }
  }
}

// A parameter's tag among those that open the span, exactly as `apply` writes it.
bool is_plain_tag(const Variant& body, const AnnotationCall& annotation, const Symbols& symbols) {
  const StatementIndex at = annotation.statement;
  if (!annotation.updates() || !is_in_outer_block(body, at)) return false;
  const StatementIndex previous = previous_statement(body, at);
  if (previous == no_index) return false;
  if (body[previous].kind != Stmt::annotation && !is_guarded_tag(body, previous)) return false;
  const Lines written =
      parameter_tags(*body.function, symbols, annotation.is_cpp() ? Dialect::cpp : Dialect::c);
  const std::string_view text =
      body.function->file->text().between(body.begin_of(at), body.end_of(at));
  return std::find(written.begin(), written.end(), text) != written.end();
}

// A C++ span that a helper ended before exit() becomes a C span, which has an END. It stays as it
// is if it has a tag that was added by hand, since the C macros need to know the type of the value.
void convert_to_c_span(const Variant& body, const Symbols& symbols, Edits& edits) {
  const auto ends_cpp_span = [](const AnnotationCall& annotation) {
    return annotation.kind == AnnotationKind::end_now && annotation.is_cpp();
  };
  if (std::none_of(body.annotations.begin(), body.annotations.end(), ends_cpp_span)) return;
  std::vector<std::pair<StatementIndex, std::string_view>> renamed;
  for (const AnnotationCall& annotation : body.annotations) {
    if (!annotation.region.empty()) continue;
    if (annotation.kind == AnnotationKind::scoped_start) {
      renamed.emplace_back(annotation.statement, "DFTRACER_C_FUNCTION_START");
    }
    if (annotation.kind != AnnotationKind::update) continue;
    const bool will_be_erased = is_plain_tag(body, annotation, symbols) ||
                                is_inside_guarded_tag(body, annotation.statement);
    if (will_be_erased) continue;
    const bool is_string_literal = annotation.macro == "DFTRACER_CPP_FUNCTION_UPDATE" &&
                                   literal_text(body.tokens, annotation.value);
    if (!is_string_literal) return;
    renamed.emplace_back(annotation.statement, "DFTRACER_C_FUNCTION_UPDATE_STR");
  }
  for (const auto& [statement, macro] : renamed) {
    const Token& name = body.tokens[body[statement].tokens.first];
    edits.replace(name.begin(), name.end(), std::string(macro));
  }
}

// Erases the uses of helpers and the tags of parameters, and returns whether there was such a tag.
// The plain tags go too, so that all can be written again in the order of the parameters.
bool erase_old_statements(const Variant& body, const Symbols& symbols, Edits& edits) {
  bool erased_tag = false;
  for (StatementIndex at = 1; at < body.size(); ++at) {
    const AnnotationCall* annotation = body.annotation_at(at);
    const bool is_tag = is_guarded_tag(body, at) ||
                        (annotation != nullptr && is_plain_tag(body, *annotation, symbols));
    if (is_tag || uses_helper(body, at)) erase_statement(body, at, edits);
    if (is_tag) erased_tag = true;
  }
  return erased_tag;
}

// A function that has been edited beyond what the parser can follow may still need the helpers.
bool can_upgrade(const SourceFile& file) {
  return std::none_of(file.functions.begin(), file.functions.end(), [&](const Function& function) {
    const std::string_view text = file.text().between(function.open_brace, function.close_brace);
    return function.problem && !function.is_helper() && contains(text, "DFTRACER_");
  });
}

void erase_helper_blocks(const SourceFile& file, Edits& edits) {
  const Conditionals& conditionals = file.conditionals();
  for (const Directive& directive : file.parsed->lexed.directives) {
    if (!opens_helper_block(directive)) continue;
    const Arm& block = conditionals.arm(conditionals.arm_at(directive.end));
    edits.replace(directive.begin, block.group_end, "");
  }
}

// Adds the functions that lose their tags to `untagged`.
std::optional<Revision> without_old_code(const SourceFile& file, const Symbols& symbols,
                                         std::set<std::string>& untagged) {
  if (!can_rewrite(file) || !has_old_code(file) || !can_upgrade(file)) return std::nullopt;
  Edits edits(file.text());
  erase_helper_blocks(file, edits);
  for (const Function& function : file.functions) {
    if (function.is_helper()) continue;
    for (const Variant& body : function.variants) {
      restore_calls(body, edits);
      convert_to_c_span(body, symbols, edits);
      const bool erased_tag = erase_old_statements(body, symbols, edits);
      if (erased_tag) untagged.insert(function.qualified_name());
    }
  }
  if (edits.empty()) return std::nullopt;
  return Revision{edits.apply(), edits.original_lines()};
}

}  // namespace

UntaggedFunctions erase_old_helpers(WorkingCopy& working_copy) {
  const Project& project = working_copy.project();
  UntaggedFunctions untagged(project.files().size());
  working_copy.advance(revise_files(project, [&](const SourceFile& file) {
    return without_old_code(file, project.symbols(), untagged[file.position]);
  }));
  return untagged;
}

}  // namespace dft::annotate
