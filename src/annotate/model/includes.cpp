#include "annotate/model/includes.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "support/text.h"

namespace dft::annotate {
namespace {

std::size_t common_prefix(std::string_view left, std::string_view right) {
  return std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first - left.begin();
}

}  // namespace

Files with_includes_resolved(Files files) {
  std::unordered_map<std::string, std::vector<SourceFile*>> by_name;
  for (auto& file : files) by_name[file_name(file->location.native())].push_back(file.get());
  for (auto& file : files) {
    const std::string& own = file->location.native();
    for (Include& include : file->includes) {
      include.file = nullptr;
      const auto candidates = by_name.find(file_name(include.path));
      if (candidates == by_name.end() || include.is_dftracer()) continue;
      const std::size_t dots = include.path.rfind("./");
      const std::string_view tail =
          dots == std::string_view::npos ? include.path : include.path.substr(dots + 1);
      SourceFile* nearest = nullptr;
      std::pair<std::size_t, std::ptrdiff_t> best;
      for (SourceFile* candidate : candidates->second) {
        const std::string& path = candidate->location.native();
        const std::pair score(std::string_view(path).substr(0, common_prefix(own, path)).rfind('/'),
                              -static_cast<std::ptrdiff_t>(path.size()));
        if (!ends_with(path, tail) || (nearest != nullptr && score <= best)) continue;
        nearest = candidate;
        best = score;
      }
      include.file = nearest;
      if (nearest != nullptr) nearest->is_included = true;
    }
  }
  return files;
}

std::vector<const SourceFile*> include_closure(const SourceFile& file) {
  std::vector<const SourceFile*> closure{&file};
  std::unordered_set<const SourceFile*> seen{&file, nullptr};
  for (std::size_t next = 0; next < closure.size(); ++next) {
    for (const Include& include : closure[next]->includes) {
      if (seen.insert(include.file).second) closure.push_back(include.file);
    }
  }
  return closure;
}

}  // namespace dft::annotate
