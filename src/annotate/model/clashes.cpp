#include "annotate/model/clashes.h"

#include <unordered_set>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

using Names = std::unordered_set<std::string_view>;

// What the headers of releases 1.0.8 to 2.2.0 declare without a prefix.
const Names exported_functions{"finalize",          "finalize_region", "initialize_main",     "initialize_no_bind",
                               "initialize_region", "mark_used",       "update_metadata_int", "update_metadata_string"};
const Names declared_in_c{"SEPARATOR",      "HASH_OUTPUT",        "EVENT_TYPE_SIZE", "DFT_PATH_MAX",
                          "TimeResolution", "ThreadID",           "ProcessID",       "HashType",
                          "EventNameType",  "ConstEventNameType", "C_LOG_CATEGORY"};
const Names declared_in_cpp{"DFTracer",    "CHROME",         "WriterType",    "ProfilerStage",
                            "ProfileType", "ValueType",      "MetadataType",  "AggregationType",
                            "RuleOp",      "TimeMetricType", "TraceEventType"};
// Members of scoped enums, and parameters: only a macro can spoil them.
const Names spelled_in_cpp{"AND", "OR",  "NOT", "EQ",   "NEQ",     "GT",    "LT",
                           "GTE", "LTE", "IN",  "LIKE", "convert", "update"};

}  // namespace

Clashes::Clashes(const Project& project) {
  for (const auto& file : project.files()) {
    const auto consider = [&](std::string_view name, Offset offset, bool is_macro) {
      const bool in_c = exported_functions.count(name) > 0 || declared_in_c.count(name) > 0;
      if (in_c || declared_in_cpp.count(name) > 0 || (is_macro && spelled_in_cpp.count(name) > 0)) {
        candidates_.emplace(file.get(), Candidate{{name, file.get(), offset}, !in_c});
      }
    };
    // DFTracer's own headers, or a copy of them in the tree.
    if (contains(file->location.native(), "/dftracer/") && file->is_header) continue;
    for (const DeclaredName& declared : file->names) {
      if (declared.is_global) consider(declared.name, declared.offset, false);
    }
    for (const Macro& macro : file->macros) consider(macro.name, macro.begin, !macro.takes_arguments);
    for (const Function& function : file->functions) {
      if (!function.owner.empty()) continue;
      consider(function.name, function.name_offset, false);
      if (!file->is_cpp && !function.has(is_static) && exported_functions.count(function.name) > 0) {
        with_library_.push_back(&function);
      }
    }
  }
}

std::optional<Clash> Clashes::with_header(const SourceFile& file) const {
  if (candidates_.empty()) return std::nullopt;
  for (const SourceFile* seen : Project::include_closure(file)) {
    for (auto [at, end] = candidates_.equal_range(seen); at != end; ++at) {
      if (file.is_cpp || !at->second.only_in_cpp) return at->second.clash;
    }
  }
  return std::nullopt;
}

}  // namespace dft::annotate
