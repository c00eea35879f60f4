// The state of each span of a function at each of its statements, over all paths.
#pragma once

#include <vector>

#include "annotate/project/source_file.h"
#include "annotate/syntax/flow.h"

namespace dft::annotate {

enum SpanState : States { span_unopened = 1 << 0, span_open = 1 << 1, span_closed = 1 << 2 };

struct AnnotatedSpan {
  std::string_view region;                // empty for the function's own
  const AnnotationCall* start = nullptr;  // the first; null if there are only ENDs and UPDATEs
  bool closes_itself = false;  // it is written with no END: a C++ scope, or release 0.1.0's helper
  std::vector<const AnnotationCall*> annotations;
  std::vector<States> arriving;  // at each statement, and at Flow::end()

  bool can_be(StatementIndex statement, SpanState state) const {
    return (arriving[statement] & state) != 0;
  }
  bool needs_end() const { return start != nullptr && !closes_itself; }
};

std::vector<AnnotatedSpan> spans_of(const Body& body, const Flow& flow);

// The text of a string literal, if the range is just that.
std::optional<std::string_view> literal_text(const Tokens& tokens, Range range);
bool is_comp_tag(const Body& body, const AnnotationCall& annotation);
const AnnotationCall* comp_tag(const Body& body, const AnnotatedSpan& span);
// Empty if the function has no literal comp tag.
std::string_view tagged_comp(const Function& function);

// Whether an END can run again with no START in between.
bool repeats_without_start(const Body& body, const Flow& flow, const AnnotatedSpan& span,
                           StatementIndex end);
// exit() or pthread_exit(), with no work in its argument, that two threads cannot both reach.
bool is_plain_exit(const Body& body, StatementIndex statement);

// Whether braces could go around it: it must begin and end in one #if arm.
bool is_in_one_arm(const Variant& body, StatementIndex statement);
// The statement before this one in its block, or no_index.
StatementIndex previous_statement(const Body& body, StatementIndex statement);
// Whether the statement is an END or FINI that took the place of an unbraced `return`, which
// follows it.
bool displaces_return(const Body& body, StatementIndex statement, const Text& text);
// The statement that follows this one in the text, outside it; no_index at the end of the body.
StatementIndex following_statement(const Body& body, StatementIndex statement);
bool is_inside(const Body& body, StatementIndex statement, StatementIndex ancestor);
bool returns_void(const Function& function, const Variant& variant);

}  // namespace dft::annotate
