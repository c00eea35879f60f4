#include "annotate/model/project.h"

#include "annotate/model/guards.h"
#include "annotate/model/macros.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

void parse_bodies(SourceFile& file, const Symbols& symbols) {
  MacroMeanings meanings(symbols, file);
  for (Function& function : file.functions) {
    for (Variant& variant : function.variants) {
      if (variant.problem || !variant.statements.empty()) continue;
      parse_statements(variant, variant.open_brace, file.is_cpp, meanings);
      if (variant.problem && !function.problem) function.problem = variant.problem;
    }
  }
}

Files& with_bodies_parsed(Files& files, const Symbols& symbols) {
  parallel_for(files.size(),
               [&](std::size_t index, std::size_t) { parse_bodies(*files[index], symbols); });
  return files;
}

}  // namespace

Project::Project(Files files)
    : files_(with_includes_resolved(std::move(files))),
      symbols_(files_),
      graph_(with_bodies_parsed(files_, symbols_), symbols_),
      clashes_(files_),
      tracer_phases_(graph_, symbols_, starts_tracer, stops_tracer,
                     !guards_of_marks(files_).empty()),
      mpi_phases_(graph_, symbols_, starts_mpi, stops_mpi),
      hazards_(graph_, symbols_, tracer_phases_) {}

}  // namespace dft::annotate
