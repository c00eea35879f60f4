#include "annotate/select/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "annotate/analysis/end_placement.h"
#include "annotate/analysis/workload.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Constructs that must come first in a block, or that a local with a destructor would break.
std::string_view blocking_construct(const Function& function) {
  for (const Variant& variant : function.variants) {
    for (TokenIndex at = 0; at < variant.tokens.size(); ++at) {
      const Token& token = variant.tokens[at];
      if (token.is(Tok::name) && token.text().size() >= 7 &&
          is_one_of(token.text(), {"co_await", "co_yield", "co_return", "__label__", "musttail",
                                   "profiler_dft_fn"})) {
        return token.text();
      }
    }
  }
  const std::string_view body =
      function.file->text().between(function.open_brace, function.close_brace);
  if (!contains(body, "#")) return {};
  for (const std::string_view pragma : {"pragma STDC", "pragma clang fp"}) {
    if (contains(body, pragma)) return pragma;
  }
  return {};
}

// The templates of a bundled library, such as Eigen, rely on being inlined, and are not the user's
// code.
bool is_library_header(const SourceFile& file, const std::filesystem::path& root) {
  if (!file.is_header()) return false;
  const std::filesystem::path folder = file.location().parent_path().lexically_relative(root);
  return std::any_of(folder.begin(), folder.end(), [](const std::filesystem::path& name) {
    return is_one_of(to_lower(name.native()),
                     {"third_party", "third-party", "thirdparty", "3rdparty", "extern", "external",
                      "vendor", "deps", "subprojects", "tpl", "tpls"});
  });
}

// Also where the parser cannot follow the body.
bool holds_annotation(const Function& function) {
  const std::vector<Offset>& annotations = function.file->parsed->annotation_offsets;
  return std::any_of(annotations.begin(), annotations.end(), [&](Offset annotation) {
    return annotation > function.open_brace && annotation < function.close_brace;
  });
}

bool has_nested_init(const Function& function) {
  return std::any_of(function.variants.begin(), function.variants.end(), [](const Variant& body) {
    return std::any_of(
        body.annotations.begin(), body.annotations.end(), [&](const AnnotationCall& annotation) {
          return annotation.kind == AnnotationKind::init && body[annotation.statement].parent != 0;
        });
  });
}

}  // namespace

std::string_view to_string(Status status) {
  constexpr std::array<std::string_view, 5> names{"annotated", "selected", "skipped", "unsafe",
                                                  "not-understood"};
  return names[static_cast<std::size_t>(status)];
}

Selection::Selection(const Project& project, const Settings& settings, Destination destination)
    : project_(project), settings_(settings), destination_(destination), workload_(project) {
  for (const auto& file : project.files()) {
    has_c_source_ |= !file->is_cpp() && !file->is_header();
    for (const Include& include : file->includes) {
      if (include.file == nullptr || include.file->is_header()) continue;
      if (file->is_header() || file->parsed->is_enclosed(include.directive->begin))
        included_like_headers_.insert(include.file);
    }
  }
}

std::string Selection::obstacle_in(const SourceFile& file) const {
  if (destination_ == Destination::in_place) {
    if (file.is_header()) return "in a header";
    if (included_like_headers_.count(&file) > 0) return "in a file that is included like a header";
  }
  for (const Function* function : project_.clashes().with_library()) {
    // A compile can be repeated at no cost, so only an edit in place heeds a link that is a guess.
    const bool is_linked = destination_ == Destination::in_place
                               ? project_.clashes().may_reach(*function, file)
                               : project_.graph().link_group_of(*function->file) ==
                                     project_.graph().link_group_of(file);
    if (!is_linked) continue;
    return fmt::format("DFTracer's macros would call '{}' of {} in place of their own",
                       function->name, function->file->path());
  }
  const auto clash = project_.clashes().with_header(file);
  if (!clash) return {};
  return fmt::format("DFTracer's header clashes with '{}' at {}:{}", clash->name,
                     clash->file->path(), clash->file->original_line(clash->offset));
}

