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
+  $GUARD
+  $CPU
   CHECK(a);
   return 0;
 }
 API(int) unknown_type(void) {
+  $START
+  $GUARD
+  $CPU
   return g();
 }
 node *shadowed_type(node *node) {
+  $START
+  $GUARD
+  $CPU
   return g(node);
 }
 void foreign_macro(void) {
+  $START
+  $GUARD
+  $CPU
   LIBRARY_CHECK(a);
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

TEST(Apply, AllowsForCombinationsOfArmsThatNoViewShows) {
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
+  char dftkit_tag_path[256];
+  $START
+  $IO
+  $INT("fd", fd);
+  if ((unsigned long long)offset <= 0x7fffffff) {
+    $INT("offset", (int)offset);
+  }
   if (fd > 0 && unlink(name)) {
+    $END
     return;
   }
+  if (dftkit_copy_text(dftkit_tag_path, path)) {
+    $STR("path", dftkit_tag_path);
+  }
   unlink(path);
+  $END
 })");
  EXPECT_THAT(applied({{"a.cpp", "void f(const my::string& path) { close(1); }"}}).front().second,
              Not(HasSubstr("c_str")));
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
+  char dftkit_tag_path[256];
+  $SCOPE
+  $TAG("comp", "io");
+  if (dftkit_copy_text(dftkit_tag_path, path.c_str())) {
+    $TAG("path", dftkit_tag_path);
+  }
   return ::open(path.c_str(), 0);
 }
 constexpr int g() { return 1; }
 int main() {
+  DFTRACER_CPP_INIT(NULL, NULL, NULL);
+  atexit(dftkit_fini);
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
+  $GUARD
+  $CPU
   LIBRARY_CHECK(a);
+  DFTRACER_KIT_END_BEFORE_EXIT();
   exit(0);
 })");
  const Sources with_work{{"a.cpp", "void f() {\n  std::exit(g(1));\n}\n"}};
  EXPECT_THAT(applied(with_work).front().second,
              HasSubstr("DFTRACER_KIT_CPP_END_BEFORE_EXIT();\n  std::exit(dftkit_result);"));
  EXPECT_EQ(removed(applied(with_work)), with_work);
}

TEST(Apply, TakesOnlyAnExitWrapperForAnExit) {
  const auto caller_of = [](const std::string& name) {
    return code_of(
        applied({{"a.c", "void f(void) { " + name + "(); }"}, {"b.c", "void " + name + "(void) { exit(0); }"}})
            .front()
            .second);
  };
  EXPECT_THAT(caller_of("do_exit"), HasSubstr("$END do_exit();"));
  EXPECT_THAT(caller_of("serve_forever"), Not(HasSubstr("$END serve_forever();")));
}

TEST(Apply, TagsTheClassOfMethodsThatShareAName) {
  const std::string text =
      applied({{"a.cpp", "void A::f() {}\nvoid B::f() {}\nvoid B::g() {}\nvoid B::g(int) {}\n"}}).front().second;
  EXPECT_THAT(text, HasSubstr(R"(void A::f() { $SCOPE $TAG("comp", "cpu"); $TAG("class", "A");})"));
  EXPECT_THAT(text, HasSubstr(R"(void B::f() { $SCOPE $TAG("comp", "cpu"); $TAG("class", "B");})"));
  EXPECT_THAT(text, HasSubstr(R"(void B::g() { $SCOPE $TAG("comp", "cpu");})"));
}

TEST(Apply, CallsALoopThatSeldomFlushesCpu) {
  const auto comp_of = [](const std::string& loop_body) {
    const Sources sources{
        {"a.c", "void put(void) { write(1, p, n); }\nvoid f(void) { while (n--) { " + loop_body + " } }"}};
    return annotate(parse(sources), selecting_everything(), {}).entries.back().choice.comp;
  };
  EXPECT_EQ(comp_of("sum += n; if (full) put();"), "cpu");
  EXPECT_EQ(comp_of("sum += n; put();"), "io");
}

TEST(Apply, GivesReasonsByTheLinesOfTheUnchangedFile) {
  const std::string source = R"(#include <mpi.h>
void late(void) { unlink("a"); }
int main(void) {
  MPI_Init(0, 0);
  if (a) MPI_Finalize(); else MPI_Finalize();
  late();
}
void odd(void) { unlink("a"); else; }
)";
  for (const char* line_end : {"\n", "\r\n", "\r"}) {
    const auto entries = annotate(parse({{"a.c", replaced(source, "\n", line_end)}}), {}, {}).entries;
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
