// What the statements of one module, program or procedure declare, and how much work they do.
//
// The estimate is that of analysis/workload.h, but sees one file only. So whatever may be an array
// of unknown size counts as a long loop when it is used whole or by sections.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "annotate/fortran/source_form.h"

namespace dft::annotate::fortran {

class Scope {
 public:
  // `host` is the scope around it, if any, and must outlive it.
  explicit Scope(const Scope* host)
      : host_(host), uses_modules_(host != nullptr && host->uses_modules_) {}

  // Any statement but those that begin or end a scope.
  void read(const SourceStatement& statement);

  // By its own loops, array operations and file I/O.
  bool runs_long() const;
  const std::set<std::string>& called_subroutines() const { return subroutines_; }
  // The names that are followed by a bracket, and so may be those of functions.
  const std::set<std::string>& called_functions() const { return functions_; }

 private:
  struct Declared {
    bool is_large = false;  // an array, unless its size is a small constant
    std::optional<std::uint32_t> value;
  };
  struct Loop {
    std::string end_label;
    double runs = 1;  // with the loops around it
  };

  const Declared* find(std::string_view name) const;
  std::optional<std::uint32_t> value_of(std::string_view word) const;
  bool is_large_shape(const SourceStatement& statement, std::size_t open) const;
  void read_by_keyword(const SourceStatement& statement, std::size_t first);
  void read_declaration(const SourceStatement& statement);
  void read_constants(const SourceStatement& statement);
  void read_loop(const SourceStatement& statement, std::size_t keyword);
  void read_action(const SourceStatement& statement, std::size_t first);
  void read_operands(const SourceStatement& statement, std::size_t first);
  double runs() const { return loops_.empty() ? 1 : loops_.back().runs; }

  const Scope* host_;
  bool uses_modules_;
  std::map<std::string, Declared, std::less<>> variables_;
  std::vector<Loop> loops_;
  double statements_ = 0;
  bool has_long_statement_ = false;
  std::set<std::string> subroutines_;
  std::set<std::string> functions_;
};

}  // namespace dft::annotate::fortran
