#include "rewrite_cases.h"

namespace dft::annotate::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Apply, AddsBracesOnlyWhereNeeded) {
  expect_rewrite(R"(
 int f(int a)
 {
+	$START
+	$CPU
 	if (a == 1) {
+		$END
 		return 1;
 	}
-	if (a == 2) /* two */
+	if (a == 2) { /* two */
+		$END
 		return 2; // why
+	}
-	if (a == 3) return 3;
+	if (a == 3) {
+		$END
+		return 3;
+	}
-	if (a == 4) return 4; else a++;
+	if (a == 4) { $END return 4; } else a++;
 	switch (a) {
-	case 5: return 5;
+	case 5: $END return 5;
 	}
+	$END
 	return 0;
 })");
}

TEST(Apply, FollowsTheFilesBraceStyle) {
  expect_rewrite(R"(
 void f(int a)
 {
+    $START
+    $CPU
     if (a)
     {
         g();
     }
-    if (b) return;
+    if (b)
+    {
+        $END
+        return;
+    }
+    $END
 })");
}

TEST(Apply, KeepsTheWorkOfAReturnInTheSpan) {
  expect_rewrite(R"(
 static const struct s *f(int a) {
+  $START
+  $CPU
   switch (a) {
   case 1:
-    return g(1);
+    {
+      const struct s *dftkit_result = g(1);
+      $END
+      return dftkit_result;
+    }
   }
-  return g(2);
+  const struct s *dftkit_result = g(2);
+  $END
+  return dftkit_result;
 }
 void h(void) {
+  $START
+  $CPU
-  return k();
+  k();
+  $END
+  return;
 })");
}

TEST(Apply, LetsTheSpanCloseItselfWhereEndCannotBeWritten) {
  expect_rewrite(R"(
 #define CHECK(x) if (!(x)) return -1
 int hidden(void) {
+  $START
+  $CPU
   CHECK(a);
+  $END
   return 0;
 }
 API(int) unknown_type(void) {
+  $START
+  $CPU
   return g();
 }
 node *shadowed_type(node *node) {
+  $START
+  $CPU
   return g(node);
 }
 void foreign_macro(void) {
+  $START
+  $CPU
   LIBRARY_CHECK(a);
+  $END
 })");
}

TEST(Apply, CoversEveryArmAndLabel) {
  expect_rewrite(R"(
 void f(void) {
+  $START
+  $CPU
   if (a) goto out;
   if (b) {
+    $END
     exit(1);
   }
 #ifdef A
+  $END
   return;
 #endif
 out:
   g();
+  $END
 })");
}

TEST(Apply, AllowsForCombinationsOfArmsThatNoConfigurationShows) {
  expect_rewrite(R"(
 #ifdef A
 #ifdef B
 int both;
 #endif
 #endif
 void f(void) {
+  $START
+  $CPU
 #ifdef A
+  $END
   return;
 #endif
 #ifndef B
+  $END
   return;
 #endif
+  $END
 }
 int g(void) {
+  $START
+  $CPU
 #ifdef A
   if (a)
 #endif
 #ifndef B
   b = 1;
 #endif
-  return 1;
+  {
+  $END
+  return 1;
+  }
+  $END
 })");
}

TEST(Apply, TagsOnlyWhatIsSafe) {
  expect_rewrite(R"(
 typedef long long pos;
 void f(const char *path, const char *name, int fd, pos offset, opaque size) {
+  $START
+  $IO
+  $STR("path", path);
+  $INT("fd", fd);
+  $INT("offset", offset);
   if (path == NULL || fd > name[0]) {
+    $END
     return;
   }
   unlink(path);
+  $END
 })");
  const auto tags_path = [](const std::string& body) {
    return contains(applied({{"a.c", "void f(char *path) { " + body + " }"}}).front().second,
                    R"($STR("path")");
  };
  EXPECT_TRUE(tags_path(R"(if (!path) return; printf("%s", path); unlink(path);)"));
  for (const char* fills :
       {R"(sprintf(path, "a");)", "read(0, path, 9);", "path[0] = 0;", "path = g();",
        "\n#ifdef A\nfill(path);\n#endif\n", R"(scanf("%s", path);)"}) {
    EXPECT_FALSE(tags_path(fills + std::string(" unlink(path);"))) << fills;
  }
  EXPECT_THAT(applied({{"a.cpp", "void f(const my::string& path) { close(1); }"}}).front().second,
              Not(HasSubstr("c_str")));
  for (const char* spoiled : {"void f(std::string& path) { path = g(); close(1); }",
                              "F::F(std::string path) : p(std::move(path)) { close(1); }"}) {
    EXPECT_THAT(applied({{"a.cpp", spoiled}}).front().second, Not(HasSubstr("c_str"))) << spoiled;
  }
  EXPECT_THAT(
      applied({{"a.cpp", "F::F(const std::string& path) : p(path) { close(1); }"}}).front().second,
      HasSubstr("c_str"));
  const Sources literal{
      {"a.cpp", "bool operator\"\"_x(const char* p, size_t) { return close(1); }"}};
  EXPECT_EQ(applied(literal), literal);
}

