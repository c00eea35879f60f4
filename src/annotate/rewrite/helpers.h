// The few lines of C that the rewriter puts into a file, for what DFTracer's macros cannot do alone.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace dft::annotate {

using Helpers = std::uint16_t;
enum Helper : Helpers {
  helper_mixed_declarations = 1 << 0,
  helper_fini_at_exit = 1 << 1,
  helper_record_rank = 1 << 2,
  helper_end_on_return = 1 << 3,
  helper_copy_text = 1 << 4,
  helper_null = 1 << 5,
  helper_cpp_end_now = 1 << 6,
  helper_exec = 1 << 7,
  helper_direct_calls = 1 << 8,
};

struct HelperText {
  Helper helper;
  std::string_view guard;  // Unity builds join files that each have the helper.
  std::string_view code;
};

extern const std::array<HelperText, 9> helper_texts;

// The code between the directives by which `remove` knows it.
std::string as_helper(std::string_view guard, std::string_view code);

}  // namespace dft::annotate
