// How values are written to the cache: as CBOR, which unlike JSON carries any bytes, behind a
// checksum. What cannot be read back is made again, so the layout is free to change.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "annotate/compile/source_result.h"
#include "support/files.h"

namespace dft::annotate {

void to_json(nlohmann::json& json, const SourceResult& result);
void from_json(const nlohmann::json& json, SourceResult& result);

std::string encode(const nlohmann::json& value);
// Null for bytes that encode() did not give.
nlohmann::json decode_json(std::string_view bytes);

template <typename Value>
std::optional<Value> decode(std::string_view bytes) {
  try {
    return decode_json(bytes).get<Value>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

// Nothing if the file is missing or damaged.
template <typename Value>
std::optional<Value> read_encoded(const std::filesystem::path& file) {
  try {
    return decode<Value>(read_file(file));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Does nothing if the file cannot be written.
void write_encoded(const std::filesystem::path& file, const nlohmann::json& value);

}  // namespace dft::annotate
