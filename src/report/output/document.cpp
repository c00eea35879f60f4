#include "report/output/document.h"

#include <functional>
#include <nlohmann/json.hpp>

#include "report/output/outline.h"
#include "report/page/page.h"
#include "support/json.h"
#include "support/units.h"

namespace dft::report {
namespace {

// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string compact_text(const Json& json) {
  constexpr int no_indent = -1;
  constexpr bool ensure_ascii = false;
  return json.dump(no_indent, ' ', ensure_ascii, Json::error_handler_t::replace);
}

// Inside a script element, only "<" can begin markup. JSON has it only in strings, where it can be
// escaped.
std::string escaped_for_script(std::string_view json) {
  std::string escaped;
  for (const char character : json) {
    if (character == '<') {
      escaped += "\\u003c";
    } else {
      escaped += character;
    }
  }
  return escaped;
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json with_totals(Json json, const Totals& totals) {
  json["calls"] = totals.calls;
  json["inclusive_ns"] = totals.inclusive;
  json["exclusive_ns"] = totals.exclusive;
  json["bytes_read"] = totals.bytes_read;
  json["bytes_written"] = totals.bytes_written;
  return json;
}

Json label_json(const Label& label) {
  Json json;
  json["name"] = label.name;
  json["qualified_name"] = label.qualified_name();
  json["category"] = label.category;
  json["comp"] = label.comp;
  json["annotated"] = label.is_annotated();
  return json;
}

Json function_json(const FunctionTotals& function) {
  Json json = with_totals(label_json(function.label), function.totals);
  json["summed_ns"] = function.totals.summed;
  json["folded_calls"] = function.totals.folded_calls;
  json["unended_calls"] = function.totals.unended_calls;
  return json;
}

Json row_json(const OutlineRow& row) {
  Json json = with_totals(label_json(*row.label), row.totals);
  json["parent"] = row.depth == 0 ? Json() : Json(row.parent);
  json["counts_as"] = row.counts_as;
  json["depth"] = row.depth;
  json["aside"] = row.aside;
  return json;
}

Json comp_json(const std::pair<std::string, Totals>& entry) {
  const auto& [comp, totals] = entry;
  return {{"comp", comp},
          {"calls", totals.calls},
          {"time_ns", totals.exclusive},
          {"bytes_read", totals.bytes_read},
          {"bytes_written", totals.bytes_written}};
}

Json process_json(const ProcessProfile& profile) {
  const trace::Process& process = profile.summary;
  return {{"label", process.label()},
          {"state", to_string(process.state)},
          {"file", process.file.string()},
          {"rank", or_null(process.rank)},
          {"host", process.host},
          {"pid", or_null(process.pid)},
          {"program", process.program},
          {"command", process.command},
          {"threads", profile.threads},
          {"start_ns", process.start},
          {"duration_ns", profile.wall_time()},
          {"overhead_ns", process.guarded ? Json(process.overhead) : Json()},
          {"signal", process.ending == trace::Ending::signal ? Json(process.signal) : Json()},
          {"events", process.events},
          {"application_events", process.application_events},
          {"io_events", process.io_events},
          {"aggregated_events", process.aggregated_events},
          {"lost_events", process.lost_events},
          {"broken_lines", process.health.broken.count},
          {"events_by_category", process.events_by_category},
          {"in_io_calls_ns", profile.in_io_calls},
          {"bytes_read", profile.bytes_read},
          {"bytes_written", profile.bytes_written},
          {"by_comp", array_of(profile.by_comp, comp_json)}};
}

Json imbalance_json(const Imbalance& imbalance) {
  return {
      {"of", imbalance.quantity.name()}, {"unit", imbalance.quantity.is_time() ? "ns" : "bytes"},
      {"least", imbalance.least},        {"mean", imbalance.mean},
      {"most", imbalance.most},          {"most_in", imbalance.most_in},
      {"ratio", imbalance.ratio()}};
}

Json run_json(const Run& run) {
  return {{"command", run.command},
          {"start_ns", run.start},
          {"duration_ns", run.duration()},
          {"processes", run.members.size()}};
}

Json judged_run_json(const Run& run) {
  Json json = run_json(run);
  json["complete"] = run.complete;
  return json;
}

Json annotation_json(const Annotation& annotation) {
  return with_totals({{"name", annotation.name},
                      {"qualified_name", annotation.qualified_name},
                      {"implied", annotation.implied},
                      {"kind", annotation.is_region ? "region" : "function"},
                      {"file", annotation.file},
                      {"line", annotation.line},
                      {"comp", annotation.comp},
                      {"conditional", annotation.conditional},
                      {"status", to_string(annotation.firing)}},
                     annotation.totals);
}

Json coverage_json(const Coverage& coverage) {
  return {{"annotations", array_of(coverage.annotations, annotation_json)},
          {"not_in_source", coverage.not_in_source},
          {"not_in_program", array_of(coverage.not_in_program, annotation_json)}};
}

Json function_or_null(const Report& report, LabelId function) {
  return function == CallTree::no_function ? Json() : Json(report.profile.function_name(function));
}

Json finding_json(const Report& report, const Finding& finding) {
  return {{"name", finding.name},
          {"cost_ns", finding.cost},
          {"function", function_or_null(report, finding.function)},
          {"file", finding.place ? Json(finding.place->file) : Json()},
          {"line", finding.place ? Json(finding.place->line) : Json()},
          {"path", finding.path.empty() ? Json() : Json(finding.path)},
          {"message", finding.message},
          {"help", finding.help}};
}

Json requests_json(const Requests& requests, const Cost& cost) {
  Json sizes = Json::object();
  for (std::size_t bucket = 0; bucket < size_buckets.size(); ++bucket) {
    const std::uint64_t count = requests.by_size[bucket];
    if (count != 0) sizes[std::string(size_buckets[bucket].name)] = count;
  }
  const bool order_is_known = requests.of_known_order == cost.calls;
  return {{"calls", cost.calls},
          {"time_ns", cost.time},
          {"sequential", order_is_known ? Json(requests.sequential) : Json()},
          {"sizes", std::move(sizes)}};
}

Json cost_json(const Cost& cost) {
  return {{"calls", cost.calls}, {"time_ns", cost.time}, {"bytes", cost.bytes}};
}

Json file_group_json(const Report& report, const FileGroup& group) {
  const File& file = group.sum;
  const auto function_cost_json = [&report](const std::pair<LabelId, Cost>& entry) {
    Json json{{"function", function_or_null(report, entry.first)}};
    json.update(cost_json(entry.second));
    return json;
  };
  return {{"path", file.path},
          {"kind", to_string(group.kind)},
          {"type", to_string(group.type)},
          {"count", file.count},
          {"sharing", to_string(group.sharing)},
          {"processes", group.processes},
          {"bytes_read", file.cost(any_read).bytes},
          {"bytes_written", file.cost(any_write).bytes},
          {"time_ns", file.total_cost().time},
          {"bytes_per_second", rounded(group.bandwidth())},
          {"reads", requests_json(file.reads, file.cost(any_read))},
          {"writes", requests_json(file.writes, file.cost(any_write))},
          {"metadata",
           {{"calls", file.cost(any_metadata).calls},
            {"time_ns", file.cost(any_metadata).time},
            {"opens", file.cost({Operation::open}).calls},
            {"stats", file.cost({Operation::stat}).calls},
            {"syncs", file.cost({Operation::sync}).calls}}},
          {"functions", array_of(cost_by_function(file), function_cost_json)}};
}

Json single_files_json(const Report& report) {
  Json files = Json::array();
  for (const FileGroup& group : report.file_groups) {
    for (const FileId member : group.members) {
      files.push_back(file_group_json(report, group_of(report.profile.files, member)));
      files.back()["group"] = group.sum.path;
    }
  }
  return files;
}

Json request_sizes_json(const Report& report) {
  const File data = sum_of_kind(report.file_groups, FileKind::data);
  return {{"buckets", array_of(size_buckets, std::mem_fn(&SizeBucket::name))},
          {"reads", requests_json(data.reads, data.cost(any_read))},
          {"writes", requests_json(data.writes, data.cost(any_write))}};
}

Json phase_json(const RunPhase& phase) {
  return {{"kind", to_string(phase.kind)},
          {"start_ns", phase.start},
          {"duration_ns", phase.duration},
          {"bytes_read", phase.bytes_read},
          {"bytes_written", phase.bytes_written}};
}

Json timeline_row_json(const TimelineRow& row) {
  return {{"label", row.label},
          {"ranks", row.ranks},
          {"bytes_read", array_of(row.bytes_read, rounded)},
          {"bytes_written", array_of(row.bytes_written, rounded)}};
}

Json timeline_json(const Timeline& timeline) {
  const TimeGrid& grid = timeline.grid;
  Json edges = Json::array();
  for (std::size_t cell = 0; cell <= grid.size(); ++cell) {
    edges.push_back(grid.start_of(cell) - grid.start());
  }
  return {{"edges_ns", std::move(edges)},
          {"total", timeline_row_json(timeline.total)},
          {"rows", array_of(timeline.rows, timeline_row_json)}};
}

Json team_json(const Report& report, LabelId function, const Team& team) {
  return {{"function", function_or_null(report, function)},
          {"threads", team.threads},
          {"duration_ns", team.duration},
          {"mean_work_ns", team.mean_work},
          {"most_work_ns", team.most_work},
          {"ratio", team.imbalance()}};
}

Json change_json(const Change& change) {
  return {{"name", change.name},
          {"change_ns", static_cast<std::int64_t>(change.after.time - change.before.time)},
          {"baseline", cost_json(change.before)},
          {"run", cost_json(change.after)}};
}

Json file_change_json(const Change& change) {
  Json json = change_json(change);
  json["baseline_name"] = change.baseline_name.empty() ? Json() : Json(change.baseline_name);
  return json;
}

Json comparison_json(const Comparison& comparison) {
  return {{"baseline", run_json(comparison.baseline)},
          {"complete", comparison.complete},
          {"verdict", comparison.verdict},
          {"times_are_means", comparison.times_are_means},
          {"by_comp", array_of(comparison.by_comp, change_json)},
          {"functions", array_of(comparison.by_function, change_json)},
          {"files", array_of(comparison.by_file, file_change_json)}};
}

// The annotated functions that were called so often that the guard folded their calls.
Json hot_functions_json(const Report& report) {
  Json hot = Json::array();
  for (const FunctionTotals& function : report.functions) {
    if (function.label.is_annotated() && function.totals.folded_calls != 0) {
      hot.push_back(function_json(function));
    }
  }
  return hot;
}

// What the document and the page have in common.
Json document_of(const Report& report, const std::vector<OutlineRow>& tree) {
  Json document = json_document("dft-report");
  document["complete"] = report.complete();
  document["verdict"] = report.verdict;
  document["summary"] = report.summary;
  document["bytes_are_lower_bound"] = report.bytes_are_lower_bound;
  document["diagnostics"] = report.diagnostics;
  document["runs"] = array_of(report.runs, judged_run_json);
  document["run_shown"] = or_null(report.run_shown);
  document["run"] = run_json(report.shown);
  document["findings"] =
      array_of(report.findings, [&](const Finding& each) { return finding_json(report, each); });
  document["comparison"] = report.comparison ? comparison_json(*report.comparison) : Json();
  document["processes"] = array_of(report.profile.processes, process_json);
  document["imbalance"] = array_of(report.imbalances, imbalance_json);
  document["openmp"] = array_of(teams_by_time_lost(report.profile), [&](const auto& entry) {
    return team_json(report, entry.first, entry.second);
  });
  document["wall_time_ns"] = report.wall_time;
  document["by_comp"] = array_of(report.by_comp, comp_json);
  document["in_io_calls_ns"] = report.in_io_calls;
  document["overhead_ns"] = report.guarded ? Json(report.overhead) : Json();
  document["file_groups"] = array_of(
      report.file_groups, [&](const FileGroup& each) { return file_group_json(report, each); });
  document["request_sizes"] = request_sizes_json(report);
  document["phases"] = array_of(report.timeline.phases, phase_json);
  document["timeline"] = timeline_json(report.timeline);
  document["functions"] = array_of(report.functions, function_json);
  document["tree"] = array_of(tree, row_json);
  document["unannotated_io"] = array_of(report.unannotated_io, function_json);
  document["hot_functions"] = hot_functions_json(report);
  document["coverage"] = report.coverage ? coverage_json(*report.coverage) : Json();
  return document;
}

}  // namespace

std::string json_report(const Report& report) {
  Json document = document_of(report, outline(report.profile.tree));
  document["files"] = single_files_json(report);
  return json_text(document);
}

std::string html_report(const Report& report) {
  constexpr std::size_t most_frames = 20'000;
  const auto tree = outline(report.profile.tree, most_frames, deepest_flame);
  Json document = document_of(report, tree);
  document["frames_left_out"] = report.profile.tree.nodes().size() - tree.size();
  document["remarks"] = report.remarks_on_time;
  for (std::size_t index = 0; index < report.file_groups.size(); ++index) {
    document["file_groups"][index]["prominent"] =
        is_prominent(report.file_groups[index], report.in_io_calls);
  }

  constexpr std::string_view slot = "{{report}}";
  std::string page(page_template);
  return page.replace(page.find(slot), slot.size(), escaped_for_script(compact_text(document)));
}

std::string json_string(std::string_view text) { return compact_text(Json(text)); }

}  // namespace dft::report
