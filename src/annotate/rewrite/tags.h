// The lines that tag a span: its comp, its scope and the function's parameters.
#pragma once

#include "annotate/project/symbols.h"
#include "annotate/rewrite/editor.h"

namespace dft::annotate {

enum class Dialect { c, cpp };

// Who reads the annotated text: people, or only the compiler.
enum class Reader { people, compiler };

std::string comp_line(Dialect dialect, std::string_view comp);

// An event has only a bare name. Where other functions share it, this tags it with its class or, in
// a copy that only the compiler reads, its file.
std::optional<std::string> scope_line(const Function& function, const Symbols& symbols,
                                      Dialect dialect, Reader reader);

// A line for each parameter that matters for I/O, by its name, and that can be read safely when the
// function begins.
Lines parameter_tags(const Function& function, const Symbols& symbols, Dialect dialect);

}  // namespace dft::annotate
