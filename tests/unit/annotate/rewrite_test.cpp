// In a case, a line that starts with '+' is in the result only, and one that starts with '-' in the input only.
#include <sstream>

#include "annotate/rewrite/renumber.h"
#include "fixture.h"

namespace dft::annotate::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::string without(char sign, const std::string& patch) {
  std::istringstream lines(patch.substr(1));
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && line.front() != sign) text += line.substr(1) + '\n';
  }
  return text;
}

// Also checks what must hold of every result.
void expect_rewrite(const std::string& patch, const std::string& name = "a.c") {
  const Sources original{{name, without('+', patch)}};
  const Sources result = applied(original);
  EXPECT_EQ(code_of(result.front().second), without('-', patch));
  EXPECT_THAT(findings_in(result), IsEmpty()) << result.front().second;
  EXPECT_EQ(applied(result), result);
  if (patch.find("\n-") == std::string::npos && original.front().second.find('$') == std::string::npos) {
    EXPECT_EQ(removed(result), original);
  }
  const Sources crlf = applied({{name, replaced(original.front().second, "\n", "\r\n")}});
  EXPECT_EQ(crlf.front().second, replaced(result.front().second, "\n", "\r\n"));
}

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

TEST(Apply, LeavesOutWhatCanRunOutsideTheTrace) {
  const std::string target = "void target() { close(1); }\n";
  const Sources cases{
      {"a.cpp", target + "#define REGISTER(f) int made = f()\nREGISTER(target);"},
      {"a.cpp", target + "#define REGISTER(f) int made = f();\nREGISTER(target)\nvoid other() {}"},
      {"a.c", target + "#define EARLY(f) __attribute__((constructor)) void early() { f(); }\nEARLY(target);"},
      {"a.cpp", target + "struct B { virtual ~B() {} };\nstruct D : B { ~D() { target(); } };\nstd::unique_ptr<B> p;"},
      {"a.cpp", target + "struct B { B() { target(); } };\nstruct D : B { int a; };\nD d;"},
      {"a.c", target + "void at_end(void (*f)(void)) { atexit(f); }\nint main() { at_end(target); }"},
      {"a.c", target + "int main() { pthread_create(&t, 0, target, 0); pthread_detach(t); }"},
  };
  for (const auto& source : cases) {
    EXPECT_EQ(annotate(parse({source}), {}, {}).entries.front().choice.status, Status::unsafe) << source.second;
  }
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

TEST(Apply, OpensAndClosesAProgram) {
  expect_rewrite(R"(
 int main(void) {
+  $INIT
+  atexit(dftkit_fini);
+  $START
+  $CPU
   if (a) {
+    $END
+    $FINI
     abort();
   }
-  return g();
+  int dftkit_result = g();
+  $END
+  $FINI
+  return dftkit_result;
 })");
}

TEST(Apply, KeepsToTheOrderAroundMpi) {
  expect_rewrite(R"(
 void early(void) {}
 void late(void) {}
 int run(void) {
   early();
   CHECK(MPI_Init(0, 0));
+  $INIT
+  atexit(dftkit_fini);
+  dftkit_record_rank();
+  $START
+  $CPU
   g();
+  $END
+  $FINI
   CHECK(MPI_Finalize());
   late();
   return 0;
 }
 int main(void) { return run(); })");
  expect_rewrite(R"(
 int main(void) {
 #ifdef HAVE_MPI
   if (!started) MPI_Init(0, 0);
 #endif
+  $INIT
+  atexit(dftkit_fini);
+  dftkit_record_rank();
   g();
 #ifdef HAVE_MPI
+  $FINI
   MPI_Finalize();
 #endif
   return 0;
 })");
  expect_rewrite(R"(
 void stop(void) {
+  $START
+  $CPU
+  $END
+  $FINI
   MPI_Finalize();
 }
 int main(void) {
   MPI_Init(0, 0);
+  $INIT
+  atexit(dftkit_fini);
+  dftkit_record_rank();
+  $START
+  $CPU
+  $END
   stop();
 })");
}

TEST(Apply, PlacesTheInclude) {
  const std::string function = "void f() {\n}\n";
  for (const std::string expected :
       {"/* Licence */\n$INCLUDE\nint a;\n", "#include <a.h>\n#ifdef A\n#include <b.h>\n#endif\n$INCLUDE\n",
        "#include <a.h>\n$INCLUDE\nenum e {\n#include \"list.def\"\n};\n",
        "#include <a.h>\n$INCLUDE\nextern \"C\" {\n#include <b.h>\n}\n"}) {
    EXPECT_THAT(applied({{"a.cpp", replaced(expected, "$INCLUDE\n", "") + function}}).front().second,
                ::testing::StartsWith(expected));
  }
  EXPECT_THAT(applied({{"a.c", "\xEF\xBB\xBF" + function}}).front().second,
              ::testing::StartsWith("\xEF\xBB\xBF$INCLUDE\n"));
}

TEST(Apply, ChoosesAndExplains) {
  const std::string body = "{ a(); b(); c(); d(); e(); }\n";
  const std::string code = "int get() { return x; }\nvoid big() " + body + "void hot() " + body +
                           "void handler(int s) " + body +
                           "void gpfs_hint() {}\nvoid Disk_Init() {}\nvoid Disk_Sync() { fsync(1); }\n"
                           "void send_all() { MPI_Send(); }\nvoid mpi_write() { MPI_File_write(); }\n"
                           "void copy_buffer() { a(); b(); c(); d(); memcpy(); }\n"
                           "void loop() { signal(SIGINT, handler); while (x) { hot(); Disk_Sync(); } }\n";
  Strings choices;
  for (const Entry& entry : annotate(parse({{"a.c", code}}), {}, {}).entries) {
    choices.push_back(entry.name + ": " +
                      (entry.choice.status == Status::selected ? entry.choice.comp : entry.choice.reason));
  }
  EXPECT_EQ(choices, (Strings{"get: trivial", "big: cpu", "hot: small, and called in a loop",
                              "handler: can run in a signal handler", "gpfs_hint: io", "Disk_Init: io", "Disk_Sync: io",
                              "send_all: comm", "mpi_write: comm", "copy_buffer: mem", "loop: io"}));
}

TEST(Apply, StaysOutOfFilesThatClashWithTheHeader) {
  const Sources result = applied({{"a.c", "static void finalize(int a) {}\n"}, {"b.c", "void f() {}\n"}});
  EXPECT_THAT(result[0].second, Not(HasSubstr("$")));
  EXPECT_THAT(result[1].second, HasSubstr("$START"));
  const Sources clashing{{"a.c", "void finalize(int a) {}\n"}, {"b.c", "void f() {}\n"}};
  EXPECT_EQ(applied(clashing), clashing);
}

TEST(Remove, LeavesValidCode) {
  const Sources cases{
      {"void f() { $START $IO goto out; out: $END }", "void f() { goto out; out: ; }"},
      {"void f() { $START if (a) $END\ng(); }", "void f() { if (a) {}\ng(); }"},
      {"int f() { $START if (a) $END return 1; }", "int f() { if (a) return 1; }"},
      {"void f() { $START if (g()) { $IO } $END }", "void f() { if (g()) { } }"},
      {"int f() { $START int dftkit_result = g(); $END return dftkit_result; }", "int f() { return g(); }"},
  };
  for (const auto& [code, expected] : cases)
    EXPECT_EQ(removed({{"a.c", "$INCLUDE\n" + code}}).front().second, expected);
  const Sources lambda{{"a.cpp", "$INCLUDE\nvoid f() { g([] { $SCOPE }); }"}};
  EXPECT_EQ(removed(lambda), lambda);
}

TEST(Repair, FixesWhatHasOneRightRepair) {
  const Sources cases{
      {"int f() {\n  $START\n  $CPU\n  if (a)\n    $END\n    return 1;\n  $END\n  return 0;\n}\n",
       "int f() {\n  $START\n  $CPU\n  if (a) {\n    $END\n    return 1;\n  }\n  $END\n  return 0;\n}\n"},
      {"int f() {\n  $START\n  return 0;\n  $END\n}\n", "int f() {\n  $START\n  $CPU\n  $END\n  return 0;\n}\n"},
      {"#define OK if (a) return\nvoid f() {\n  $START\n  $CPU\n  $END\n  OK;\n  $END\n}\n",
       "#define OK if (a) return\nvoid f() {\n  $START\n  $GUARD\n  $CPU\n  OK;\n}\n"},
      {"void f() {\n  $START\n  $CPU\n  if (a) {\n    return;\n  }\n  $END\n  sleep(1); // dft-annotate: ignore "
       "end-before-work\n}\n",
       "void f() {\n  $START\n  $CPU\n  if (a) {\n    $END\n    return;\n  }\n  $END\n  sleep(1); // dft-annotate: "
       "ignore end-before-work\n}\n"},
      {"int main() {\n  $INIT\n}\n", "int main() {\n  $INIT\n  atexit(dftkit_fini);\n}\n"},
  };
  for (const auto& [code, expected] : cases) {
    Draft draft(parse({{"a.c", code}}));
    repair(draft, {}, {});
    const Sources result = with_changes({{"a.c", code}}, draft.changes({}));
    EXPECT_EQ(code_of(result.front().second), expected);
    EXPECT_THAT(findings_in(result), IsEmpty());
  }
}

TEST(Renumber, RestoresLinesAfterArmsThatMayBeSkipped) {
  EXPECT_EQ(renumber_lines("#if A\n" + as_added_lines("x\n" + as_added_lines("y\n")) +
                           "a\n#else\nb\n#endif\nc\n#line 70\nd\n" + as_added_lines("z\n")),
            "#if A\nx\ny\n#line 2\na\n#else\n#line 4\nb\n#endif\n#line 6\nc\n#line 70\nd\nz\n#line 71\n");
}

}  // namespace
}  // namespace dft::annotate::testing
