#include "annotate/project/sources.h"

#include <algorithm>
#include <unordered_map>

#include "annotate/project/macros.h"
#include "support/parallel.h"
#include "support/text.h"

namespace dft::annotate {
namespace {

// The length of the innermost folder that holds both files.
std::size_t common_folder_length(std::string_view left, std::string_view right) {
  const auto difference = std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first;
  return left.substr(0, difference - left.begin()).rfind('/');
}

// "../util/log.h" gives "/util/log.h".
std::string_view after_dots(std::string_view path) {
  const std::size_t dots = path.rfind("./");
  return dots == std::string_view::npos ? path : path.substr(dots + 1);
}

// Without the build's -I flags, an include names the nearest file whose path ends as the name does.
// Of two that are equally near, it names the one with the shorter path.
SourceFile* nearest_match(const SourceFile& includer, std::string_view name,
                          const std::vector<SourceFile*>& candidates) {
  const std::string_view ending = after_dots(name);
  const auto nearness = [&includer](const SourceFile& file) {
    const std::string& path = file.location().native();
    return std::pair(common_folder_length(includer.location().native(), path),
                     -static_cast<std::ptrdiff_t>(path.size()));
  };
  SourceFile* nearest = nullptr;
  for (SourceFile* candidate : candidates) {
    if (!ends_with(candidate->location().native(), ending)) continue;
    if (nearest == nullptr || nearness(*candidate) > nearness(*nearest)) nearest = candidate;
  }
  return nearest;
}

void resolve_includes(Files& files) {
  std::unordered_map<std::string, std::vector<SourceFile*>> by_name;
  for (auto& file : files) by_name[file_name(file->location().native())].push_back(file.get());
  for (auto& file : files) {
    for (Include& include : file->includes) {
      const auto candidates = by_name.find(file_name(include.path));
      if (candidates == by_name.end() || include.is_dftracer()) continue;
      SourceFile* included = nearest_match(*file, include.path, candidates->second);
      include.file = included;
      if (included != nullptr) included->is_included = true;
    }
  }
}

// Sets up all that the symbol table needs. The functions have no attributes or variants yet.
Files register_files(LoadedFiles loaded_files) {
  Files files;
  NodeIndex next_node = 0;
  for (LoadedFile& loaded : loaded_files) {
    auto file = std::make_unique<SourceFile>();
    static_cast<LoadedFile&>(*file) = std::move(loaded);
    file->position = static_cast<FileIndex>(files.size());
    for (const IncludeDirective& directive : file->parsed->includes) {
      file->includes.push_back({directive});
    }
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

// Gives each function its attributes and its statements.
void complete_functions(SourceFile& file, const Symbols& symbols) {
  MacroMeanings meanings(symbols, file);
  for (Function& function : file.functions) {
    function.attributes = symbols.attributes_of(*function.parsed);
    function.variants.reserve(function.parsed->variants.size());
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
