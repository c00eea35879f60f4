#include "report/coverage.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "support/text.h"

namespace dft::report {
namespace {

// GCC names a template's explicit specialisation "name<arguments>".
std::string_view source_name(std::string_view name) {
  return starts_with(name, "operator") ? name : name.substr(0, name.find('<'));
}

// Each tag narrows the choice, unless none fits it: the source may have changed since the build.
std::vector<Annotation*> fitting(std::vector<Annotation*> namesakes, const Label& label) {
  const auto narrow = [&namesakes](auto fits) {
    const auto others = std::stable_partition(namesakes.begin(), namesakes.end(), fits);
    if (others != namesakes.begin()) namesakes.erase(others, namesakes.end());
  };
  if (!label.owner.empty()) narrow([&](auto* each) { return each->qualified_name == label.owner + "::" + each->name; });
  if (!label.source.empty()) {
    narrow([&](auto* each) { return file_name(each->file) == label.source && each->qualified_name == each->name; });
  }
  if (!label.comp.empty()) narrow([&](auto* each) { return each->comp.empty() || each->comp == label.comp; });
  return namesakes;
}

// Returns the number of files in which nothing fired.
std::size_t sort_by_surprise(std::vector<Annotation>& annotations) {
  // The signs that a file was built. A back end that was not shares a few names with the one that was.
  struct Signs {
    bool fired = false;
    int ambiguous = 0;
  };
  std::map<std::string, Signs> files;
  for (const Annotation& annotation : annotations) {
    Signs& signs = files[annotation.file];
    if (annotation.firing == Firing::fired) signs.fired = true;
    if (annotation.firing == Firing::ambiguous) ++signs.ambiguous;
  }
  const auto order = [&](const Annotation& annotation) {
    const Signs& signs = files[annotation.file];
    return std::tuple(annotation.firing, !signs.fired, signs.fired ? 0 : -signs.ambiguous, annotation.conditional);
  };
  std::stable_sort(annotations.begin(), annotations.end(),
                   [&](const Annotation& a, const Annotation& b) { return order(a) < order(b); });
  return std::count_if(files.begin(), files.end(),
                       [](const auto& file) { return !file.second.fired && file.second.ambiguous == 0; });
}

}  // namespace

std::string_view to_string(Firing firing) {
  if (firing == Firing::fired) return "fired";
  return firing == Firing::never ? "never" : "ambiguous";
}

std::size_t Coverage::count(Firing firing) const {
  return std::count_if(annotations.begin(), annotations.end(),
                       [firing](const Annotation& annotation) { return annotation.firing == firing; });
}

std::vector<Annotation> annotations_of(const std::vector<annotate::FunctionSummary>& functions) {
  std::vector<Annotation> annotations;
  for (const auto& function : functions) {
    if (function.annotated) {
      annotations.push_back({function.name, function.file, function.line, function.comp, false, function.conditional,
                             false, function.qualified_name});
    }
    for (const auto& region : function.regions) {
      annotations.push_back(
          {region.name, function.file, region.line, "", true, function.conditional, false, region.name});
    }
  }
  return annotations;
}

std::vector<Annotation> with_implied(std::vector<Annotation> written, const std::vector<Annotation>& implied) {
  std::set<std::string> files;
  for (const Annotation& annotation : written) files.insert(annotation.file);
  for (const Annotation& annotation : implied) {
    if (files.count(annotation.file) == 0) written.emplace_back(annotation).implied = true;
  }
  return written;
}

Coverage match_annotations(std::vector<Annotation> annotations, const std::vector<Function>& functions) {
  std::map<std::string_view, std::vector<Annotation*>> by_name;
  for (Annotation& annotation : annotations) by_name[annotation.name].push_back(&annotation);

  std::set<std::string> unknown;
  for (const auto& [label, totals, summed] : functions) {
    if (!label.is_c_or_cpp()) continue;
    const auto namesakes = by_name.find(source_name(label.name));
    if (namesakes == by_name.end()) {
      unknown.insert(label.name);
      continue;
    }
    const std::vector<Annotation*> candidates = fitting(namesakes->second, label);
    for (Annotation* annotation : candidates) {
      if (annotation->firing != Firing::fired) {
        annotation->firing = candidates.size() == 1 ? Firing::fired : Firing::ambiguous;
      }
      annotation->totals += totals;
    }
  }
  const std::size_t silent_files = sort_by_surprise(annotations);
  return {std::move(annotations), silent_files, {unknown.begin(), unknown.end()}};
}

}  // namespace dft::report
