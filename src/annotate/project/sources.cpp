#include "annotate/project/sources.h"

#include <algorithm>
#include <unordered_map>

#include "annotate/project/macros.h"
#include "support/parallel.h"
#include "support/text.h"

namespace dft::annotate {
namespace {

std::size_t common_prefix(std::string_view left, std::string_view right) {
  return std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first - left.begin();
}

// Without the build's -I flags, an include names the nearest file whose path ends as the name does.
void resolve_includes(Files& files) {
  std::unordered_map<std::string, std::vector<SourceFile*>> by_name;
  for (auto& file : files) by_name[file_name(file->location().native())].push_back(file.get());
  for (auto& file : files) {
    const std::string& own = file->location().native();
    for (Include& include : file->includes) {
      const auto candidates = by_name.find(file_name(include.path));
      if (candidates == by_name.end() || include.is_dftracer()) continue;
      const std::size_t dots = include.path.rfind("./");
      const std::string_view tail =
          dots == std::string_view::npos ? include.path : include.path.substr(dots + 1);
      SourceFile* nearest = nullptr;
      std::pair<std::size_t, std::ptrdiff_t> best;
      for (SourceFile* candidate : candidates->second) {
        const std::string& path = candidate->location().native();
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
}

// Everything that the symbol table needs. The functions have no attributes or variants yet.
Files register_files(LoadedFiles loaded_files) {
  Files files;
  NodeIndex next_node = 0;
  for (LoadedFile& loaded : loaded_files) {
    auto file = std::make_unique<SourceFile>();
    static_cast<LoadedFile&>(*file) = std::move(loaded);
    file->position = static_cast<FileIndex>(files.size());
    for (const IncludeDirective& directive : file->parsed->includes)
      file->includes.push_back({directive});
    file->functions.reserve(file->parsed->functions.size());
    for (const ParsedFunction& parsed : file->parsed->functions) {
      file->functions.push_back({parsed, file.get(), &parsed, next_node, 0, {}, parsed.problem});
      ++next_node;
    }
    files.push_back(std::move(file));
  }
  resolve_includes(files);
  return files;
}

Variant parse_variant(const Function& function, const VariantTokens& parsed,
                      MacroMeanings& meanings) {
  const auto& assumed = function.file->assumed.tokens;
  Variant variant;
  variant.function = &function;
  variant.tokens = assumed.count(&parsed) > 0 ? assumed.at(&parsed) : parsed.tokens;
  variant.head = parsed.head;
  variant.open_brace = parsed.open_brace;
  variant.owner = parsed.owner;
  variant.old_style = parsed.old_style;
  variant.has_threads = parsed.has_threads;
  parse_statements(variant, variant.open_brace, function.file->is_cpp(), meanings);
  return variant;
}

void complete_functions(SourceFile& file, const Symbols& symbols) {
  MacroMeanings meanings(symbols, file);
  for (Function& function : file.functions) {
    function.attributes = symbols.attributes_of(*function.parsed);
    for (const VariantTokens& parsed : function.parsed->variants) {
      function.variants.push_back(parse_variant(function, parsed, meanings));
      if (!function.problem) function.problem = function.variants.back().problem;
    }
  }
}

}  // namespace

ProjectSources::ProjectSources(LoadedFiles files)
    : files_(register_files(std::move(files))), symbols_(files_) {
  parallel_for(files_.size(), [this](std::size_t index, std::size_t) {
    complete_functions(*files_[index], symbols_);
  });
}

LoadedFiles ProjectSources::loaded_files() const {
  LoadedFiles loaded;
  loaded.reserve(files_.size());
  for (const auto& file : files_) loaded.push_back(static_cast<const LoadedFile&>(*file));
  return loaded;
}

std::vector<Diagnostic> refusals(const ProjectSources& project) {
  std::vector<Diagnostic> refused;
  for (const auto& file : project.files()) {
    if (file->is_target && file->parsed->refusal) refused.push_back(*file->parsed->refusal);
  }
  return refused;
}

}  // namespace dft::annotate
