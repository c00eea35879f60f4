#include "probe/zlib_clash.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "probe/symbols.h"

namespace dft::probe {
namespace {

bool is_zlib_file(const std::string& name) { return starts_with(name, "libz.") || starts_with(name, "libz-"); }

void add_zlib_namesakes(const ElfFile& file, Words& evidence) {
  // A whole zlib serves DFTracer as well as the system's.
  if (file.defines("zlibVersion") || file.defines("deflateInit2_")) return;
  Words names;
  std::copy_if(file.defined.begin(), file.defined.end(), std::back_inserter(names), is_zlib_function);
  if (!names.empty()) evidence.push_back(fmt::format("{} exports {}", file.path, join(names, ", ")));
}

}  // namespace

std::optional<Diagnostic> find_zlib_clash(const LoadMap& map, bool preloaded) {
  const Library* core = map.core();
  const bool uses_zlib =
      core == nullptr ? preloaded : std::any_of(core->file.needed.begin(), core->file.needed.end(), is_zlib_file);
  if (!uses_zlib) return std::nullopt;
  Words evidence;
  add_zlib_namesakes(map.root, evidence);
  for (const auto& library : map.libraries) {
    if (is_zlib_file(file_name(library.name))) break;  // What loads later loses to it.
    add_zlib_namesakes(library.file, evidence);
  }
  if (evidence.empty()) return std::nullopt;
  return Diagnostic{Severity::warning, "zlib-clash",
                    "DFTracer would compress its trace with the program's own function in place of zlib's, and crash "
                    "or corrupt the trace",
                    evidence,
                    "export DFTRACER_TRACE_COMPRESSION=0, or hide the function: make it static, or compile with "
                    "-fvisibility=hidden"};
}

}  // namespace dft::probe