std::pair<bool, std::string> Selection::by_policy(const Function& function,
                                                  const Choice& choice) const {
  if (settings_.matches(settings_.exclude_functions, function)) return {false, "excluded"};
  const auto& comps = settings_.only_comps;
  if (!comps.empty() && std::find(comps.begin(), comps.end(), choice.comp) == comps.end())
    return {false, "not of the chosen comp"};
  if (!settings_.only_functions.empty()) {
    const bool is_named = settings_.matches(settings_.only_functions, function);
    return {is_named, is_named ? "named by --only" : "not named by --only"};
  }
  if (settings_.matches(settings_.include_functions, function))
    return {true, "named in the settings"};
  if (is_library_header(*function.file, settings_.root))
    return {false, "in another project's header"};
  if (has_vendor_prefix(function.name)) return {true, "a file system's own function"};
  if (choice.does_io) return {true, "does I/O"};
  if (function.is_main() || function.has_annotation(AnnotationKind::init))
    return {true, "the top of a program"};
  if (is_backend_lifecycle(project_, function)) return {true, "sets a backend up or shuts it down"};
  if ((project_.graph().own_traits(function.node) & communicates) != 0)
    return {true, "communicates"};
  if (looks_like_macro(function.name) && function.variants.front().head.name.first == 0)
    return {false, "defined by a macro"};
  if (workload_.is_brief_and_repeated(function)) return {false, "brief, and called in a loop"};
  if ((project_.graph().traits(function.node) & any_io) != 0) return {true, "leads to I/O"};
  if (workload_.is_long(function)) return {true, "can take long"};
  if (size_of_function(function).is_trivial()) return {false, "trivial"};
  return {true, "not trivial"};
}

std::string Selection::why_unsafe(const Function& function) const {
  // Nothing calls main, whatever a guess about pointers says, and its span is open before any
  // setjmp or vfork.
  const bool is_copy = destination_ == Destination::compiled_copy;
  const bool starts_program = is_copy && needs_init(function);
  const std::optional<Hazard> hazard =
      starts_program ? std::nullopt : project_.hazards().of(function, is_copy);
  if (hazard) return hazard->reason;
  if (project_.tracer_phases().can_be_switched_off())
    return "would lack INIT where an #if switches the annotations off";
  // INIT is still to come, as when a project is annotated folder by folder.
  const States around_mpi = project_.mpi_phases().on_entry(function);
  if (destination_ == Destination::in_place && project_.tracer_phases().on_entry(function) == 0 &&
      around_mpi != 0 && (around_mpi & phase_within) == 0)
    return "runs only before MPI_Init or after MPI_Finalize, where INIT and FINI belong";
  if (has_nested_init(function)) return "calls INIT on some paths only";
  // C forbids it to call the header's static functions.
  if (!function.file->is_cpp() && has_c_source_ && function.has(is_inline) &&
      !function.has(is_static))
    return "is inline, but not static";
  const std::string_view construct = blocking_construct(function);
  if (construct == "profiler_dft_fn")
    return fmt::format("uses the name {}, which START declares", construct);
  return construct.empty() ? "" : fmt::format("uses {}", construct);
}

Choice Selection::choose(const Function& function, const std::string& obstacle,
                         const Choice* earlier) const {
  Choice choice;
  choice.does_io = (project_.graph().own_traits(function.node) & any_io) != 0 ||
                   has_vendor_prefix(function.name);
  choice.comp = settings_.comp_of(function).value_or(infer_comp(project_, function));
  const auto decide = [&choice](Status status, std::string reason) {
    choice.status = status;
    choice.reason = std::move(reason);
    return choice;
  };
  if (function.is_annotated()) return decide(Status::annotated, "");
  if (function.file->is_header() && destination_ == Destination::in_place)
    return decide(Status::skipped, obstacle);
  if (earlier != nullptr && earlier->status == Status::unsafe) return *earlier;
  const bool stands = earlier != nullptr && earlier->does_io == choice.does_io;
  if (stands) choice.comp = earlier->comp;
  auto [is_wanted, reason] = stands ? std::pair(earlier->status != Status::skipped, earlier->reason)
                                    : by_policy(function, choice);
  if (!is_wanted) return decide(Status::skipped, std::move(reason));
  if (!obstacle.empty()) return decide(Status::unsafe, obstacle);
  if (std::string danger = why_unsafe(function); !danger.empty())
    return decide(Status::unsafe, std::move(danger));
  if (function.problem && (destination_ == Destination::in_place || holds_annotation(function))) {
    choice.is_annotated_through_macro = function.problem->is_annotated_through_macro;
    return decide(Status::not_understood,
                  fmt::format("line {}: {}", function.file->original_line(function.problem->offset),
                              function.problem->reason));
  }
  if (destination_ == Destination::in_place) {
    const std::string_view misfit = why_span_does_not_fit(project_, function);
    if (!misfit.empty()) return decide(Status::unsafe, std::string(misfit));
  }
  choice.is_guard_only =
      project_.hazards().of(function).has_value() || (earlier != nullptr && earlier->is_guard_only);
  choice.is_guard_only &= !needs_init(function);
  return decide(Status::selected, std::move(reason));
}

