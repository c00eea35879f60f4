#include "annotate/model/clashes.h"

#include "annotate/model/includes.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

enum class Taken {
  by_function,  // that the library exports
  in_c,         // and in C++
  in_cpp,
  as_cpp_spelling,  // a member of a scoped enum, or a parameter: only a macro can spoil it
};

// What the headers of releases 1.0.8 to 2.2.0 declare without a prefix.
const std::unordered_map<std::string_view, Taken> taken_names = [] {
  std::unordered_map<std::string_view, Taken> names;
  const auto add = [&names](Taken how, WordList words) {
    for (const std::string_view word : words) names.emplace(word, how);
  };
  add(Taken::by_function, {"finalize", "finalize_region", "initialize_main", "initialize_no_bind", "initialize_region",
                           "mark_used", "update_metadata_int", "update_metadata_string"});
  add(Taken::in_c, {"SEPARATOR", "HASH_OUTPUT", "EVENT_TYPE_SIZE", "DFT_PATH_MAX", "TimeResolution", "ThreadID",
                    "ProcessID", "HashType", "EventNameType", "ConstEventNameType", "C_LOG_CATEGORY"});
  add(Taken::in_cpp, {"DFTracer", "CHROME", "WriterType", "ProfilerStage", "ProfileType", "ValueType", "MetadataType",
                      "AggregationType", "RuleOp", "TimeMetricType", "TraceEventType"});
  add(Taken::as_cpp_spelling,
      {"AND", "OR", "NOT", "EQ", "NEQ", "GT", "LT", "GTE", "LTE", "IN", "LIKE", "convert", "update"});
  return names;
}();

std::optional<Taken> how_taken(std::string_view name) {
  const auto entry = taken_names.find(name);
  return entry == taken_names.end() ? std::nullopt : std::optional(entry->second);
}

}  // namespace

Clashes::Clashes(const Files& files) {
  for (const auto& file : files) {
    const auto consider = [&](std::string_view name, Offset offset, bool is_macro) {
      const auto taken = how_taken(name);
      if (!taken || (taken == Taken::as_cpp_spelling && !is_macro)) return;
      candidates_.emplace(file.get(), Candidate{{name, file.get(), offset}, taken >= Taken::in_cpp});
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
      if (!file->is_cpp && !function.has(is_static) && how_taken(function.name) == Taken::by_function) {
        with_library_.push_back(&function);
      }
    }
  }
}

std::optional<Clash> Clashes::with_header(const SourceFile& file) const {
  if (candidates_.empty()) return std::nullopt;
  for (const SourceFile* seen : include_closure(file)) {
    for (auto [at, end] = candidates_.equal_range(seen); at != end; ++at) {
      if (file.is_cpp || !at->second.only_in_cpp) return at->second.clash;
    }
  }
  return std::nullopt;
}

}  // namespace dft::annotate
