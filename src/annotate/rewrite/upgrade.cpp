#include "annotate/rewrite/upgrade.h"

#include <algorithm>

#include "annotate/analysis/spans.h"
#include "annotate/rewrite/remove.h"
#include "annotate/rewrite/tags.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

// Of each helper block's guard, and of each renamed call.
constexpr std::string_view macro_prefix = "DFTKIT_";
constexpr std::string_view int_mask = "0x7fffffff";

bool has_old_code(const SourceFile& file) {
  const std::string_view text = file.text().bytes();
  return file.parsed->mentions_dftracer() &&
         (contains(text, macro_prefix) || contains(text, "& 0x7fffffff)) {"));
}

bool is_helper_name(const Token& token) {
  return starts_with(token.text(), helper_prefix) && !token.is(result_variable);
}

// #ifndef DFTKIT_FINI
bool opens_helper_block(const Directive& directive) {
  return directive.name == "ifndef" && directive.operands.size() == 1 &&
         starts_with(directive.operands[0].text(), macro_prefix);
}

// dftkit_record_rank();   atexit(dftkit_fini);   char dftkit_tag_path[256]; DFTRACER_KIT_END_NOW();
bool uses_helper(const Variant& body, StatementIndex statement) {
  if (const AnnotationCall* annotation = body.annotation_at(statement)) {
    return annotation->kind == AnnotationKind::end_on_return ||
           annotation->kind == AnnotationKind::end_now;
  }
  const Token* token = &body.tokens[body[statement].tokens.first];
  return body[statement].kind == Stmt::expression &&
         (is_helper_name(token[0]) || (token[0].is("char") && is_helper_name(token[1])) ||
          (token[0].is("atexit") && is_helper_name(token[2])));
}

// if (size == (size & 0x7fffffff)) { TAG }   if (dftkit_copy_text(dftkit_tag_path, path)) { TAG }
bool is_guarded_tag(const Variant& body, StatementIndex statement) {
  if (!holds_only_tags(body, statement)) return false;
  Range condition = body[statement].expression;
  if (body.tokens[condition.first].is(Tok::open_paren))
    condition = body.tokens.inside(condition.first);
  const Token* token = &body.tokens[condition.first];
  if (is_helper_name(token[0])) return true;
  return condition.size() == 7 && token[1].is("==") && token[3].is(token[0].text()) &&
         token[5].is(int_mask);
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
  const StatementIndex previous =
      annotation.updates() && body[at].parent == 0 ? previous_statement(body, at) : no_index;
  if (previous == no_index ||
      !(body[previous].kind == Stmt::annotation || is_guarded_tag(body, previous)))
    return false;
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
    if (annotation.kind == AnnotationKind::scoped_start)
      renamed.emplace_back(annotation.statement, "DFTRACER_C_FUNCTION_START");
    if (annotation.kind != AnnotationKind::update || is_plain_tag(body, annotation, symbols))
      continue;
    const StatementIndex block = body[annotation.statement].parent;
    if (block != 0 && is_guarded_tag(body, body[block].parent)) continue;
    if (annotation.macro != "DFTRACER_CPP_FUNCTION_UPDATE" ||
        !literal_text(body.tokens, annotation.value))
      return;
    renamed.emplace_back(annotation.statement, "DFTRACER_C_FUNCTION_UPDATE_STR");
  }
  for (const auto& [statement, macro] : renamed) {
    const Token& name = body.tokens[body[statement].tokens.first];
    edits.replace(name.begin(), name.end(), std::string(macro));
  }
}

// Returns whether that took any tag. The plain ones go too, so that all can be written in the
// parameters' order.
bool erase_old_statements(const Variant& body, const Symbols& symbols, Edits& edits) {
  bool erased_tag = false;
  for (StatementIndex at = 1; at < body.size(); ++at) {
    const AnnotationCall* annotation = body.annotation_at(at);
    const bool is_tag = is_guarded_tag(body, at) ||
                        (annotation != nullptr && is_plain_tag(body, *annotation, symbols));
    if (is_tag || uses_helper(body, at)) erase_statement(*body.function->file, body, at, edits);
    erased_tag |= is_tag;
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

}  // namespace

Untagged erase_old_helpers(WorkingCopy& working_copy) {
  const Project& project = working_copy.project();
  Untagged untagged(project.files().size());
  NewTexts texts(untagged.size());
  LineMaps lines(untagged.size());
  parallel_for(texts.size(), [&](std::size_t index, std::size_t) {
    const SourceFile& file = *project.files()[index];
    if (!file.is_target || file.parsed->refusal || !has_old_code(file) || !can_upgrade(file))
      return;
    Edits edits(file.text());
    for (const Directive& directive : file.parsed->lexed.directives) {
      if (!opens_helper_block(directive)) continue;
      edits.replace(directive.begin,
                    file.conditionals().arm(file.conditionals().arm_at(directive.end)).group_end,
                    "");
    }
    for (const Function& function : file.functions) {
      if (function.is_helper()) continue;
      for (const Variant& body : function.variants) {
        restore_calls(body, edits);
        convert_to_c_span(body, project.symbols(), edits);
        const bool erased_tag = erase_old_statements(body, project.symbols(), edits);
        if (erased_tag) untagged[index].insert(function.qualified_name());
      }
    }
    if (edits.empty()) return;
    texts[index] = edits.apply();
    lines[index] = edits.original_lines();
  });
  working_copy.advance(std::move(texts), std::move(lines));
  return untagged;
}

}  // namespace dft::annotate
