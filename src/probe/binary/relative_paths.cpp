#include "probe/binary/relative_paths.h"

#include <fmt/format.h>

#include <algorithm>

#include "probe/binary/symbols.h"

namespace dft::probe {
namespace {

// The loader replaces $ORIGIN with an absolute folder. Its other variables, such as $LIB, give
// relative ones.
bool is_anchored(const std::string& path) {
  return starts_with_any(path + "/", {"$ORIGIN/", "${ORIGIN}"}) || starts_with(path, "/");
}

Words relative_entries(const ElfFile& file) {
  Words lines;
  if (std::count(file.rpath.begin(), file.rpath.end(), "") > 0) {
    lines.push_back(
        fmt::format("{} has an empty entry: [{}]", file.rpath_tag, join(file.rpath, ":")));
  }
  Words relative;
  for (const auto& entry : file.rpath) {
    if (!entry.empty() && !is_anchored(entry)) relative.push_back(entry);
  }
  if (!relative.empty())
    lines.push_back(
        fmt::format("{} has relative entries: {}", file.rpath_tag, join(relative, " ")));
  for (const auto& name : file.needed) {
    if (contains(name, "/") && !is_anchored(name))
      lines.push_back("it needs a library by a relative path: " + name);
  }
  return lines;
}

}  // namespace

Diagnostics find_relative_paths(const ElfFile& file) {
  const auto evidence = relative_entries(file);
  if (evidence.empty()) return {};
  Diagnostic diagnostic(
      DiagnosticId::relative_rpath,
      file.path + " can load libraries from the working directory, where others may have put them",
      evidence);
  // DFTracer's own build always adds such entries after its prefix, and no link line of the user's
  // changes them.
  if (is_dftracer_library(file.soname)) {
    diagnostic.severity = Severity::note;
    diagnostic.help =
        "take them out with `patchelf --set-rpath`, or use a DFTracer wheel, which has none";
  }
  return {diagnostic};
}

}  // namespace dft::probe
