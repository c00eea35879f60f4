// How `dft-cc --annotate` stores values in its cache, and the hash by which it tells texts apart.
//
// A value is stored as CBOR, which unlike JSON carries any bytes, behind a checksum. Whatever
// cannot be read back is made again, so the layout is free to change.
#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "support/diagnostic.h"
#include "support/files.h"

namespace dft::annotate {

// A hash that tells texts apart within one user's cache. It is never 0, which stands for no text.
using Digest = std::uint64_t;
Digest digest_of(std::string_view text);
std::string as_hex(Digest digest);

std::string encode(const nlohmann::json& value);
// The result is null for bytes that encode() did not give.
nlohmann::json decode_json(std::string_view bytes);

// Nothing if the bytes are damaged, or hold another kind of value.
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
