#include "annotate/compile/encoding.h"

#include <fmt/format.h>

#include <functional>

namespace dft::annotate {

Digest digest_of(std::string_view text) { return std::hash<std::string_view>()(text) | 1U; }

std::string as_hex(Digest digest) { return fmt::format("{:016x}", digest); }

std::string encode(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return as_hex(digest_of(bytes)) + bytes;
}

nlohmann::json decode_json(std::string_view bytes) {
  const std::string_view checksum = bytes.substr(0, as_hex(0).size());
  bytes.remove_prefix(checksum.size());
  if (checksum != as_hex(digest_of(bytes))) return nullptr;
  return nlohmann::json::from_cbor(bytes);
}

void write_encoded(const std::filesystem::path& file, const nlohmann::json& value) {
  try {
    write_file(file, encode(value));
  } catch (const InputError&) {
    return;
  }
}

}  // namespace dft::annotate
