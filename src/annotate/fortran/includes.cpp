#include "annotate/fortran/includes.h"

#include <algorithm>
#include <optional>
#include <string>

#include "annotate/syntax/token.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/text.h"

namespace dft::annotate::fortran {
namespace {

namespace fs = std::filesystem;

// Files that include each other several times over would otherwise multiply without end. What lies
// beyond these limits stays unread, and so keeps its hooks.
constexpr std::size_t most_includes = 1000;
constexpr std::size_t most_included_bytes = max_file_size;

// The `name` of `include 'name'`. It is empty for any other statement.
std::string_view included_name(const SourceStatement& statement) {
  if (statement.size() != 2 || statement[0] != "include") return {};
  const std::string_view quoted = statement[1];
  if (quoted.size() <= 2 || !starts_with_any(quoted, {"'", "\""})) return {};
  return quoted.substr(1, quoted.size() - 2);
}

std::size_t shared_prefix_size(const std::string& left, const std::string& right) {
  return std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first - left.begin();
}

// Of the files whose paths end in `name`, the one that shares the most with the includer's path.
std::optional<fs::path> nearest_named(std::string_view name, const std::vector<fs::path>& files,
                                      const fs::path& includer) {
  const std::string ending = '/' + std::string(name);
  const auto nearness = [&includer](const fs::path& file) {
    return shared_prefix_size(file.native(), includer.native());
  };
  std::optional<fs::path> nearest;
  for (const fs::path& file : files) {
    if (file.native() != name && !ends_with(file.native(), ending)) continue;
    if (!nearest || nearness(file) > nearness(*nearest)) nearest = file;
  }
  return nearest;
}

class IncludeExpander {
 public:
  IncludeExpander(const fs::path& source, const IncludeSearch& search)
      : source_(source), search_(search) {}

  void add_file(std::string_view text, const fs::path& path) {
    const std::size_t file = expanded_.files.size();
    expanded_.files.push_back(path);
    open_files_.push_back(path);
    // An included file has the source form of the one that is compiled, whatever its own name.
    for (SourceStatement& statement : statements_of(text, source_)) {
      const std::string_view name = included_name(statement);
      if (name.empty()) {
        statement.file = file;
        expanded_.statements.push_back(std::move(statement));
      } else {
        add_included(name, path);
      }
    }
    open_files_.pop_back();
  }

  ExpandedSource finish() && { return std::move(expanded_); }

 private:
  void add_included(std::string_view name, const fs::path& includer) {
    if (expanded_.files.size() > most_includes || included_bytes_ > most_included_bytes) return;
    const std::optional<fs::path> path = find(name, includer);
    if (!path || is_open(*path)) return;
    try {
      const std::string text = read_file(*path, max_file_size);
      included_bytes_ += text.size();
      add_file(text, *path);
    } catch (const InputError&) {
      // The compiler will say why it cannot be read.
      return;
    }
  }

  std::optional<fs::path> find(std::string_view name, const fs::path& includer) const {
    std::vector<fs::path> folders{includer.parent_path(), source_.parent_path()};
    append(folders, search_.folders);
    for (const fs::path& folder : folders) {
      std::error_code missing;
      if (fs::is_regular_file(folder / name, missing)) return folder / name;
    }
    return nearest_named(name, search_.files, includer);
  }

  // A file may include itself under an #if.
  bool is_open(const fs::path& path) const {
    return std::any_of(open_files_.begin(), open_files_.end(), [&path](const fs::path& open) {
      std::error_code missing;
      return fs::equivalent(open, path, missing);
    });
  }

  const fs::path& source_;
  const IncludeSearch& search_;
  ExpandedSource expanded_;
  std::vector<fs::path> open_files_;
  std::size_t included_bytes_ = 0;
};

}  // namespace

ExpandedSource expand_includes(std::string_view text, const fs::path& path,
                               const IncludeSearch& search) {
  IncludeExpander expander(path, search);
  expander.add_file(text, path);
  return std::move(expander).finish();
}

}  // namespace dft::annotate::fortran
