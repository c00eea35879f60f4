#include "annotate/compile/encoding.h"

namespace dft::annotate {
namespace {

// A place on line 0 stands for none.
nlohmann::json encode_warning(const Diagnostic& warning) {
  const Place place = warning.place.value_or(Place());
  return std::tie(warning.id, warning.message, warning.evidence, warning.help, place.file,
                  place.line, place.column);
}

Diagnostic decode_warning(const nlohmann::json& row) {
  Diagnostic warning(row.at(0).get<DiagnosticId>(), row.at(1), row.at(2), row.at(3));
  warning.severity = Severity::warning;
  if (row.at(5) != 0) warning.place = Place{row.at(4), row.at(5), row.at(6)};
  return warning;
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Choice, status, reason, comp, does_io, is_guard_only)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionFacts, choice, lifecycle, is_delicate, calls)

void to_json(nlohmann::json& json, const SourceResult& result) {
  json = {{"shape", result.shape},
          {"functions", result.functions},
          {"includes", result.includes},
          {"namesakes", result.namesakes},
          {"partners", result.partners},
          {"has_obstacle", result.has_obstacle},
          {"warnings", nlohmann::json::array()}};
  if (result.text) json["text"] = *result.text;
  for (const Diagnostic& warning : result.warnings)
    json["warnings"].push_back(encode_warning(warning));
}

void from_json(const nlohmann::json& json, SourceResult& result) {
  json.at("shape").get_to(result.shape);
  json.at("functions").get_to(result.functions);
  json.at("includes").get_to(result.includes);
  json.at("namesakes").get_to(result.namesakes);
  json.at("partners").get_to(result.partners);
  json.at("has_obstacle").get_to(result.has_obstacle);
  if (json.contains("text")) result.text = json.at("text").get<std::string>();
  for (const nlohmann::json& row : json.at("warnings"))
    result.warnings.push_back(decode_warning(row));
}

std::string encode(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return as_hex(digest_of(bytes)) + bytes;
}

nlohmann::json decode_json(std::string_view bytes) {
  const std::string_view checksum = bytes.substr(0, as_hex(0).size());
  bytes.remove_prefix(checksum.size());
  return checksum == as_hex(digest_of(bytes)) ? nlohmann::json::from_cbor(bytes) : nlohmann::json();
}

void write_encoded(const std::filesystem::path& file, const nlohmann::json& value) {
  try {
    write_file(file, encode(value));
  } catch (const InputError&) {
    return;
  }
}

}  // namespace dft::annotate
