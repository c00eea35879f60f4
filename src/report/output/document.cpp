#include "report/output/document.h"

#include <nlohmann/json.hpp>

#include "report/output/outline.h"
#include "report/page.h"
#include "support/json.h"

namespace dft::report {
namespace {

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
  json["annotated"] = label.layer == Layer::application;
  return json;
}

Json function_json(const Function& function) {
  Json json = with_totals(label_json(function.label), function.totals);
  json["summed_ns"] = function.summed;
  return json;
}

Json row_json(const Row& row) {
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

Json process_json(const Rank& rank) {
  const trace::Process& process = rank.process;
  return {{"label", process.label()},
          {"state", to_string(process.state)},
          {"file", process.file.string()},
          {"rank", or_null(process.rank)},
          {"host", process.host},
          {"pid", or_null(process.pid)},
          {"program", process.program},
          {"command", process.command},
          {"threads", rank.threads},
          {"start_ns", process.start},
          {"duration_ns", process.end - process.start},
          {"events", process.events},
          {"application_events", process.application_events},
          {"io_events", process.io_events},
          {"aggregated_events", process.aggregated_events},
          {"lost_events", process.lost_events},
          {"broken_lines", process.health.broken.count},
          {"events_by_category", process.events_by_category},
          {"in_io_calls_ns", rank.in_io_calls},
          {"bytes_read", rank.all.bytes_read},
          {"bytes_written", rank.all.bytes_written},
          {"by_comp", array_of(rank.by_comp, comp_json)}};
}

Json imbalance_json(const Imbalance& spread) {
  return {{"of", spread.of},        {"unit", spread.is_time ? "ns" : "bytes"},
          {"least", spread.least},  {"mean", spread.mean},
          {"most", spread.most},    {"most_in", spread.most_in},
          {"ratio", spread.ratio()}};
}

Json run_json(const Run& run) {
  return {{"command", run.command},

          {"start_ns", run.start},
          {"duration_ns", run.end - run.start},
          {"processes", run.members.size()}};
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

Json document_of(const Report& report, const std::vector<Row>& tree) {
  Json document = json_document("dft-report");
  document["complete"] = report.complete();
  document["verdict"] = report.verdict;
  document["summary"] = report.summary;
  document["diagnostics"] = report.diagnostics;
  document["runs"] = array_of(report.runs, [](const Run& run) {
    Json json = run_json(run);
    json["complete"] = run.complete;
    return json;
  });
  document["run_shown"] = or_null(report.run_shown);
  document["run"] = run_json(report.shown);
  document["processes"] = array_of(report.ranks, process_json);
  document["imbalance"] = array_of(report.imbalances, imbalance_json);
  document["by_comp"] = array_of(report.by_comp, comp_json);
  document["in_io_calls_ns"] = report.in_io_calls;
  document["functions"] = array_of(report.functions, function_json);
  document["tree"] = array_of(tree, row_json);
  document["unannotated_io"] = array_of(report.unannotated_io, function_json);
  document["hot_functions"] = array_of(report.hot, function_json);
  document["coverage"] = nullptr;
  if (report.coverage) {
    document["coverage"] = {{"annotations", array_of(report.coverage->annotations, annotation_json)},
                            {"not_in_source", report.coverage->not_in_source}};
  }
  return document;
}

}  // namespace

std::string json_report(const Report& report) { return json_text(document_of(report, outline(report.tree))); }

std::string html_report(const Report& report) {
  constexpr std::size_t most_frames = 20'000;
  const auto tree = outline(report.tree, most_frames, deepest_flame);
  Json document = document_of(report, tree);
  document["frames_left_out"] = report.tree.nodes().size() - tree.size();

  constexpr std::string_view slot = "{{report}}";
  const std::size_t at = page_template.find(slot);
  std::string page(page_template.substr(0, at));
  // Inside a script element, only "<" can begin markup. In JSON it occurs in strings alone.
  for (const char character : document.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (character == '<') {
      page += "\\u003c";
    } else {
      page += character;
    }
  }
  return page.append(page_template.substr(at + slot.size()));
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace dft::report
