// Which annotations of a source tree are compiled into the traced programs.
//
// A program's file holds the name of each function that has a span, from __func__, even after it is
// stripped. A source file is taken to be linked if most of the names that only it annotates are
// there. If the programs cannot be read, or are not those that ran, the source files in which
// something fired stand for them.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "report/analysis/coverage.h"

namespace dft::report {

class ProgramContents {
 public:
  // The annotations have been matched with the trace.
  ProgramContents(const std::vector<Annotation>& annotations,
                  const std::set<std::string>& executables);

  // Whether the programs hold a name that fired, which shows that they are the ones that ran.
  bool were_read() const { return were_read_; }

  bool contain(const Annotation& annotation) const;

 private:
  // What suggests that one source file is part of the programs.
  struct SourceEvidence {
    // The names that no other file annotates, and how many of them the programs hold.
    std::size_t own_names = 0;
    std::size_t own_names_found = 0;
    bool file_name_found = false;
    bool fired = false;
    bool may_have_fired = false;
    // A name fired that the programs lack.
    bool is_in_shared_library = false;

    bool is_linked() const;
  };

  bool hold_name_of(const Annotation& annotation) const;

  std::unordered_set<std::string> found_;
  std::map<std::string, SourceEvidence> sources_;
  bool were_read_ = false;
};

}  // namespace dft::report
