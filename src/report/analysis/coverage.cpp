#include "report/analysis/coverage.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "report/analysis/program_contents.h"
#include "support/text.h"

namespace dft::report {
namespace {

// GCC names a template's explicit specialisation "name<arguments>".
std::string_view name_in_source(std::string_view name) {
  return starts_with(name, "operator") ? name : name.substr(0, name.find('<'));
}

// Keeps those that fit. If none does it keeps all, since the source may have changed after the
// build.
template <typename Pointer, typename Test>
void narrow_down(std::vector<Pointer>& candidates, Test fits) {
  const auto others = std::stable_partition(candidates.begin(), candidates.end(), fits);
  if (others != candidates.begin()) candidates.erase(others, candidates.end());
}

// The namesakes that fit the label's tags.
template <typename Pointer>
std::vector<Pointer> candidates_for(const Label& label, std::vector<Pointer> namesakes) {
  const auto fits_class = [&label](const Annotation* each) {
    return each->qualified_name == label.class_name + "::" + each->name;
  };
  // Only a function outside any class is tagged with its file.
  const auto fits_file = [&label](const Annotation* each) {
    return file_name(each->file) == label.source && each->qualified_name == each->name;
  };
  const auto fits_comp = [&label](const Annotation* each) {
    return each->comp.empty() || each->comp == label.comp;
  };
  if (!label.class_name.empty()) narrow_down(namesakes, fits_class);
  if (!label.source.empty()) narrow_down(namesakes, fits_file);
  if (!label.comp.empty()) narrow_down(namesakes, fits_comp);
  return namesakes;
}

// What fired in one source file.
struct FileFiring {
  bool any_fired = false;
  int ambiguous = 0;
};

using FiringByFile = std::map<std::string, FileFiring>;

FiringByFile firing_by_file(const std::vector<Annotation>& annotations) {
  FiringByFile files;
  for (const Annotation& annotation : annotations) {
    FileFiring& file = files[annotation.file];
    if (annotation.firing == Firing::fired) file.any_fired = true;
    if (annotation.firing == Firing::ambiguous) ++file.ambiguous;
  }
  return files;
}

// The likelier a file was built, the more it surprises that one of its annotations did not fire. A
// back end that was not built shares only a few names with the one that was, so among files in
// which nothing certainly fired, more ambiguous names make that likelier.
void sort_by_surprise(std::vector<Annotation>& annotations, const FiringByFile& files) {
  const auto order_of = [&files](const Annotation& annotation) {
    const FileFiring& file = files.at(annotation.file);
    return std::tuple(annotation.firing, !file.any_fired, file.any_fired ? 0 : -file.ambiguous,
                      annotation.conditional);
  };
  std::stable_sort(
      annotations.begin(), annotations.end(),
      [&order_of](const Annotation& a, const Annotation& b) { return order_of(a) < order_of(b); });
}

}  // namespace

std::string_view to_string(Firing firing) {
  if (firing == Firing::fired) return "fired";
  return firing == Firing::never ? "never" : "ambiguous";
}

std::size_t Coverage::count(Firing firing) const {
  return std::count_if(annotations.begin(), annotations.end(),
                       [firing](const Annotation& each) { return each.firing == firing; });
}

std::vector<Annotation> annotations_of(const std::vector<annotate::FunctionSummary>& functions) {
  std::vector<Annotation> annotations;
  for (const annotate::FunctionSummary& function : functions) {
    if (function.annotated) {
      Annotation annotation{function.name, function.file, function.line, function.comp};
      annotation.conditional = function.conditional;
      annotation.qualified_name = function.qualified_name;
      annotations.push_back(std::move(annotation));
    }
    for (const annotate::RegionSummary& region : function.regions) {
      Annotation annotation{region.name, function.file, region.line};
      annotation.is_region = true;
      annotation.conditional = function.conditional;
      annotation.qualified_name = region.name;
      annotations.push_back(std::move(annotation));
    }
  }
  return annotations;
}

std::vector<Annotation> with_implied(std::vector<Annotation> written,
                                     const std::vector<Annotation>& implied) {
  std::set<std::string> annotated_files;
  for (const Annotation& annotation : written) annotated_files.insert(annotation.file);
  for (const Annotation& annotation : implied) {
    if (annotated_files.count(annotation.file) != 0) continue;
    written.push_back(annotation);
    written.back().implied = true;
  }
  return written;
}

Coverage match_annotations(std::vector<Annotation> annotations,
                           const std::vector<FunctionTotals>& functions) {
  std::map<std::string_view, std::vector<Annotation*>> by_name;
  for (Annotation& annotation : annotations) by_name[annotation.name].push_back(&annotation);

  std::set<std::string> not_in_source;
  for (const auto& [label, totals] : functions) {
    if (!label.is_compiled()) continue;
    const auto namesakes = by_name.find(name_in_source(label.name));
    if (namesakes == by_name.end()) {
      not_in_source.insert(label.name);
      continue;
    }
    const std::vector<Annotation*> candidates = candidates_for(label, namesakes->second);
    const Firing firing = candidates.size() == 1 ? Firing::fired : Firing::ambiguous;
    for (Annotation* annotation : candidates) {
      annotation->firing = std::max(annotation->firing, firing);
      annotation->totals += totals;
    }
  }

  const FiringByFile files = firing_by_file(annotations);
  sort_by_surprise(annotations, files);
  std::size_t silent_files = 0;
  for (const auto& [name, file] : files) {
    if (!file.any_fired && file.ambiguous == 0) ++silent_files;
  }
  return {std::move(annotations), silent_files, {not_in_source.begin(), not_in_source.end()}};
}

Coverage within_programs(const Coverage& of_source, const std::vector<FunctionTotals>& functions,
                         const std::set<std::string>& executables) {
  const ProgramContents programs(of_source.annotations, executables);
  std::set<std::string_view> contained_names;
  for (const Annotation& annotation : of_source.annotations) {
    if (programs.contain(annotation)) contained_names.insert(annotation.name);
  }
  std::vector<Annotation> inside;
  std::vector<Annotation> outside;
  for (Annotation annotation : of_source.annotations) {
    // If a name fired, the programs contain one of its annotations, whatever their files suggest.
    const bool explains_a_span =
        annotation.firing != Firing::never && contained_names.count(annotation.name) == 0;
    auto& side = explains_a_span || programs.contain(annotation) ? inside : outside;
    annotation.firing = Firing::never;
    annotation.totals = {};
    side.push_back(std::move(annotation));
  }
  std::stable_sort(inside.begin(), inside.end(), [](const Annotation& a, const Annotation& b) {
    return std::tie(a.file, a.line) < std::tie(b.file, b.line);
  });
  Coverage coverage = match_annotations(std::move(inside), functions);
  coverage.not_in_program = std::move(outside);
  coverage.programs_read = programs.were_read();
  return coverage;
}

std::optional<Place> place_of(const Coverage& coverage, const Label& label) {
  if (!label.is_compiled()) return std::nullopt;
  std::vector<const Annotation*> namesakes;
  for (const Annotation& annotation : coverage.annotations) {
    if (annotation.name == name_in_source(label.name)) namesakes.push_back(&annotation);
  }
  const std::vector<const Annotation*> candidates = candidates_for(label, std::move(namesakes));
  if (candidates.size() != 1) return std::nullopt;
  return Place{candidates.front()->file, candidates.front()->line};
}

}  // namespace dft::report
