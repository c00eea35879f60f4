// A project's choices, from .dft-annotate.toml and the command line.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dft::annotate {

struct Function;

constexpr std::string_view settings_file_name = ".dft-annotate.toml";

// A shell pattern for a function's name, or FILE:NAME to confine it to some files.
using FunctionPatterns = std::vector<std::string>;

// A function of any language, as patterns see it.
struct FunctionName {
  const std::filesystem::path& location;
  std::string_view name;
  std::string qualified_name;
  bool ignores_case = false;
};

struct Settings {
  std::filesystem::path root;  // file patterns are relative to it
  std::vector<std::string> exclude_files;
  FunctionPatterns exclude_functions;
  FunctionPatterns include_functions;  // annotated however brief
  FunctionPatterns only_functions;
  std::vector<std::string> only_comps;
  std::vector<std::pair<std::string, std::string>> comps;  // pattern and value
  std::vector<std::string> ignore_rules;

  bool excludes(const std::filesystem::path& file) const;
  bool matches(const FunctionPatterns& patterns, const Function& function) const;
  bool matches(const FunctionPatterns& patterns, const FunctionName& function) const;
  // The comp that the longest matching pattern gives the function.
  std::optional<std::string_view> comp_of(const Function& function) const;
};

// Whether the pattern has the form FILE:NAME.
bool names_file(std::string_view pattern);

// A pattern may match from any folder down, unless it starts with a slash; a folder stands for all
// that it holds.
bool path_matches(std::string pattern, const std::filesystem::path& file,
                  const std::filesystem::path& root);

// A comp is the kind of work that a span does: io, comm, mem or cpu.
bool is_valid_comp(std::string_view value);

// The defaults if `root` holds no settings file. Throws InputError for a file that is not valid.
Settings read_settings(const std::filesystem::path& root);

}  // namespace dft::annotate
