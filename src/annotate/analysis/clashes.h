// Finds the program's names that clash with a function that DFTracer's library exports without a
// prefix. Such a name breaks the compile beside DFTracer's header, or takes over DFTracer's calls.
//
// It compares the global names of each file with the list in dftracer/names.h. It does not see
// names that a macro pastes together, or those of libraries outside the project.
#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "annotate/analysis/call_graph.h"

namespace dft::annotate {

struct Clash {
  std::string_view name;
  const SourceFile* file = nullptr;
  Offset offset = 0;
};

class Clashes {
 public:
  Clashes(const Files& files, const CallGraph& graph);

  // A declaration that would not compile beside DFTracer's header in this file.
  std::optional<Clash> with_header(const SourceFile& file) const;
  // External C functions that the linker would take in place of DFTracer's own.
  const std::vector<const Function*>& with_library() const { return with_library_; }
  // Whether one of those may be linked with the file: they are of one link group, or its own link
  // group has no main and shares a folder with the file's.
  bool may_reach(const Function& clash, const SourceFile& file) const;

 private:
  void add_names_of(const SourceFile& file);
  void add_groups_reached_by(const Function& clash, const Files& files);

  const CallGraph& graph_;
  std::unordered_map<const SourceFile*, Clash> first_in_file_;
  std::vector<const Function*> with_library_;
  std::set<std::pair<const Function*, LinkGroup>> reached_groups_;
};

}  // namespace dft::annotate
