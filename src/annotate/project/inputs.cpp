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

// Drops "." and "..", unless that names another file: after a symbolic link, ".." does not undo the
// step before it.
fs::path tidied(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  std::error_code missing;
  const bool names_another_file = contains(path.native(), "..") && fs::exists(path, missing) &&
                                  !fs::equivalent(path, normal, missing);
  return names_another_file ? path : normal;
}

enum class Role { target, context };

// Appends inputs, each file once however it is spelled.
class InputList {
 public:
  explicit InputList(std::vector<Input>& inputs) : inputs_(inputs) {
    for (const Input& input : inputs) positions_.emplace(input.location, positions_.size());
  }

  void add(const fs::path& path, Role role) {
    add(tidied(path), fs::weakly_canonical(fs::absolute(path)), role);
  }

  void add_below(const fs::path& folder, const std::vector<FoundSource>& sources, Role role) {
    const std::string location = fs::canonical(folder) / "";
    const std::string shown = tidied(folder) / "";
    for (const auto& [name, is_link] : sources) {
      std::string file = location + name;
      if (is_link) file = fs::canonical(file);
      // A link may lead out of the folder that the user named.
      const bool is_inside = starts_with(file, location);
      add(shown == "./" ? name : shown + name, file, is_inside ? role : Role::context);
    }
  }

 private:
  void add(std::string path, const std::string& location, Role role) {
    const bool is_target = role == Role::target;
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

// Reads the inputs that have been added since `files` were read.
void read_new_inputs(const std::vector<Input>& inputs, LoadedFiles& files) {
  const std::vector<Input> added(inputs.begin() + files.size(), inputs.end());
  for (LoadedFile& file : read_inputs(added)) files.push_back(std::move(file));
}

// Whether it has a main(), an INIT or a FINI, whose rules depend on the rest of the program.
bool concerns_whole_program(const LoadedFile& file) {
  const std::vector<ParsedFunction>& functions = file.parsed->functions;
  return contains(file.text().bytes(), "_INIT(") || contains(file.text().bytes(), "_FINI(") ||
         std::any_of(functions.begin(), functions.end(),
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

// Reads the headers that the files include, then those that these include, and so on.
void read_included_headers(Workspace& workspace, LoadedFiles& files) {
  InputList list(workspace.inputs);
  std::size_t next = 0;
  while (next < files.size()) {
    for (; next < files.size(); ++next) {
      const ParsedFile& includer = *files[next].parsed;
      for (const IncludeDirective& include : includer.includes) {
        if (include.is_dftracer()) continue;
        const auto header = find_header(includer, include.path, workspace.settings.root);
        if (header) list.add(*header, Role::context);
      }
    }
    read_new_inputs(workspace.inputs, files);
  }
}

void add_project_context(Workspace& workspace) {
  const fs::path root = fs::proximate(workspace.settings.root);
  const auto sources = workspace.has_root ? sources_below(root) : sources_in(root);
  InputList(workspace.inputs).add_below(root, sources, Role::context);
}

void apply_exclusions(Workspace& workspace) {
  for (Input& input : workspace.inputs) {
    input.is_target &= !workspace.settings.excludes(input.location);
  }
}

void add_named_path(InputList& list, const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw unreadable(path, error.message());
  if (fs::is_directory(status)) {
    list.add_below(path, sources_below(path), Role::target);
  } else if (to_lower(path.extension().native()) == ".json") {
    for (const fs::path& source : sources_compiled_by(path)) {
      list.add(fs::proximate(source), Role::target);
    }
  } else if (is_source_name(path)) {
    list.add(path, Role::target);
  } else {
    throw InputError(DiagnosticId::not_source,
                     fmt::format("{} is not a C or C++ file, by its name", path.native()));
  }
}

bool has_target(const std::vector<Input>& inputs) {
  return std::any_of(inputs.begin(), inputs.end(),
                     [](const Input& each) { return each.is_target; });
}

// Throws InputError unless there is a target among them.
std::vector<Input> named_inputs(const std::vector<fs::path>& paths) {
  std::vector<Input> inputs;
  InputList list(inputs);
  for (const fs::path& path : paths) add_named_path(list, path);
  if (inputs.empty()) {
    throw InputError(DiagnosticId::no_sources,
                     fmt::format("found no C or C++ file in {}", paths.front().native()),
                     "sources are known by their extension; "
                     "build trees, environments and what git ignores are skipped");
  }
  if (!has_target(inputs)) {
    throw InputError(
        DiagnosticId::no_sources,
        fmt::format("the sources in {} are all links to other folders", paths.front().native()),
        "name those folders, or the files themselves");
  }
  return inputs;
}

}  // namespace

Workspace find_targets(const std::vector<fs::path>& paths) {
  Workspace workspace;
  workspace.inputs = named_inputs(paths);
  // The first path decides which project this is.
  const bool starts_with_folder = fs::is_directory(paths.front());
  const fs::path start = starts_with_folder ? fs::canonical(paths.front())
                                            : workspace.inputs.front().location.parent_path();
  const std::optional<fs::path> root = project_root(start);
  workspace.has_root = root.has_value();
  workspace.names_folders = !std::all_of(paths.begin(), paths.end(), is_source_name);
  workspace.covers_root = starts_with_folder && root.value_or(start) == start;
  workspace.settings = read_settings(root.value_or(start));
  apply_exclusions(workspace);
  // It is no error for single files, since a job that checks the changed files may be given only
  // excluded ones.
  if (workspace.names_folders && !has_target(workspace.inputs)) {
    throw InputError(DiagnosticId::no_sources,
                     fmt::format("the settings exclude every file in {}", paths.front().native()),
                     fmt::format("see exclude-files in {}",
                                 (workspace.settings.root / settings_file_name).native()));
  }
  return workspace;
}

Workspace whole_project(const fs::path& root) {
  Workspace workspace;
  workspace.settings = read_settings(root);
  workspace.has_root = true;
  workspace.names_folders = true;
  workspace.covers_root = true;
  InputList(workspace.inputs).add_below(root, sources_below(root, is_compiled_name), Role::target);
  apply_exclusions(workspace);
  return workspace;
}

Workspace loose_files_beside(const fs::path& source) {
  Workspace workspace;
  workspace.settings = read_settings(source.parent_path());
  workspace.inputs.push_back({source, source});
  return workspace;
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
                             std::any_of(files.begin(), files.end(), concerns_whole_program);
  if (needs_project && !workspace.covers_root) {
    add_project_context(workspace);
    read_new_inputs(workspace.inputs, files);
  }
  const bool has_whole_tree = needs_project && (workspace.has_root || workspace.covers_root);
  if (!has_whole_tree) read_included_headers(workspace, files);
  return files;
}

}  // namespace dft::annotate
