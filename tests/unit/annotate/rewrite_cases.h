// In a case, a line that starts with '+' is in the result only, and one that starts with '-' in the
// input only.
#pragma once

#include <sstream>

#include "fixture.h"

namespace dft::annotate::testing {

inline std::string without(char sign, const std::string& patch) {
  std::istringstream lines(patch.substr(1));
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && line.front() != sign) text += line.substr(1) + '\n';
  }
  return text;
}

// Also checks what must hold of every result.
inline void expect_rewrite(const std::string& patch, const std::string& name = "a.c") {
  const Sources original{{name, without('+', patch)}};
  const Sources result = applied(original);
  EXPECT_EQ(code_of(result.front().second), without('-', patch));
  EXPECT_THAT(violations_in(result), ::testing::IsEmpty()) << result.front().second;
  EXPECT_EQ(applied(result), result);
  if (patch.find("\n-") == std::string::npos &&
      original.front().second.find('$') == std::string::npos) {
    EXPECT_EQ(removed(result), original);
  }
  const Sources crlf = applied({{name, replaced(original.front().second, "\n", "\r\n")}});
  EXPECT_EQ(crlf.front().second, replaced(result.front().second, "\n", "\r\n"));
}

}  // namespace dft::annotate::testing
