// A set of source files, read together.
#pragma once

#include <optional>

#include "annotate/model/clashes.h"
#include "annotate/model/hazards.h"
#include "annotate/model/includes.h"

namespace dft::annotate {

class Project {
 public:
  explicit Project(Files files);
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;

  const Files& files() const { return files_; }
  const Clashes& clashes() const { return clashes_; }
  const Symbols& symbols() const { return symbols_; }
  const CallGraph& graph() const { return graph_; }
  const Phases& tracer_phases() const { return tracer_phases_; }
  const Phases& mpi_phases() const { return mpi_phases_; }
  const Hazards& hazards() const { return hazards_; }

  // Gives the files up, for a new project in which some of them have changed. Nothing else may be
  // used after it.
  Files release() && { return std::move(files_); }

 private:
  Files files_;
  Symbols symbols_;
  CallGraph graph_;
  Clashes clashes_;
  Phases tracer_phases_;
  Phases mpi_phases_;
  Hazards hazards_;
};

}  // namespace dft::annotate