TEST(Apply, KeepsTheMeaningOfCommasAndPragmas) {
  expect_rewrite(R"(
 int f(int rc) {
+  $START
+  $CPU
 #pragma omp parallel
   exit(1);
 }
 int g(int rc) {
+  $START
+  $CPU
-  return h(), rc;
+  int dftkit_result = (h(), rc);
+  $END
+  return dftkit_result;
 })");
}

TEST(Apply, UsesTheScopeMacroInCpp) {
  expect_rewrite(R"(
 int S::f(const std::string& path) {
+  $SCOPE
+  $TAG("comp", "io");
+  $TAG("class", "S");
+  $TAG("path", path.c_str());
   return ::open(path.c_str(), 0);
 }
 constexpr int g() { return 1; }
 int main() {
+  DFTRACER_CPP_INIT(NULL, NULL, NULL);
+  $SCOPE
+  $TAG("comp", "cpu");
   return 0;
 })",
                 "a.cpp");
}

TEST(Apply, EndsASpanBeforeTheProgramExits) {
  expect_rewrite(R"(
 void f(int a) {
+  $START
+  $CPU
-  exit(g(a));
+  int dftkit_result = (g(a));
+  $END
+  exit(dftkit_result);
 }
 void foreign_macro(void) {
+  $START
+  $CPU
   LIBRARY_CHECK(a);
+  $END
   exit(0);
 })");
  const Sources odd{
      {"a.c", "#define CODE g()\nint g(void);\nint g(void) {\n  exit // why\n  (CODE);\n}\n"}};
  EXPECT_THAT(applied(odd).front().second,
              HasSubstr("int dftkit_result =  // why\n  (CODE);\n  $END\n  exit(dftkit_result);"));
  EXPECT_EQ(removed(applied(odd)), odd);
}

TEST(Apply, NeverSplitsAnExitInCpp) {
  const auto code_for = [](const std::string& call) {
    return code_of(applied({{"a.cpp", "void f() { " + call + " }"}}).front().second);
  };
  EXPECT_THAT(code_for("::std::exit(0);"), HasSubstr("$START $CPU $END ::std::exit(0);"));
  for (const std::string call :
       {"std::exit(T().code());", "exit({g(3)});", "exit(two<int, long>(0, 1));"}) {
    EXPECT_THAT(code_for(call), HasSubstr("\"cpu\"); " + call));
  }
}

TEST(Apply, KnowsThatALocalHidesAFunctionThatExits) {
  const auto code_for = [](const std::string& function) {
    return code_of(
        applied({{"a.c", function}, {"b.c", "void quit(int c) { exit(c); }"}}).front().second);
  };
  for (const char* hiding :
       {"void f(void (*quit)(int)) { quit(1); g(); }", "void f(handler exit) { exit(1); g(); }",
        "void f(void) { void (*quit)(int) = h; quit(1); g(); }",
        "void f(void) { handler a = h, quit = h; quit(1); g(); }",
        "void do_exit(handler quit) { quit(1); } void f(void) { do_exit(h); g(); }"}) {
    EXPECT_THAT(code_for(hiding), HasSubstr("g(); $END }")) << hiding;
  }
  EXPECT_THAT(code_for("void f(void) { signal(2, 0); if (a) goto exit; exit: exit(1); }"),
              HasSubstr("$END exit(1);"));
}

TEST(Apply, LeavesASpanThatMayHaveEndedToFini) {
  for (const char* name : {"a.c", "a.cpp"}) {
    const Sources result = applied({{name,
                                     "int main(void) { MPI_Init(0, 0); if (a) MPI_Finalize(); g(); "
                                     "MPI_Finalize(); return 0; }"}});
    const std::string text = replaced(result.front().second, "DFTRACER_CPP_FINI();", "$FINI");
    EXPECT_THAT(text, HasSubstr("if (a) { $END $FINI MPI_Finalize(); }"));
    EXPECT_THAT(text, HasSubstr("g(); $FINI MPI_Finalize();"));
    EXPECT_THAT(violations_in(result), ::testing::IsEmpty());
    EXPECT_EQ(applied(result), result);
  }
  const std::string in_callee =
      "void stop(void) { MPI_Finalize(); }\n"
      "int main(void) { MPI_Init(0, 0); if (a) stop(); g(); stop(); }";
  EXPECT_THAT(applied({{"a.c", in_callee}}).front().second,
              HasSubstr("if (a) { $END stop(); } g(); stop();"));
}

