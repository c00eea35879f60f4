#include "support/diagnostic.h"

#include <gtest/gtest.h>

#include "support/json.h"

namespace dft {

TEST(Diagnostic, WithoutAPlaceLeadsWithItsName) {
  EXPECT_EQ(render({Severity::error, "two-cores", "two cores", {"a", "b"}, "drop one"}),
            "error[two-cores]: two cores\n  a\n  b\n  help: drop one\n");
}

TEST(Diagnostic, WithAPlaceReadsLikeACompiler) {
  EXPECT_EQ(render({Severity::warning, "late", "too late", {}, "", Place{"a.c", 3, 7}}),
            "a.c:3:7: warning: too late [late]\n");
}

TEST(Diagnostic, ControlCharactersStayText) {
  EXPECT_EQ(printable("a\033[2J\n\té\xc2\x9b"), "a\\x1b[2J\\x0a\té\\xc2\\x9b");
}

TEST(Diagnostic, BytesThatAreNotUtf8StillGiveJson) {
  EXPECT_NE(json_failure_text({Severity::error, "name", "caf\xe9!"}).find("caf\xef\xbf\xbd!"),
            std::string::npos);
}

}  // namespace dft
