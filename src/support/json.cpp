#include "support/json.h"

#include <nlohmann/json.hpp>

#include "support/kit.h"

namespace dft {

Json json_document(std::string_view format) {
  return {{"format", format}, {"format_version", 1}, {"kit_version", kit_version()}};
}

void to_json(Json& json, const Diagnostic& diagnostic) {
  json = {{"severity", to_string(diagnostic.severity)},
          {"name", diagnostic.kind().name},
          {"message", diagnostic.message},
          {"evidence", diagnostic.evidence},
          {"help", diagnostic.help}};
  if (const auto& place = diagnostic.place) {
    json["place"] = {{"file", place->file}, {"line", place->line}, {"column", place->column}};
  }
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string json_failure_text(const Diagnostic& diagnostic) {
  Json document = json_document("failure");
  document["diagnostics"].push_back(diagnostic);
  return json_text(document);
}

}  // namespace dft
