// What the statements of one module, program or procedure declare, and how much work they do.
//
// The estimate is that of analysis/workload.h, but sees one file only. So whatever may be an array
// of unknown size counts as a long loop when it is used whole or by sections.
#pragma once

#include <cstdint>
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

  // Takes any statement but those that begin or end a scope.
  void read(const SourceStatement& statement);

  // Whether its own loops, array operations or file I/O make it worth a span.
  bool runs_long() const;
  const std::set<std::string>& called_subroutines() const { return subroutines_; }
  // The names that are followed by a bracket, and so may be those of functions.
  const std::set<std::string>& called_functions() const { return functions_; }

 private:
  struct Declared {
    // An array is large unless its size is a small constant.
    bool is_large = false;
    // Only a constant has this.
    std::optional<std::uint32_t> value;
  };
  struct Loop {
    std::string end_label;
    // How often its body runs, counting the loops around it.
    double runs = 1;
  };

  const Declared* find(std::string_view name) const;
  std::optional<std::uint32_t> value_of(std::string_view word) const;
  bool is_large_shape(const SourceStatement& statement, WordIndex open) const;
  double rounds_of(const SourceStatement& statement, WordIndex keyword) const;
  void read_by_keyword(const SourceStatement& statement, WordIndex first);
  void read_declaration(const SourceStatement& statement);
  void read_constants(const SourceStatement& statement);
  void read_loop(const SourceStatement& statement, WordIndex keyword);
  void read_action(const SourceStatement& statement, WordIndex first);
  void read_assignment(const SourceStatement& statement, WordIndex first);
  void read_operands(const SourceStatement& statement, WordIndex first);
  // How often the statement that is being read runs.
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