bool Selection::needs_init(const Function& function) const {
  return function.is_main() && (project_.graph().traits(function.node) & starts_tracer) == 0 &&
         !(function.problem && holds_annotation(function)) &&
         !project_.tracer_phases().can_be_switched_off() &&
         !settings_.matches(settings_.exclude_functions, function);
}

bool is_backend_lifecycle(const Project& project, const Function& function) {
  const std::vector<std::string> words = split_name(function.name);
  if (words.size() < 2 ||
      !is_one_of(words.back(), {"init", "initialize", "final", "finalize", "fini"}))
    return false;
  // POSIX_Initialize belongs to a backend if POSIX_Open, beside it, does I/O.
  const std::string_view prefix =
      std::string_view(function.name).substr(0, to_lower(function.name).rfind(words.back()));
  constexpr std::ptrdiff_t farthest = 200;
  const Function* first = function.file->functions.data();
  const Function* last = first + function.file->functions.size();
  return std::any_of(&function - std::min(farthest, &function - first),
                     &function + std::min(farthest, last - &function),
                     [&](const Function& sibling) {
                       return starts_with(sibling.name, prefix) &&
                              (project.graph().own_traits(sibling.node) & any_io) != 0;
                     });
}

std::string_view infer_comp(const Project& project, const Function& function) {
  const Traits own = project.graph().own_traits(function.node);
  const Traits reached = project.graph().traits(function.node);
  const std::string_view name = function.name;
  if (has_vendor_prefix(name) || is_backend_lifecycle(project, function)) return "io";
  if ((own & does_remote_io) != 0) return "comm";
  if ((own & moves_memory) != 0 && name_has_word(name, {"mmap"}) &&
      name_has_word(name, {"xfer", "copy", "file"}))
    return "mem";
  if ((own & communicates) != 0 &&
      name_has_word(name, {"mpi", "send", "recv", "receive", "bcast", "broadcast", "reduce",
                           "gather", "scatter", "exchange", "barrier"}))
    return "comm";
  if ((own & does_io) != 0) return "io";
  if ((own & communicates) != 0 && (reached & any_io) == 0) return "comm";
  // A loop that refills or flushes a buffer now and then spends its own time computing.
  const bool loops_between_transfers = (reached & (any_io | communicates)) != 0 &&
                                       !project.graph().usually_transfers(function.node) &&
                                       size_of_function(function).has_loop;
  const bool computes =
      loops_between_transfers ||
      name_has_word(name, {"checksum", "crc", "hash", "sha", "compress", "decompress", "deflate",
                           "inflate", "encode", "decode", "encrypt", "decrypt"});
  if ((reached & does_io) != 0 && !computes) return "io";
  if ((reached & (does_remote_io | communicates)) != 0 && !computes) return "comm";
  const bool allocates =
      name_has_word(name, {"alloc", "malloc", "allocate", "free", "copy", "memcpy", "buffer", "map",
                           "mmap", "unmap", "grow", "resize", "destroy"});
  return allocates && !computes && (reached & moves_memory) != 0 ? "mem" : "cpu";
}

}  // namespace dft::annotate
