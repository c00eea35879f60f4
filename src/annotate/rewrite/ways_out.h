// Running statements on the ways out of a function.
#pragma once

#include <optional>

#include "annotate/model/project.h"
#include "annotate/rewrite/editor.h"

namespace dft::annotate {

struct WayOut {
  const Variant* body = nullptr;
  Index statement = 0;    // body->size() for the closing brace
  bool has_work = false;  // a return or exit() whose expression has to be evaluated first

  bool is_brace() const { return statement == body->size(); }
  Offset offset() const {
    return is_brace() ? body->function->close_brace : body->begin_of(statement);
  }
};

// exit(), or a call to a wrapper with a name such as do_exit. Without the guard, a span that is
// open then is lost.
bool ends_program(const Project& project, const Variant& body, Index statement,
                  CallScanner& scanner);

WayOut way_out_at(const Variant& body, Index statement, CallScanner& scanner);

// Whether a line can run on this way out, after any work in it, without changing what the function
// does.
bool can_take_lines(const Project& project, const WayOut& way);

// Adds `lines` to each of the ways that can take them.
void add_to_ways_out(const Project& project, const Function& function,
                     const std::vector<WayOut>& ways, const Lines& lines, Editor& editor);

}  // namespace dft::annotate
