// Parses the body of a function or a macro into a tree of statements, by recursive descent. Macros
// are not expanded: the parser asks what each name means for control flow. Expressions and
// declarations stay runs of tokens, and so do the bodies of lambdas. A body that cannot be parsed
// with certainty gets a Problem and no statements.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "annotate/syntax/annotations.h"

namespace dft::annotate {

// What evaluating a piece of code can do to the flow of control, out of sight in a macro or a call.
struct Effect {
  bool may_return = false;
  bool may_goto = false;
  bool may_break = false;
  bool may_continue = false;
  bool may_enter_case = false;   // it holds a case label
  bool never_continues = false;  // control never reaches the next statement
  bool is_opaque = false;        // seems to be a macro, but is defined outside the project

  void add_jumps(const Effect& other);
};

// What a name means for control flow.
struct Meaning {
  Effect effect;
  bool is_macro = false;
  bool takes_arguments = true;
  bool is_whole_statement = false;  // needs no semicolon
  bool is_loop_head = false;        // governs the next statement, as `for (...)` does
  bool is_unbalanced = false;       // opens or closes a block
  bool holds_annotations = false;
  std::optional<AnnotationKind> stands_for{};  // if it is just another name for INIT or FINI
};

class Meanings {
 public:
  virtual ~Meanings() = default;
  // Null for a name with no bearing on control flow.
  virtual const Meaning* of(std::string_view name) = 0;
  // A quick test, which is true at least for each macro that takes no arguments.
  virtual bool may_be_object_macro(std::string_view name) const = 0;
};

// clang-format off
enum class Stmt : std::uint8_t {
  block, expression, annotation, branch, loop, do_loop, do_condition, switch_,
  case_label, default_label, label,
  return_, goto_, break_, continue_, try_block,
  macro_head,  // `MACRO(x) statement`, where the statement may run any number of times
};
// clang-format on

// The position of an annotation in a Body.
using AnnotationIndex = std::uint32_t;

struct Statement {
  Stmt kind = Stmt::expression;
  Effect effect;
  Range tokens;
  Range expression;  // what the statement itself evaluates: a condition, a returned value, ...
  StatementIndex parent = no_index;
  StatementIndex child = no_index;  // the first one
  StatementIndex next = no_index;   // sibling
  AnnotationIndex annotation = no_index;

  bool is_label() const { return kind >= Stmt::case_label && kind <= Stmt::label; }
  bool is_jump() const { return kind >= Stmt::return_ && kind <= Stmt::continue_; }
  bool is_loop() const {
    return kind == Stmt::loop || kind == Stmt::do_loop || kind == Stmt::macro_head;
  }
};

// Why some code is not understood.
struct Problem {
  std::string reason;
  Offset offset = 0;
  bool is_annotated_through_macro = false;
};

struct Body {
  Tokens tokens;                      // for a function, with its head
  std::vector<Statement> statements;  // in source order; the first is the outer block
  std::vector<AnnotationCall> annotations;
  bool has_threads = false;        // it has an OpenMP or OpenACC pragma
  std::string_view owner;          // the class or namespace of a function
  std::optional<Problem> problem;  // then there are no statements and no annotations

  const Statement& operator[](StatementIndex statement) const { return statements[statement]; }
  StatementIndex size() const { return static_cast<StatementIndex>(statements.size()); }
  Offset begin_of(StatementIndex statement) const {
    return tokens[statements[statement].tokens.first].begin();
  }
  Offset end_of(StatementIndex statement) const {
    return tokens[statements[statement].tokens.last - 1].end();
  }
  const AnnotationCall* annotation_at(StatementIndex statement) const {
    if (statement >= size() || statements[statement].annotation == no_index) return nullptr;
    return &annotations[statements[statement].annotation];
  }
  // Whether a statement is the whole body of an if, else, loop or label, with no braces around it.
  bool is_unbraced(StatementIndex statement) const {
    return statements[statements[statement].parent].kind != Stmt::block;
  }
  // The callee's token, if the statement is one call and nothing else.
  TokenIndex sole_call(StatementIndex statement) const;
};

// Fills `body` from the block that opens at `open_brace`.
void parse_statements(Body& body, TokenIndex open_brace, bool is_cpp, Meanings& meanings);

}  // namespace dft::annotate
