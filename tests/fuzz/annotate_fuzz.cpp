// Any bytes, read as C and as C++, then checked, annotated and stripped. A refusal is fine; a crash
// is not.
#include <cstdint>

#include "annotate/rewrite/apply.h"
#include "annotate/rewrite/remove.h"
#include "annotate/rewrite/repair.h"
#include "annotate/rules/check.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace dft::annotate;
  const auto parse = [&] {
    LoadedFiles files;
    const char* name = size % 2 == 0 ? "a.c" : "a.cpp";
    files.push_back({parse_source(name, name, {reinterpret_cast<const char*>(data), size})});
    return files;
  };
  Settings settings;
  settings.only_functions = {"*"};
  WorkingCopy working_copy(parse());
  for (const Violation& violation : find_faults(working_copy.project(), settings)) {
    to_diagnostic(violation);
  }
  repair(working_copy, settings);
  annotate(parse(), settings);
  remove_annotations(parse());
  return 0;
}
