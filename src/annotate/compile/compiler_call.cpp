#include "annotate/compile/compiler_call.h"

#include <algorithm>
#include <map>

#include "annotate/fortran/source_form.h"
#include "annotate/syntax/parsed_file.h"
#include "support/diagnostic.h"
#include "support/text.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

InputError not_from_launcher() {
  return {DiagnosticId::usage, "this command serves dft-cc alone",
          "run dft-cc --annotate COMPILER ARGUMENT..."};
}

// Reads POSITION:LANGUAGE.
CompilerInput read_compiler_input(std::string_view value, std::size_t argument_count) {
  const std::size_t colon = value.find(':');
  const auto position = whole_number(value.substr(0, colon));
  if (colon == std::string_view::npos || !position || *position >= argument_count) {
    throw not_from_launcher();
  }
  return {*position, std::string(value.substr(colon + 1))};
}

// CMake and Meson run their tests in folders of their own, wherever the test's source is.
bool is_configure_test(const fs::path& source, const std::string& output) {
  const std::string folder = fs::current_path() / "";
  return source.stem() == "conftest" || contains(folder, "/CMakeFiles/") ||
         contains(folder, "/meson-private/") || contains(source.native(), "/meson-private/") ||
         contains(output, "CMakeFiles/cmTC_");
}

bool is_c_or_cpp(const std::string& name, const std::string& language) {
  if (language.empty()) return is_compiled_name(name) && !is_header_name(name);
  return is_one_of(language, {"c", "c++", "c++-module", "cu", "cuda", "hip"});
}

bool is_fortran(const std::string& name, const std::string& language) {
  return language.empty() ? fortran::is_fortran_name(name)
                          : starts_with_any(language, {"f77", "f95"});
}

template <typename Test>
std::vector<CompilerInput> sources_of(const CompilerCall& call, Test is_in_language) {
  std::vector<CompilerInput> found;
  for (const CompilerInput& input : call.inputs) {
    const std::string& name = call.name_of(input);
    std::error_code missing;
    if (!is_in_language(name, input.language) || !fs::is_regular_file(name, missing)) continue;
    if (is_configure_test(name, call.output)) return {};
    found.push_back(input);
  }
  return found;
}

}  // namespace

std::vector<CompilerInput> CompilerCall::sources() const { return sources_of(*this, is_c_or_cpp); }

std::vector<CompilerInput> CompilerCall::fortran_sources() const {
  return sources_of(*this, is_fortran);
}

std::vector<fs::path> CompilerCall::depfiles() const {
  std::vector<fs::path> files(named_depfiles.begin(), named_depfiles.end());
  if (!writes_depfile || !files.empty()) return files;
  // The default name differs between compilers, and with whether they link.
  if (!output.empty()) files.push_back(fs::path(output).replace_extension(".d"));
  for (const CompilerInput& input : inputs) {
    const std::string name = fs::path(name_of(input)).stem().native() + ".d";
    files.emplace_back(name);
    files.emplace_back((output.empty() ? "a" : output) + '-' + name);
  }
  return files;
}

std::vector<fs::path> CompilerCall::objects() const {
  if (!stops_before_link) return {};
  if (!output.empty()) return {output};
  std::vector<fs::path> files;
  for (const CompilerInput& input : inputs) {
    files.push_back(fs::path(name_of(input)).filename().replace_extension(".o"));
  }
  return files;
}

CompilerCall read_compiler_call(std::vector<std::string> words) {
  CompilerCall call;
  const std::map<std::string_view, std::vector<std::string>*> lists{
      {"--driver", &call.driver},
      {"--flag", &call.flags},
      {"--rules-file", &call.named_depfiles},
      {"--json-file", &call.json_files},
      {"--quote-folder", &call.quote_folders},
      {"--include-folder", &call.include_folders},
      {"--forced-include", &call.forced_includes},
      {"--prefix-map", &call.prefix_maps}};
  const std::map<std::string_view, bool*> switches{{"--stops-before-link", &call.stops_before_link},
                                                   {"--cached-outside", &call.is_cached_outside},
                                                   {"--lto", &call.uses_lto},
                                                   {"--writes-rules", &call.writes_depfile}};
  const auto end = std::find(words.begin(), words.end(), "--");
  if (end == words.end()) throw not_from_launcher();
  call.arguments.assign(end + 1, words.end());
  for (auto word = words.begin(); word != end; ++word) {
    const std::string name = word->substr(0, word->find('='));
    const std::string value = word->substr(std::min(word->size(), name.size() + 1));
    if (lists.count(name) > 0) {
      lists.at(name)->push_back(value);
    } else if (switches.count(name) > 0) {
      *switches.at(name) = true;
    } else if (name == "--output") {
      call.output = value;
    } else if (name == "--input") {
      call.inputs.push_back(read_compiler_input(value, call.arguments.size()));
    } else {
      throw not_from_launcher();
    }
  }
  if (call.driver.empty()) throw not_from_launcher();
  call.words = std::move(words);
  return call;
}

}  // namespace dft::annotate
