#include "support/diagnostic.h"

#include <gtest/gtest.h>

#include "support/json.h"

namespace dft {

TEST(Diagnostic, WithoutAPlaceLeadsWithItsName) {
  EXPECT_EQ(render({DiagnosticId::two_dftracer_cores, "two cores", {"a", "b"}, "drop one"}),
            "error[two-dftracer-cores]: two cores\n  a\n  b\n  help: drop one\n");
}

TEST(Diagnostic, WithAPlaceReadsLikeACompiler) {
  EXPECT_EQ(render({DiagnosticId::harmful_setting, "too late", {}, "", Place{"a.c", 3, 7}}),
            "a.c:3:7: warning: too late [harmful-setting]\n");
}

TEST(Diagnostic, TakesItsSeverityAndItsFixFromItsRow) {
  EXPECT_EQ(render({DiagnosticId::root_is_exclusive, "one place"}),
            "note[root-is-exclusive]: one place\n  help: unset it to see the others\n");
}

TEST(Diagnostic, EachNameHasOneRow) {
  for (const DiagnosticKind& kind : diagnostic_kinds()) {
    EXPECT_EQ(find_diagnostic(kind.name), kind.id) << kind.name;
  }
}

TEST(Diagnostic, ControlCharactersStayText) {
  EXPECT_EQ(printable("a\033[2J\n\té\xc2\x9b"), "a\\x1b[2J\\x0a\té\\xc2\\x9b");
}

TEST(Diagnostic, BytesThatAreNotUtf8StillGiveJson) {
  EXPECT_NE(json_failure_text({DiagnosticId::usage, "caf\xe9!"}).find("caf\xef\xbf\xbd!"),
            std::string::npos);
}

}  // namespace dft
