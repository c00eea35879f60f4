// The envelope that every --json document shares. Include <nlohmann/json.hpp> only where a document
// is built.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "support/diagnostic.h"

namespace dft {

using Json = nlohmann::ordered_json;

// {"format": format, "format_version": 1, "kit_version": ...}; format is such as "dft-probe/list".
Json json_document(std::string_view format);

void to_json(Json& json, const Diagnostic& diagnostic);

// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json);

// The document of a command that could not work on its input.
std::string json_failure_text(const Diagnostic& diagnostic);

}  // namespace dft
