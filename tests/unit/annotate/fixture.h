// Projects made from text, for the tests of dft-annotate.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "annotate/rewrite/apply.h"
#include "annotate/rewrite/remove.h"
#include "annotate/rewrite/repair.h"
#include "annotate/rules/check.h"

namespace dft::annotate::testing {

using Sources = std::vector<std::pair<std::string, std::string>>;  // name and content
using Strings = std::vector<std::string>;

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Tests write $START for DFTRACER_C_FUNCTION_START(); and so on.
inline const Sources abbreviations{
    {"$INCLUDE", "#include <dftracer/dftracer.h>"},
    {"$START", "DFTRACER_C_FUNCTION_START();"},
    {"$END", "DFTRACER_C_FUNCTION_END();"},
    {"$IO", R"(DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");)"},
    {"$CPU", R"(DFTRACER_C_FUNCTION_UPDATE_STR("comp", "cpu");)"},
    {"$STR", "DFTRACER_C_FUNCTION_UPDATE_STR"},
    {"$INT", "DFTRACER_C_FUNCTION_UPDATE_INT"},
    {"$INIT", "DFTRACER_C_INIT(NULL, NULL, NULL);"},
    {"$FINI", "DFTRACER_C_FINI();"},
    {"$SCOPE", "DFTRACER_CPP_FUNCTION();"},
    {"$TAG", "DFTRACER_CPP_FUNCTION_UPDATE"},
    {"$REGION", "DFTRACER_C_REGION"},
};

inline std::string expanded(std::string text) {
  for (const auto& [abbreviation, macro] : abbreviations) {
    text = replaced(text, abbreviation, macro);
  }
  return text;
}

inline std::string abbreviated(std::string text) {
  for (const auto& [abbreviation, macro] : abbreviations) {
    text = replaced(text, macro, abbreviation);
  }
  return text;
}

inline LoadedFiles parse(const Sources& sources) {
  LoadedFiles files;
  for (const auto& [name, content] : sources) {
    files.push_back({parse_source(name, "/project/" + name, expanded(content))});
  }
  return files;
}

// "LINE rule" for each violation.
inline Strings violations_in(const Sources& sources, const Settings& settings = {}) {
  const Project project(parse(sources));
  Strings found;
  for (const Diagnostic& refusal : refusals(project)) found.emplace_back(refusal.kind().name);
  for (const Violation& violation : find_faults(project, settings)) {
    found.push_back(fmt::format("{} {}", violation.file->text().line_of(violation.offset),
                                violation.rule->kind().name));
  }
  return found;
}

inline Sources with_changes(Sources sources, const std::vector<Change>& changes) {
  for (auto& [name, content] : sources) {
    for (const Change& change : changes) {
      if (change.path == name) content = abbreviated(change.after);
    }
  }
  return sources;
}

inline Settings selecting_everything() {
  Settings settings;
  settings.only_functions = {"*"};
  return settings;
}

// "name: status, comp, reason" for each function.
inline Strings choices_in(const Listing& listing) {
  Strings choices;
  for (const ListedFunction& each : listing.entries) {
    choices.push_back(fmt::format("{}: {}, {}, {}", each.name, to_string(each.choice.status),
                                  each.choice.comp, each.choice.reason));
  }
  return choices;
}

// It also checks that `list`, which only assumes INIT and FINI, foretells what `apply` does.
inline Sources applied(const Sources& sources, const Settings& settings = selecting_everything()) {
  const AppliedAnnotations result = annotate(parse(sources), settings);
  EXPECT_EQ(choices_in(list_functions(parse(sources), settings)), choices_in(result))
      << sources.front().second;
  return with_changes(sources, result.changes);
}

inline Sources removed(const Sources& sources) {
  return with_changes(sources, remove_annotations(parse(sources)).changes);
}

// The text without its DFTracer include.
inline std::string code_of(const std::string& text) { return replaced(text, "$INCLUDE\n", ""); }

}  // namespace dft::annotate::testing
