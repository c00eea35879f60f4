// Where INIT goes in an MPI program.
#pragma once

#include <functional>
#include <optional>

#include "annotate/analysis/project.h"

namespace dft::annotate {

struct InitPlace {
  const Function* function = nullptr;
  const Variant* body = nullptr;
  StatementIndex statement =
      no_index;  // INIT follows it; if there is none, INIT goes on a new line at `offset`
  Offset offset = 0;

  // Whether INIT is the first statement instead, as in a program without MPI.
  bool opens_function() const { return offset == function->open_brace; }
};

// As close after MPI_Init as every path and every #if configuration allows, in a function that
// `can_edit`.
std::optional<InitPlace> place_after_mpi_init(const Project& project, const Function& program,
                                              const std::function<bool(const Function&)>& can_edit);

}  // namespace dft::annotate
