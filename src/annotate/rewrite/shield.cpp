#include "annotate/rewrite/shield.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/model/library.h"
#include "annotate/rewrite/helpers.h"

namespace dft::annotate {

std::string shielded(const std::string& preamble, const std::vector<const SourceFile*>& closure) {
  const bool is_cpp = closure.front()->is_cpp;
  const auto includes = [&closure](std::string_view header) {
    return std::any_of(closure.begin(), closure.end(), [&](const SourceFile* file) {
      return std::any_of(file->includes.begin(), file->includes.end(), [&](auto& each) { return each.path == header; });
    });
  };
  // A C file has met this header's names if it includes it. In C++, DFTracer's header brings many more.
  const bool brings_names = is_cpp || (contains(preamble, "<stdlib.h>") && !includes("stdlib.h"));
  std::string before;
  std::string after;
  const auto set_aside = [&](std::string_view name, bool is_declared) {
    if (!brings_names || contains(before, fmt::format("\"{}\"", name))) return;
    before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
    if (is_declared) before += fmt::format("#define {0} {1}{0}\n", name, set_aside_prefix);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  };
  bool hides_symbols = false;
  for (const SourceFile* file : closure) {
    for (const std::string_view name : file->standard_macros) set_aside(name, false);
    hides_symbols |= file->sets_visibility;
    for (const DeclaredName& declared : file->names) {
      if (!is_cpp && brings_names && is_standard_name(declared.name)) set_aside(declared.name, true);
    }
  }
  for (const Function& function : closure.front()->functions) {
    if (!is_cpp && is_standard_name(function.name)) set_aside(function.name, true);
  }
  if (hides_symbols) {
    before += "#pragma GCC visibility push(default)\n";
    after += "#pragma GCC visibility pop\n";
  }
  return before.empty() ? preamble
                        : as_helper("DFTKIT_SET_ASIDE", before) + preamble + as_helper("DFTKIT_BRING_BACK", after);
}

}  // namespace dft::annotate
