// The lines of code that annotations consist of, and which tags a span gets: its comp, its scope
// and the function's parameters.
//
// A parameter is chosen by its name and its declared type. A string is tagged only if the
// function's own tokens show that it can be read on entry; what the callers pass is not looked at.
#pragma once

#include "annotate/project/symbols.h"
#include "annotate/rewrite/editor.h"

namespace dft::annotate {

// DFTracer has one set of macros for C and one for C++. C++ code may use either.
enum class Dialect { c, cpp };

inline Dialect dialect_of(const SourceFile& file) {
  return file.is_cpp() ? Dialect::cpp : Dialect::c;
}

// Who reads the annotated text: people, or only the compiler.
enum class Reader { people, compiler };

std::string init_line(Dialect dialect);
std::string fini_line(Dialect dialect);
std::string start_line(Dialect dialect);
std::string comp_line(Dialect dialect, std::string_view comp);

// An event has only a bare name, so this tags it with the function's class or namespace. A function
// without one is tagged with its file if others share its name, but only in a copy that the
// compiler alone reads. The result is one line or none.
Lines scope_tags(const Function& function, const Symbols& symbols, Dialect dialect, Reader reader);

// A line for each parameter that matters for I/O, by its name, and that can be read safely when the
// function begins.
Lines parameter_tags(const Function& function, const Symbols& symbols, Dialect dialect);

}  // namespace dft::annotate
