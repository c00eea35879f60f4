#include "report/coverage.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <tuple>
#include <unordered_set>

#include "support/text.h"

namespace dft::report {
namespace {

// GCC names a template's explicit specialisation "name<arguments>".
std::string_view source_name(std::string_view name) {
  return starts_with(name, "operator") ? name : name.substr(0, name.find('<'));
}

// Each tag narrows the choice, unless none fits it: the source may have changed since the build.
template <typename Pointer>
std::vector<Pointer> fitting(std::vector<Pointer> namesakes, const Label& label) {
  const auto narrow = [&namesakes](auto fits) {
    const auto others = std::stable_partition(namesakes.begin(), namesakes.end(), fits);
    if (others != namesakes.begin()) namesakes.erase(others, namesakes.end());
  };
  if (!label.owner.empty())
    narrow([&](auto* each) { return each->qualified_name == label.owner + "::" + each->name; });
  if (!label.source.empty()) {
    narrow([&](auto* each) {
      return file_name(each->file) == label.source && each->qualified_name == each->name;
    });
  }
  if (!label.comp.empty())
    narrow([&](auto* each) { return each->comp.empty() || each->comp == label.comp; });
  return namesakes;
}

// Returns the number of files in which nothing fired.
std::size_t sort_by_surprise(std::vector<Annotation>& annotations) {
  // The signs that a file was built. A back end that was not shares a few names with the one that
  // was.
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
    return std::tuple(annotation.firing, !signs.fired, signs.fired ? 0 : -signs.ambiguous,
                      annotation.conditional);
  };
  std::stable_sort(annotations.begin(), annotations.end(),
                   [&](const Annotation& a, const Annotation& b) { return order(a) < order(b); });
  return std::count_if(files.begin(), files.end(), [](const auto& file) {
    return !file.second.fired && file.second.ambiguous == 0;
  });
}

using Words = std::unordered_set<std::string>;

bool is_word_character(unsigned char character) {
  return std::isalnum(character) != 0 ||
         std::string_view("_.-+~").find(static_cast<char>(character)) != std::string_view::npos;
}

// Adds those of `wanted` that end a C string in the file: function names from __func__ and from the
// symbol table, which also names source files.
void find_words(const std::string& program, const Words& wanted, Words& found) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(program, unreadable)) return;
  std::ifstream stream(program, std::ios::binary);
  for (std::string text; std::getline(stream, text, '\0');) {
    text.erase(text.begin(),
               std::find_if_not(text.rbegin(), text.rend(), is_word_character).base());
    if (wanted.count(text) != 0) found.insert(text);
  }
}

// What says whether one source file is part of the programs.
struct FileSigns {
  std::size_t own_names = 0;  // That no other file annotates.
  std::size_t own_names_found = 0;
  bool fired = false;
  bool fired_elsewhere =
      false;  // A name fired that the programs lack, so the file is in a shared library.
  bool may_have_fired = false;
  bool named = false;
};

class ProgramContents {
 public:
  ProgramContents(const std::vector<Annotation>& annotations,
                  const std::set<std::string>& executables) {
    Words wanted;
    std::map<std::string_view, std::set<std::string_view>> files_by_name;
    for (const Annotation& annotation : annotations) {
      wanted.insert({annotation.name, file_name(annotation.file)});
      files_by_name[annotation.name].insert(annotation.file);
    }
    for (const std::string& program : executables) find_words(program, wanted, found_);

    for (const Annotation& annotation : annotations) {
      const bool found = found_.count(annotation.name) != 0;
      FileSigns& signs = files_[annotation.file];
      signs.named = found_.count(file_name(annotation.file)) != 0;
      if (annotation.firing == Firing::fired) signs.fired = true;
      if (annotation.firing == Firing::fired && !holds_name(annotation))
        signs.fired_elsewhere = true;
      if (annotation.firing != Firing::never) signs.may_have_fired = true;
      if (annotation.firing != Firing::never && found) readable_ = true;
      if (files_by_name[annotation.name].size() == 1 && (found || !annotation.conditional)) {
        ++signs.own_names;
        if (found) ++signs.own_names_found;
      }
    }
  }

  bool were_read() const { return readable_; }

  bool contain(const Annotation& annotation) const {
    const FileSigns& signs = files_.at(annotation.file);
    if (!readable_) return signs.may_have_fired;
    if (signs.fired_elsewhere) return true;
    const bool linked =
        signs.own_names != 0 ? 2 * signs.own_names_found > signs.own_names : signs.named;
    return (signs.fired || linked) && holds_name(annotation);
  }

 private:
  // Names such as "operator()" are not looked for.
  bool holds_name(const Annotation& annotation) const {
    const std::string& name = annotation.name;
    return found_.count(name) != 0 || !std::all_of(name.begin(), name.end(), is_word_character);
  }

  Words found_;
  std::map<std::string, FileSigns> files_;
  bool readable_ = false;
};

}  // namespace

std::string_view to_string(Firing firing) {
  if (firing == Firing::fired) return "fired";
  return firing == Firing::never ? "never" : "ambiguous";
}

std::size_t Coverage::count(Firing firing) const {
  return std::count_if(
      annotations.begin(), annotations.end(),
      [firing](const Annotation& annotation) { return annotation.firing == firing; });
}

std::vector<Annotation> annotations_of(const std::vector<annotate::FunctionSummary>& functions) {
  std::vector<Annotation> annotations;
  for (const auto& function : functions) {
    if (function.annotated) {
      annotations.push_back({function.name, function.file, function.line, function.comp, false,
                             function.conditional, false, function.qualified_name});
    }
    for (const auto& region : function.regions) {
      annotations.push_back({region.name, function.file, region.line, "", true,
                             function.conditional, false, region.name});
    }
  }
  return annotations;
}

std::vector<Annotation> with_implied(std::vector<Annotation> written,
                                     const std::vector<Annotation>& implied) {
  std::set<std::string> files;
  for (const Annotation& annotation : written) files.insert(annotation.file);
  for (const Annotation& annotation : implied) {
    if (files.count(annotation.file) == 0) written.emplace_back(annotation).implied = true;
  }
  return written;
}

Coverage match_annotations(std::vector<Annotation> annotations,
                           const std::vector<Function>& functions) {
  std::map<std::string_view, std::vector<Annotation*>> by_name;
  for (Annotation& annotation : annotations) by_name[annotation.name].push_back(&annotation);

  std::set<std::string> unknown;
  for (const auto& [label, totals] : functions) {
    if (!label.is_compiled()) continue;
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

Coverage within_programs(const Coverage& of_source, const std::vector<Function>& functions,
                         const std::set<std::string>& executables) {
  const ProgramContents programs(of_source.annotations, executables);
  std::set<std::string_view> explained;
  for (const Annotation& annotation : of_source.annotations) {
    if (programs.contain(annotation)) explained.insert(annotation.name);
  }
  std::vector<Annotation> inside;
  std::vector<Annotation> outside;
  for (Annotation annotation : of_source.annotations) {
    // If a name fired, the programs contain one of its annotations, whatever the signs say.
    const bool needed = annotation.firing != Firing::never && explained.count(annotation.name) == 0;
    auto& side = needed || programs.contain(annotation) ? inside : outside;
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
    if (annotation.name == source_name(label.name)) namesakes.push_back(&annotation);
  }
  namesakes = fitting(std::move(namesakes), label);
  if (namesakes.size() != 1) return std::nullopt;
  return Place{namesakes.front()->file, namesakes.front()->line};
}

}  // namespace dft::report
