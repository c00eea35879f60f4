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
};

// exit(), or a call to a wrapper with a name such as do_exit. DFTracer drops the spans that are open then.
bool ends_program(const Project& project, const Variant& body, Index statement, CallScanner& scanner);

WayOut way_out_at(const Variant& body, Index statement, CallScanner& scanner);

// Adds `lines` to each of them, or changes nothing and returns false if one cannot take them.
bool add_to_ways_out(const Project& project, const Function& function, const std::vector<WayOut>& ways,
                     const Lines& lines, Editor& editor);

}  // namespace dft::annotate
