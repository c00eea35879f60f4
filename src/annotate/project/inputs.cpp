#include "annotate/project/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "annotate/project/tree.h"
#include "annotate/syntax/words.h"
#include "support/files.h"
#include "support/kit.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

// After a symbolic link, ".." does not undo the step before it.
fs::path tidied(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  std::error_code missing;
  return !contains(path.native(), "..") || fs::equivalent(path, normal, missing) ||
                 !fs::exists(path, missing)
             ? normal
             : path;
}

// Appends inputs, each file once however it is spelled.
class InputList {
 public:
  explicit InputList(std::vector<Input>& inputs) : inputs_(inputs) {
    for (const Input& input : inputs) positions_.emplace(input.location, positions_.size());
  }

  void add(const fs::path& path, bool is_target) {
    add(tidied(path), fs::weakly_canonical(fs::absolute(path)), is_target);
  }

  void add_below(const fs::path& folder, const std::vector<FoundSource>& sources, bool is_target) {
    const std::string location = fs::canonical(folder) / "";
    const std::string shown = tidied(folder) / "";
    for (const auto& [name, is_link] : sources) {
      std::string file = location + name;
      if (is_link) file = fs::canonical(file);
      // A link may lead out of the folder that the user named.
      add(shown == "./" ? name : shown + name, file, is_target && starts_with(file, location));
    }
  }

 private:
  void add(std::string path, const std::string& location, bool is_target) {
    const auto [entry, is_new] = positions_.try_emplace(location, inputs_.size());
    if (is_new) inputs_.emplace_back();
    Input& input = inputs_[entry->second];
    if (is_new || (is_target && !input.is_target)) input = {std::move(path), location, is_target};
  }

  std::vector<Input>& inputs_;
  std::unordered_map<std::string, std::size_t> positions_;
};

// A vendored or copied file of the kit is no part of the project, though its link test has a
// main().
bool is_kit_file(std::string_view content) {
  constexpr std::size_t opening_comment = 512;
  const std::string_view opening = content.substr(0, opening_comment);
  return contains(opening, vendored_file_mark) || contains(opening, own_file_mark);
}

std::shared_ptr<const ParsedFile> read_input(const Input& input) {
  try {
    std::string content = read_file(input.path, max_file_size);
    if (is_kit_file(content)) content.clear();
    return parse_source(input.path, input.location, std::move(content));
  } catch (const InputError& error) {
    return unread_source(input.path, input.location, error.diagnostic());
  }
}

void read_new_inputs(const std::vector<Input>& inputs, LoadedFiles& files) {
  for (auto& file :
       read_inputs({inputs.begin() + static_cast<std::ptrdiff_t>(files.size()), inputs.end()})) {
    files.push_back(std::move(file));
  }
}

bool concerns_whole_program(const ParsedFile& file) {
  return contains(file.text.bytes(), "_INIT(") || contains(file.text.bytes(), "_FINI(") ||
         std::any_of(file.functions.begin(), file.functions.end(),
                     [](const ParsedFunction& each) { return each.is_main(); });
}

// Looks beside the includer, then in each folder up to the root and in its include/ and src/.
std::optional<fs::path> find_header(const ParsedFile& includer, std::string_view name,
                                    const fs::path& root) {
  for (fs::path at = includer.location.parent_path(); at.has_relative_path();
       at = at.parent_path()) {
    for (const char* below : {"", "include", "src"}) {
      std::error_code unreadable;
      if (fs::is_regular_file(at / below / name, unreadable)) return at / below / name;
    }
    if (at.native().size() <= root.native().size()) break;
  }
  return std::nullopt;
}

void read_included_headers(Workspace& workspace, LoadedFiles& files) {
  InputList list(workspace.inputs);
  for (std::size_t next = 0; next < files.size(); ++next) {
    for (const IncludeDirective& include : files[next].parsed->includes) {
      if (include.is_dftracer()) continue;
      if (const auto header =
              find_header(*files[next].parsed, include.path, workspace.settings.root))
        list.add(*header, false);
    }
    if (next + 1 == files.size()) read_new_inputs(workspace.inputs, files);
  }
}

