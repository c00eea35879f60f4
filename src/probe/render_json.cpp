#include <nlohmann/json.hpp>

#include "probe/render.h"
#include "support/json.h"
#include "trace/gaps.h"

namespace dft::probe {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json install_json(const std::optional<Install>& found) {
  if (!found) return nullptr;
  return {{"version", found->version},
          {"version_exact", found->version_exact},
          {"origin", found->origin},
          {"location", found->location},
          {"layout", found->layout},
          {"prefix", found->prefix},
          {"includedir", found->includedir},
          {"libdir", found->libdir},
          {"core", found->core},
          {"preload", text_or_null(found->preload)},
          {"features", found->features},
          {"ldflags", found->ldflags},
          {"libs", found->libs},
          {"forced", found->forced}};
}

const char* status_name(Status status) {
  if (status == Status::ok) return "ok";
  return status == Status::failed ? "failed" : "skipped";
}

Json stages_json(const std::vector<StageResult>& stages) {
  auto list = Json::array();
  for (const auto& [id, status, detail] : stages) {
    list.push_back({{"name", name_of(id)}, {"status", status_name(status)}, {"detail", detail}});
  }
  return list;
}

Json libraries_json(const std::vector<LibraryPlace>& libraries) {
  auto list = Json::array();
  for (const auto& [name, path] : libraries) {
    list.push_back({{"name", name}, {"path", text_or_null(path)}});
  }
  return list;
}

std::string document_text(std::string_view format, const Json& members,
                          const Diagnostics& diagnostics, bool command_succeeded = true) {
  auto document = json_document(format);
  document["ok"] = command_succeeded && !has_error(diagnostics);
  document.update(members);
  document["diagnostics"] = diagnostics;
  return json_text(document);
}

}  // namespace

std::string to_json_text(const Location& location) {
  auto install = install_json(location.install);
  if (location.install) install["cflags"] = location.install->cflags;
  return document_text("dft-probe/locate", {{"install", install}}, location.diagnostics);
}

// Without cflags, which name a folder that the check has removed.
std::string to_json_text(const Check& check) {
  auto languages = Json::array();
  for (const auto& one : check.languages) {
    languages.push_back({{"language", facts_of(one.language).name},
                         {"compiler", one.compiler},
                         {"stages", stages_json(one.stages)},
                         {"libraries", libraries_json(one.libraries)}});
  }
  return document_text("dft-probe/check",
                       {{"install", install_json(check.install)},
                        {"stages", stages_json(check.stages)},
                        {"languages", languages},
                        {"kept_folder", text_or_null(check.kept_folder)}},
                       check.diagnostics);
}

std::string to_json_text(const Listing& listing) {
  auto candidates = Json::array();
  for (const auto& [status, origin, path, detail] : listing.candidates) {
    candidates.push_back(
        {{"status", name_of(status)}, {"origin", origin}, {"path", path}, {"detail", detail}});
  }
  return document_text("dft-probe/list", {{"candidates", candidates}}, listing.diagnostics);
}

std::string to_json_text(const Audit& audit) {
  const Json calls{{"init", audit.calls.init},
                   {"fini", audit.calls.fini},
                   {"annotations", audit.calls.annotations}};
  return document_text("dft-probe/binary",
                       {{"file", audit.file},
                        {"kind", audit.is_program ? "program" : "library"},
                        {"core", text_or_null(audit.core)},
                        {"resolves", audit.resolves},
                        {"resolves_with_empty_environment", audit.resolves_unaided},
                        {"calls", calls},
                        {"libraries", libraries_json(audit.libraries)}},
                       audit.diagnostics);
}

std::string to_json_text(const installer::Installation& installation) {
  const auto& install = installation.install;
  return document_text("dft-probe/install",
                       {{"prefix", install ? Json(install->prefix) : Json()},
                        {"version", install ? Json(install->version) : Json()},
                        {"features", install ? install->features : Words()},
                        {"was_there", installation.was_there},
                        {"taken", installation.is_taken},
                        {"proved_events", installation.proved_events},
                        {"log", text_or_null(installation.log)}},
                       installation.diagnostics);
}

// Unlike the others, this format has no member "ok".
std::string to_json_text(const vendor::Vendoring& vendoring) {
  auto files = Json::array();
  for (const auto& [file, action] : vendoring.changes) {
    files.push_back({{"path", file.string()}, {"action", name_of(action)}});
  }
  auto edits = Json::array();
  for (const auto& integration : vendoring.integrations) {
    for (const auto& edit : integration.edits) {
      edits.push_back({{"build_system", integration.build_system},
                       {"file", edit.file},
                       {"where", edit.where},
                       {"lines", edit.lines}});
    }
  }
  Json document = json_document("dft-probe/vendor");
  document["files"] = files;
  document["edits"] = edits;
  document["diagnostics"] = vendoring.diagnostics;
  return json_text(document);
}

std::string to_json_text(const RunPlan& plan) {
  auto settings = Json::object();
  for (const auto& [name, value] : plan.exports) settings[name] = value;
  return document_text("dft-probe/env",
                       {{"folder", text_or_null(plan.folder ? plan.folder->path().string() : "")},
                        {"settings", settings},
                        {"unset", plan.unsets},
                        {"command", plan.options.command}},
                       plan.diagnostics);
}

std::string to_json_text(const RunResult& run, const RunPlan& plan) {
  auto processes = Json::array();
  for (const auto& one : run.processes) {
    processes.push_back({{"file", one.file.string()},
                         {"state", trace::to_string(one.state)},
                         {"rank", one.rank ? Json(*one.rank) : Json()},
                         {"signal", one.signal != 0 ? Json(one.signal) : Json()},
                         {"events", one.events},
                         {"application_events", one.application_events},
                         {"io_events", one.io_events}});
  }
  auto diagnostics = plan.diagnostics;
  append(diagnostics, run.diagnostics());
  return document_text("dft-probe/run",
                       {{"command", plan.options.command},
                        {"command_status", run.command.shell_status()},
                        {"folder", run.folder},
                        {"id", plan.id},
                        {"guard", !plan.options.no_guard},
                        {"preloaded", plan.preloaded},
                        {"submitted", run.submitted},
                        {"bytes_are_lower_bound", trace::bytes_are_lower_bound(run.processes)},
                        {"processes", processes}},
                       diagnostics, run.command.ok());
}

}  // namespace dft::probe
