#include "fixture.h"

namespace dft::annotate::testing {
namespace {

TEST(Remove, LeavesValidCode) {
  const Sources cases{
      {"void f() { $START $IO goto out; out: $END }", "void f() { goto out; out: ; }"},
      {"void f() { $START if (a) $END\ng(); }", "void f() { if (a) {}\ng(); }"},
      {"int f() { $START if (a) $END return 1; return 2; }",
       "int f() { if (a) return 1; return 2; }"},
      {"int f() { $START if (a) $END return 1; }", "int f() { if (a) {} return 1; }"},
      {"void f() { $START if (g()) { $IO } $END }", "void f() { if (g()) { } }"},
      {"int f() { $START int dftkit_result = g(); $END return dftkit_result; }",
       "int f() { return g(); }"},
  };
  for (const auto& [code, expected] : cases) {
    EXPECT_EQ(removed({{"a.c", "$INCLUDE\n" + code}}).front().second, expected);
  }
  const Sources lambda{{"a.cpp", "$INCLUDE\nvoid f() { g([] { $SCOPE }); }"}};
  EXPECT_EQ(removed(lambda), lambda);
}

TEST(Repair, FixesWhatHasOneRightRepair) {
  const Sources cases{
      {"int f() {\n  $START\n  $CPU\n  if (a)\n    $END\n    return 1;\n  $END\n  return 0;\n}\n",
       "int f() {\n  $START\n  $CPU\n  if (a) {\n    $END\n    return 1;\n  }\n  $END\n"
       "  return 0;\n}\n"},
      {"int f() {\n  $START\n  return 0;\n  $END\n}\n",
       "int f() {\n  $START\n  $CPU\n  $END\n  return 0;\n}\n"},
      {"#define OK if (a) return\nvoid f() {\n  $START\n  $CPU\n  $END\n  OK;\n  $END\n}\n",
       "#define OK if (a) return\nvoid f() {\n  $START\n  $CPU\n  OK;\n  $END\n}\n"},
      {"void f() {\n  $START\n  $CPU\n  if (a) {\n    return;\n  }\n  $END\n"
       "  sleep(1); // dft-annotate: ignore end-before-work\n}\n",
       "void f() {\n  $START\n  $CPU\n  if (a) {\n    $END\n    return;\n  }\n  $END\n"
       "  sleep(1); // dft-annotate: ignore end-before-work\n}\n"},
  };
  for (const auto& [code, expected] : cases) {
    WorkingCopy working_copy(parse({{"a.c", code}}));
    repair(working_copy, {});
    const Sources result = with_changes({{"a.c", code}}, working_copy.changes());
    EXPECT_EQ(code_of(result.front().second), expected);
    EXPECT_THAT(violations_in(result), ::testing::IsEmpty());
  }
}

TEST(Repair, LeavesWhatItCouldBreak) {
  for (const std::string& code :
       Strings{"$INCLUDE\nint f(int a) {\n  $START\n  $CPU\n  if (a) $END return 1;\n}\n",
               "$INCLUDE\nint f(int a) {\n  $START\n  $CPU\n"
               "  if (b) { if (a) $END return 1; }\n  $END\n  return 0;\n}\n",
               "void f() {\n#ifdef TRACE\n$START $CPU $END\n#endif\n}\n"}) {
    WorkingCopy working_copy(parse({{"a.c", code}}));
    repair(working_copy, {});
    const std::string result = with_changes({{"a.c", code}}, working_copy.changes()).front().second;
    EXPECT_EQ(result, code);
    EXPECT_THAT(violations_in({{"a.c", result}}), ::testing::Not(::testing::IsEmpty()));
  }
}

}  // namespace
}  // namespace dft::annotate::testing