void add_project_context(Workspace& workspace) {
  const fs::path root = fs::proximate(workspace.settings.root);
  InputList(workspace.inputs)
      .add_below(root, workspace.has_root ? sources_below(root) : sources_in(root), false);
}

void apply_exclusions(Workspace& workspace) {
  for (Input& input : workspace.inputs)
    input.is_target &= !workspace.settings.excludes(input.location);
}

}  // namespace

Workspace find_targets(const std::vector<fs::path>& paths) {
  Workspace workspace;
  InputList list(workspace.inputs);
  for (const fs::path& path : paths) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) throw unreadable(path, error.message());
    if (fs::is_directory(status)) {
      list.add_below(path, sources_below(path), true);
    } else if (to_lower(path.extension().native()) == ".json") {
      for (const fs::path& source : sources_compiled_by(path))
        list.add(fs::proximate(source), true);
    } else if (is_source_name(path)) {
      list.add(path, true);
    } else {
      throw InputError(DiagnosticId::not_source,
                       fmt::format("{} is not a C or C++ file, by its name", path.native()));
    }
  }
  if (workspace.inputs.empty()) {
    throw InputError(DiagnosticId::no_sources,
                     fmt::format("found no C or C++ file in {}", paths.front().native()),
                     "sources are known by their extension; build trees, environments and what git "
                     "ignores are skipped");
  }
  const auto has_target = [&workspace] {
    return std::any_of(workspace.inputs.begin(), workspace.inputs.end(),
                       [](const Input& each) { return each.is_target; });
  };
  if (!has_target()) {
    throw InputError(
        DiagnosticId::no_sources,
        fmt::format("the sources in {} are all links to other folders", paths.front().native()),
        "name those folders, or the files themselves");
  }
  const fs::path start = fs::is_directory(paths.front())
                             ? fs::canonical(paths.front())
                             : workspace.inputs.front().location.parent_path();
  const std::optional<fs::path> root = project_root(start);
  workspace.has_root = root.has_value();
  workspace.names_folders =
      std::any_of(paths.begin(), paths.end(), [](auto& path) { return !is_source_name(path); });
  workspace.covers_root = fs::is_directory(paths.front()) && root.value_or(start) == start;
  workspace.settings = read_settings(root.value_or(start));
  apply_exclusions(workspace);
  // A job that checks the changed files may be given only excluded ones.
  if (!has_target() && workspace.names_folders) {
    throw InputError(DiagnosticId::no_sources,
                     fmt::format("the settings exclude every file in {}", paths.front().native()),
                     fmt::format("see exclude-files in {}",
                                 (workspace.settings.root / settings_file_name).native()));
  }
  return workspace;
}

Workspace whole_project(const fs::path& root) {
  Workspace workspace{read_settings(root), true, true, true, {}};
  InputList(workspace.inputs).add_below(root, sources_below(root, is_compiled_name), true);
  apply_exclusions(workspace);
  return workspace;
}

Workspace loose_files_beside(const fs::path& source) {
  return {read_settings(source.parent_path()), false, false, false, {{source, source}}};
}

LoadedFiles read_inputs(const std::vector<Input>& inputs) {
  LoadedFiles files(inputs.size());
  parallel_for(inputs.size(), [&](std::size_t index, std::size_t) {
    files[index] = {read_input(inputs[index]), inputs[index].is_target};
  });
  return files;
}

LoadedFiles read_with_context(Workspace& workspace, Context context) {
  LoadedFiles files = read_inputs(workspace.inputs);
  const bool needs_project = context == Context::whole_project || workspace.names_folders ||
                             std::any_of(files.begin(), files.end(), [](auto& file) {
                               return concerns_whole_program(*file.parsed);
                             });
  if (needs_project && !workspace.covers_root) {
    add_project_context(workspace);
    read_new_inputs(workspace.inputs, files);
  }
  if (!needs_project || !(workspace.has_root || workspace.covers_root))
    read_included_headers(workspace, files);
  return files;
}

}  // namespace dft::annotate
