#include "annotate/project/source_file.h"

#include <algorithm>
#include <iterator>
#include <unordered_set>

namespace dft::annotate {
namespace {

template <typename Predicate>
bool any_annotation(const Function& function, Predicate predicate) {
  const auto has_one = [&](const Variant& variant) {
    return std::any_of(variant.annotations.begin(), variant.annotations.end(), predicate);
  };
  return std::any_of(function.variants.begin(), function.variants.end(), has_one);
}

FeatureMacros feature_macros_at(const Conditionals& conditionals, Offset offset) {
  FeatureMacros feature_macros;
  for (ArmIndex index = conditionals.arm_at(offset); index != no_index;
       index = conditionals.arm(index).parent) {
    const Arm& arm = conditionals.arm(index);
    // An #else depends on the condition before it.
    const Arm& tested = arm.condition == no_index ? conditionals.arm(arm.earlier) : arm;
    for (const Token& token : tested.directive->operands) {
      if (token.is(Tok::name) && !token.is("defined")) feature_macros.emplace(token.text());
    }
  }
  return feature_macros;
}

// `common` is nothing before the first set.
FeatureMacros intersection(const std::optional<FeatureMacros>& common,
                           FeatureMacros feature_macros) {
  if (!common) return feature_macros;
  FeatureMacros both;
  std::set_intersection(common->begin(), common->end(), feature_macros.begin(),
                        feature_macros.end(), std::inserter(both, both.end()));
  return both;
}

}  // namespace

std::size_t LoadedFile::original_line(Offset offset) const {
  const std::size_t line = parsed->text.line_of(offset);
  return original_lines.empty() ? line : original_lines[line - 1];
}

Place LoadedFile::original_place(Offset offset) const {
  return {parsed->path, original_line(offset), parsed->text.column_of(offset)};
}

bool Function::is_file_local() const { return has(is_static) && !in_class && !file->is_shared(); }

bool Function::has_annotations() const {
  return any_annotation(*this, [](const AnnotationCall&) { return true; });
}
bool Function::has_annotation(AnnotationKind kind) const {
  return any_annotation(
      *this, [kind](const AnnotationCall& annotation) { return annotation.kind == kind; });
}
bool Function::is_annotated() const {
  return any_annotation(*this, [](const AnnotationCall& annotation) {
    return annotation.opens() && annotation.region.empty();
  });
}

const Include* SourceFile::dftracer_include() const {
  const auto include =
      std::find_if(includes.begin(), includes.end(), [](auto& each) { return each.is_dftracer(); });
  return include == includes.end() ? nullptr : &*include;
}

std::vector<const SourceFile*> include_closure(const SourceFile& file) {
  std::vector<const SourceFile*> closure{&file};
  std::unordered_set<const SourceFile*> seen{&file};
  for (std::size_t next = 0; next < closure.size(); ++next) {
    for (const Include& include : closure[next]->includes) {
      if (include.file == nullptr) continue;
      const bool is_new = seen.insert(include.file).second;
      if (is_new) closure.push_back(include.file);
    }
  }
  return closure;
}

FeatureMacros feature_macros_around(const SourceFile& file, const std::vector<Offset>& offsets) {
  std::optional<FeatureMacros> common;
  for (const Offset offset : offsets) {
    common = intersection(common, feature_macros_at(file.conditionals(), offset));
    if (common->empty()) break;
  }
  return common.value_or(FeatureMacros());
}

FeatureMacros feature_macros_around_annotations(const Files& files) {
  std::optional<FeatureMacros> common;
  for (const auto& file : files) {
    std::vector<Offset> offsets = file->parsed->annotation_offsets;
    append(offsets, file->assumed.offsets);
    if (offsets.empty()) continue;
    common = intersection(common, feature_macros_around(*file, offsets));
    if (common->empty()) break;
  }
  return common.value_or(FeatureMacros());
}

}  // namespace dft::annotate
