#include "annotate/select/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "annotate/analysis/end_placement.h"
#include "annotate/analysis/statement_queries.h"
#include "annotate/analysis/workload.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Constructs that must come first in a block, or that a local with a destructor would break.
std::string_view blocking_construct(const Function& function) {
  for (const Variant& variant : function.variants) {
    for (const Token& token : variant.tokens) {
      if (token.is(Tok::name) &&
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

// TEST(suite, name) { ... }
bool is_defined_by_macro(const Function& function) {
  const bool has_result_type = function.variants.front().head.name.first > 0;
  return !has_result_type && looks_like_macro(function.name);
}

bool has_nested_init(const Function& function) {
  return std::any_of(function.variants.begin(), function.variants.end(), [](const Variant& body) {
    return std::any_of(body.annotations.begin(), body.annotations.end(),
                       [&](const AnnotationCall& annotation) {
                         return annotation.kind == AnnotationKind::init &&
                                !is_in_outer_block(body, annotation.statement);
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
      if (file->is_header() || file->parsed->is_enclosed(include.directive->begin)) {
        included_like_headers_.insert(include.file);
      }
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

// Leaves the choice to the default policy if the settings say nothing about the function.
Selection::Wish Selection::by_settings(const Function& function, const Choice& choice) const {
  if (settings_.matches(settings_.exclude_functions, function)) return unwanted("excluded");
  const auto& comps = settings_.only_comps;
  if (!comps.empty() && std::find(comps.begin(), comps.end(), choice.comp) == comps.end()) {
    return unwanted("not of the chosen comp");
  }
  if (!settings_.only_functions.empty()) {
    const bool is_named = settings_.matches(settings_.only_functions, function);
    return is_named ? wanted("named by --only") : unwanted("not named by --only");
  }
  if (settings_.matches(settings_.include_functions, function)) {
    return wanted("named in the settings");
  }
  return by_default_policy(function, choice);
}

Selection::Wish Selection::by_default_policy(const Function& function, const Choice& choice) const {
  const CallGraph& graph = project_.graph();
  if (is_library_header(*function.file, settings_.root)) {
    return unwanted("in another project's header");
  }
  if (has_vendor_prefix(function.name)) return wanted("a file system's own function");
  if (choice.does_io) return wanted("does I/O");
  if (function.is_main() || function.has_annotation(AnnotationKind::init)) {
    return wanted("the top of a program");
  }
  if (is_backend_lifecycle(project_, function)) return wanted("sets a backend up or shuts it down");
  if (graph.calls(function.node, communicates)) return wanted("communicates");
  if (is_defined_by_macro(function)) return unwanted("defined by a macro");
  if (workload_.is_brief_and_repeated(function)) return unwanted("brief, and called in a loop");
  if (graph.reaches(function.node, any_io)) return wanted("leads to I/O");
  if (workload_.is_long(function)) return wanted("can take long");
  if (size_of_function(function).is_trivial()) return unwanted("trivial");
  return wanted("not trivial");
}

std::optional<Hazard> Selection::hazard_of(const Function& function) const {
  if (destination_ == Destination::in_place) return project_.hazards().of(function);
  // Nothing calls main, whatever a guess about pointers says, and its span is open before any
  // setjmp or vfork.
  if (needs_init(function)) return std::nullopt;
  return project_.hazards().of_guard_only_span(function);
}

// This matters while INIT is still to come, as when a project is annotated folder by folder.
bool Selection::runs_only_outside_mpi(const Function& function) const {
  if (project_.tracer_phases().on_entry(function) != 0) return false;
  const States around_mpi = project_.mpi_phases().on_entry(function);
  return around_mpi != 0 && (around_mpi & phase_within) == 0;
}

// Completes "the function ...". Empty if a span is safe.
std::string Selection::why_unsafe(const Function& function) const {
  if (const std::optional<Hazard> hazard = hazard_of(function)) return hazard->reason;
  if (project_.tracer_phases().can_be_compiled_out()) {
    return "would lack INIT where an #if switches the annotations off";
  }
  if (destination_ == Destination::in_place && runs_only_outside_mpi(function)) {
    return "runs only before MPI_Init or after MPI_Finalize, where INIT and FINI belong";
  }
  if (has_nested_init(function)) return "calls INIT on some paths only";
  // C forbids such a function to call the header's static functions.
  const bool is_c = !function.file->is_cpp() && has_c_source_;
  if (is_c && function.has(is_inline) && !function.has(is_static)) {
    return "is inline, but not static";
  }
  const std::string_view construct = blocking_construct(function);
  if (construct == "profiler_dft_fn") {
    return fmt::format("uses the name {}, which START declares", construct);
  }
  return construct.empty() ? "" : fmt::format("uses {}", construct);
}

Choice Selection::choose(const Function& function, const std::string& obstacle,
                         const Choice* earlier) const {
  Choice choice;
  choice.does_io =
      project_.graph().calls(function.node, any_io) || has_vendor_prefix(function.name);
  choice.comp = settings_.comp_of(function).value_or(infer_comp(project_, function));
  const auto decide = [&choice](Status status, std::string reason) {
    choice.status = status;
    choice.reason = std::move(reason);
    return choice;
  };
  if (function.is_annotated()) return decide(Status::annotated, "");
  if (function.file->is_header() && destination_ == Destination::in_place) {
    return decide(Status::skipped, obstacle);
  }
  if (earlier != nullptr && earlier->status == Status::unsafe) return *earlier;
  Wish wish;
  if (earlier != nullptr && earlier->does_io == choice.does_io) {
    choice.comp = earlier->comp;
    wish = {earlier->status != Status::skipped, earlier->reason};
  } else {
    wish = by_settings(function, choice);
  }
  if (!wish.is_wanted) return decide(Status::skipped, std::move(wish.reason));

  if (!obstacle.empty()) return decide(Status::unsafe, obstacle);
  std::string danger = why_unsafe(function);
  if (!danger.empty()) return decide(Status::unsafe, std::move(danger));
  if (function.problem &&
      (destination_ == Destination::in_place || has_annotation_in_text(function))) {
    choice.is_annotated_through_macro = function.problem->is_annotated_through_macro;
    return decide(Status::not_understood,
                  fmt::format("line {}: {}", function.file->original_line(function.problem->offset),
                              function.problem->reason));
  }
  if (destination_ == Destination::in_place) {
    const std::string_view misfit = why_span_does_not_fit(project_, function);
    if (!misfit.empty()) return decide(Status::unsafe, std::string(misfit));
  }
  // Any hazard that is left is one that the guard covers.
  const bool has_hazard =
      project_.hazards().of(function).has_value() || (earlier != nullptr && earlier->is_guard_only);
  choice.is_guard_only = has_hazard && !needs_init(function);
  return decide(Status::selected, std::move(wish.reason));
}

bool Selection::needs_init(const Function& function) const {
  if (!function.is_main() || project_.graph().reaches(function.node, starts_tracer)) return false;
  // An annotation in a body that is not understood may be an INIT.
  if (function.problem && has_annotation_in_text(function)) return false;
  return !project_.tracer_phases().can_be_compiled_out() &&
         !settings_.matches(settings_.exclude_functions, function);
}

}  // namespace dft::annotate
