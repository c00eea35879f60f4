// Names that a program and <dftracer/dftracer.h> cannot both have.
#pragma once

#include <optional>
#include <unordered_map>

#include "annotate/model/source.h"

namespace dft::annotate {

struct Clash {
  std::string_view name;
  const SourceFile* file = nullptr;
  Offset offset = 0;
};

class Clashes {
 public:
  explicit Clashes(const Files& files);

  // A declaration that would not compile beside DFTracer's header in this file.
  std::optional<Clash> with_header(const SourceFile& file) const;
  // External C functions that the linker would take in place of DFTracer's own.
  const std::vector<const Function*>& with_library() const { return with_library_; }

 private:
  struct Candidate {
    Clash clash;
    bool only_in_cpp = false;
  };
  std::unordered_multimap<const SourceFile*, Candidate> candidates_;
  std::vector<const Function*> with_library_;
};

}  // namespace dft::annotate
