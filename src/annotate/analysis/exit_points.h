// The places where control leaves a function: its returns, its calls of exit(), and its closing
// brace. It also tells at which of them a statement can be added without changing the program.
//
// Where the returned expression does work, its value has to wait in a variable while the added
// statement runs. The type of that variable is copied from the function's head, if that is certain
// to compile. Returns inside macros, and exceptions, are left out.
#pragma once

#include <string>
#include <vector>

#include "annotate/analysis/project.h"
#include "annotate/project/symbols.h"

namespace dft::annotate {

struct ExitPoint {
  const Variant* body = nullptr;
  StatementIndex statement = 0;  // body->size() for the closing brace
  bool has_work = false;         // a return or exit() whose expression has to be evaluated first

  bool is_brace() const { return statement == body->size(); }
  Offset offset() const {
    return is_brace() ? body->function->close_brace : body->begin_of(statement);
  }
};

// exit(), or a call to a wrapper with a name such as do_exit. Without the guard, a span that is
// open then is lost.
bool ends_program(const Project& project, const Variant& body, StatementIndex statement,
                  UseScanner& scanner);

// `statement` is a return, a call that does not return, or body.size() for the closing brace.
ExitPoint exit_point_at(const Variant& body, StatementIndex statement, UseScanner& scanner);

// Whether a line can run on this way out, after any work in it, without changing what the function
// does.
bool can_take_lines(const Project& project, const ExitPoint& exit_point);

// Those of one function's exit points that can take a line, with its closing brace at most once.
std::vector<ExitPoint> usable_exit_points(const Project& project,
                                          const std::vector<ExitPoint>& exit_points);

// The spelling of the type of a variable that can hold the function's result while its span ends.
// Empty unless every token of it is understood, in every variant alike.
std::string result_type_of(const Function& function, const Symbols& symbols);

}  // namespace dft::annotate
