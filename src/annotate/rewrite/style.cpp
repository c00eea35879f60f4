#include "annotate/rewrite/style.h"

#include "annotate/tree.h"

namespace dft::annotate {
namespace {

// A file with a // comment is no C89. The others may be compiled as such by flags that no build file shows.
bool may_be_c89(const SourceFile& file) {
  const std::string_view text = file.text.bytes();
  for (auto at = text.find("//"); at != std::string_view::npos; at = text.find("//", at + 2)) {
    if (at == 0 || contains(" \t\n;", text.substr(at - 1, 1))) return false;
  }
  return !contains(text, "for (int ") && !contains(text, "for (size_t ") && !contains(text, "for(int ");
}

}  // namespace

Helpers RewriteStyle::helpers_for(const SourceFile& file) const {
  if (file.is_cpp) return 0;
  const bool is_strict =
      layout == Layout::same_lines || strict_folders.count(file.location.parent_path()) > 0 || may_be_c89(file);
  return is_strict ? Helpers{helper_mixed_declarations} : Helpers{0};
}

RewriteStyle style_for(const Files& files, const Settings& settings) {
  RewriteStyle style;
  std::set<std::filesystem::path> folders;
  for (const auto& file : files) {
    if (file->is_target && !file->is_cpp && !file->is_header) folders.insert(file->location.parent_path());
  }
  style.strict_folders = folders_built_with(
      {"-Wdeclaration-after-statement", "=declaration-after-statement", "=c89", "=gnu89", "=c90", "=gnu90", " -ansi"},
      folders, settings.root);
  return style;
}

}  // namespace dft::annotate
