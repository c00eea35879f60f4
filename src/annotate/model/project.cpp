#include "annotate/model/project.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "annotate/model/macros.h"
#include "annotate/syntax/words.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::size_t common_prefix(std::string_view left, std::string_view right) {
  return std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first - left.begin();
}

// Without the build's -I flags, an include means the nearest file whose path ends as it does.
Files with_includes_resolved(Files files) {
  std::unordered_map<std::string_view, std::vector<SourceFile*>> by_name;
  for (auto& file : files) by_name[base_name(file->location.native())].push_back(file.get());
  for (auto& file : files) {
    const std::string& own = file->location.native();
    for (Include& include : file->includes) {
      include.file = nullptr;
      const auto candidates = by_name.find(base_name(include.path));
      if (candidates == by_name.end() || include.is_dftracer()) continue;
      const std::size_t dots = include.path.rfind("./");
      const std::string_view tail = dots == std::string_view::npos ? include.path : include.path.substr(dots + 1);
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

void parse_bodies(SourceFile& file, const Symbols& symbols) {
  MacroMeanings meanings(symbols, file);
  for (Function& function : file.functions) {
    for (Variant& variant : function.variants) {
      if (variant.problem || !variant.statements.empty()) continue;
      parse_statements(variant, variant.open_brace, file.is_cpp, meanings);
      if (variant.problem && !function.problem) function.problem = variant.problem;
    }
  }
}

Files& with_bodies_parsed(Files& files, const Symbols& symbols) {
  parallel_for(files.size(), [&](std::size_t index, std::size_t) { parse_bodies(*files[index], symbols); });
  return files;
}

}  // namespace

Project::Project(Files files)
    : files_(with_includes_resolved(std::move(files))),
      symbols_(files_),
      graph_(with_bodies_parsed(files_, symbols_), symbols_),
      tracer_phases_(graph_, symbols_, starts_tracer, stops_tracer),
      mpi_phases_(graph_, symbols_, starts_mpi, stops_mpi),
      hazards_(graph_, symbols_, tracer_phases_) {}

std::vector<const SourceFile*> Project::include_closure(const SourceFile& file) {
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
