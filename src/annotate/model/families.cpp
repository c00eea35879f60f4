#include "annotate/model/families.h"

#include <numeric>

namespace dft::annotate {

void assign_families(Files& files, const std::vector<Calls>& calls) {
  std::vector<Index> parents(files.size());
  std::iota(parents.begin(), parents.end(), 0);
  for (Index index = 0; index < files.size(); ++index) files[index]->family = index;
  const auto root_of = [&parents](const SourceFile& file) {
    Index at = file.family;
    while (parents[at] != at) at = parents[at] = parents[parents[at]];
    return at;
  };
  for (const auto& file : files) {
    const auto join = [&](const SourceFile& other) { parents[root_of(other)] = root_of(*file); };
    for (const Include& include : file->includes) {
      if (include.file != nullptr) join(*include.file);
    }
    for (const Function& function : file->functions) {
      for (const Use& use : calls[function.node].uses) {
        if (use.kind != Use::Kind::call || use.symbol->functions.size() != 1) continue;
        const Function& callee = *use.symbol->functions.front();
        if (!callee.has(is_static) && callee.owner.empty()) join(*callee.file);
      }
    }
  }
  std::vector<Index> roots;
  for (const auto& file : files) roots.push_back(root_of(*file));
  for (Index index = 0; index < files.size(); ++index) files[index]->family = roots[index];
}

}  // namespace dft::annotate
