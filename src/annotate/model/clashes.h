// Functions that DFTracer's library exports without a prefix, and that a program therefore cannot have too.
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
  std::unordered_map<const SourceFile*, Clash> candidates_;  // the first in each file
  std::vector<const Function*> with_library_;
};

}  // namespace dft::annotate
