// Finds where INIT goes in an MPI program.
//
// It starts in main, and descends into the function that starts MPI for as long as there is just
// one and it is called on every path. The place is after that call, in the outer block and under no
// #if. Calls through pointers are not followed.
#pragma once

#include <functional>
#include <optional>

#include "annotate/analysis/project.h"

namespace dft::annotate {

struct InitPlace {
  const Function* function = nullptr;
  const Variant* body = nullptr;
  // INIT follows this statement. If there is none, INIT goes on a new line at `offset`.
  StatementIndex statement = no_index;
  Offset offset = 0;

  // Whether INIT is the first statement instead, as in a program without MPI.
  bool opens_function() const { return offset == function->open_brace; }
};

// As close after MPI_Init as every path and every #if configuration allows, in a function that
// `can_edit`.
std::optional<InitPlace> place_after_mpi_init(const Project& project, const Function& program,
                                              const std::function<bool(const Function&)>& can_edit);

}  // namespace dft::annotate