TEST(Apply, SeesLinesAsTheCompilerDoes) {
  EXPECT_THAT(
      applied({{"a.c", "int f(int n) { // c\r if (n) return 3;\n  return 0;\n}\n"}}).front().second,
      HasSubstr("int f(int n) { $START $CPU // c\r if (n) {"));
  const Sources trigraph{{"a.c", "int f(void) {\n  g(); // d ?\?/\n  return 4;\n  return 0;\n}\n"}};
  EXPECT_EQ(applied(trigraph), trigraph);
}

TEST(Apply, TakesOnlyAnExitWrapperForAnExit) {
  const auto caller_of = [](const std::string& name) {
    return code_of(applied({{"a.c", "void f(void) { " + name + "(); }"},
                            {"b.c", "void " + name + "(void) { exit(0); }"}})
                       .front()
                       .second);
  };
  EXPECT_THAT(caller_of("do_exit"), HasSubstr("$END do_exit();"));
  const Sources jumping{{"a.c",
                         "#define QUIT() do { if (a) exit(1); goto out; } while (0)\n"
                         "void f(void) { QUIT(); out: g(); }"}};
  EXPECT_THAT(applied(jumping).front().second, HasSubstr("$CPU QUIT(); out: g(); $END }"));
  EXPECT_THAT(caller_of("serve_forever"), Not(HasSubstr("$END serve_forever();")));
}

TEST(Apply, TagsEveryMethodWithItsClass) {
  const std::string text =
      applied({{"a.cpp", "void A::f() {}\nvoid B::f() {}\nvoid B::g() {}\nvoid h() {}\n"}})
          .front()
          .second;
  EXPECT_THAT(text, HasSubstr(R"(void A::f() { $SCOPE $TAG("comp", "cpu"); $TAG("class", "A");})"));
  EXPECT_THAT(text, HasSubstr(R"(void B::f() { $SCOPE $TAG("comp", "cpu"); $TAG("class", "B");})"));
  EXPECT_THAT(text, HasSubstr(R"(void B::g() { $SCOPE $TAG("comp", "cpu"); $TAG("class", "B");})"));
  EXPECT_THAT(text, HasSubstr(R"(void h() { $SCOPE $TAG("comp", "cpu");})"));
}

TEST(Apply, CallsALoopThatSeldomFlushesCpu) {
  const auto comp_of = [](const std::string& loop_body) {
    const Sources sources{
        {"a.c",
         "void put(void) { write(1, p, n); }\nvoid f(void) { while (n--) { " + loop_body + " } }"}};
    return annotate(parse(sources), selecting_everything()).entries.back().choice.comp;
  };
  EXPECT_EQ(comp_of("sum += n; if (full) put();"), "cpu");
  EXPECT_EQ(comp_of("sum += n; put();"), "io");
  const Sources both{{"a.c",
                      "void Bootstrap_MPI(void) { MPI_Send(); fclose(log); } void save(void) { "
                      "MPI_Send(); fclose(f); }"}};
  const auto entries = annotate(parse(both), {}).entries;
  EXPECT_EQ(entries.front().choice.comp + entries.back().choice.comp, "commio");
}

TEST(Apply, GivesReasonsByTheLinesOfTheUnchangedFile) {
  const std::string source = R"(#include <mpi.h>
void late(void) { unlink("a"); }
int main(void) {
  MPI_Init(0, 0); late();
  if (a) MPI_Finalize(); else MPI_Finalize();
  late();
}
void odd(void) { unlink("a"); else; }
)";
  for (const char* line_end : {"\n", "\r\n", "\r"}) {
    const auto entries = annotate(parse({{"a.c", replaced(source, "\n", line_end)}}), {}).entries;
    EXPECT_EQ(entries.front().choice.reason, "can run after FINI (called by main, a.c:6)");
    EXPECT_THAT(entries.back().choice.reason, HasSubstr("line 8: "));
  }
}

TEST(Apply, CompletesExistingAnnotations) {
  expect_rewrite(R"(
 int f(void) {
   $START
+  $CPU
   if (a) {
     $END
     return 1;
   }
+  $END
   return 0;
 })");
}

}  // namespace
}  // namespace dft::annotate::testing
