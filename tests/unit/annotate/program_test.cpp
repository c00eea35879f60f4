#include "rewrite_cases.h"

namespace dft::annotate::testing {
namespace {

TEST(Apply, OpensAndClosesAProgram) {
  expect_rewrite(R"(
 int main(void) {
+  $INIT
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
+  $START
+  $CPU
   g();
 #ifdef HAVE_MPI
+  $END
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
+  $START
+  $CPU
+  $END
   stop();
 })");
}

TEST(Apply, PlacesTheInclude) {
  const std::string function = "void f() {\n}\n";
  for (const std::string expected :
       {"/* Licence */\n$INCLUDE\nint a;\n",
        "#include <a.h>\n#ifdef A\n#include <b.h>\n#endif\n$INCLUDE\n",
        "#include <a.h>\n$INCLUDE\nenum e {\n#include \"list.def\"\n};\n",
        "#include <a.h>\n$INCLUDE\nextern \"C\" {\n#include <b.h>\n}\n"}) {
    EXPECT_THAT(
        applied({{"a.cpp", replaced(expected, "$INCLUDE\n", "") + function}}).front().second,
        ::testing::StartsWith(expected));
  }
  EXPECT_THAT(applied({{"a.c", "\xEF\xBB\xBF" + function}}).front().second,
              ::testing::StartsWith("\xEF\xBB\xBF$INCLUDE\n"));
}

TEST(Apply, ChoosesAndExplains) {
  const std::string body = "{ a(); b(); c(); d(); e(); }\n";
  const std::string code =
      "int get() { return x; }\nvoid big() " + body + "void hot() " + body +
      "void handler(int s) " + body +
      "void gpfs_hint() {}\nvoid Disk_Init() {}\nvoid Disk_Sync() { fsync(1); }\n"
      "void send_all() { MPI_Send(); }\nvoid mpi_write() { MPI_File_write(); }\n"
      "void copy_buffer() { a(); b(); c(); d(); memcpy(); }\n"
      "void loop() { signal(SIGINT, handler); while (x) { hot(); Disk_Sync(); } }\n";
  Strings choices;
  for (const ListedFunction& entry : annotate(parse({{"a.c", code}}), {}).entries) {
    choices.push_back(
        entry.name + ": " +
        (entry.choice.status == Status::selected ? entry.choice.comp : entry.choice.reason));
  }
  EXPECT_EQ(choices, (Strings{"get: trivial", "big: cpu", "hot: brief, and called in a loop",
                              "handler: can run in a signal handler", "gpfs_hint: io",
                              "Disk_Init: io", "Disk_Sync: io", "send_all: comm", "mpi_write: comm",
                              "copy_buffer: mem", "loop: io"}));
}

TEST(Apply, LeavesOutWhatPrecedesMpiInitInAFileThatIsNotNamed) {
  LoadedFiles files =
      parse({{"lib.c", "void early() { close(1); }\nvoid work() { close(1); }"},
             {"main.c", "int main() { early(); MPI_Init(0, 0); work(); MPI_Finalize(); }"}});
  files[1].is_target = false;
  const AppliedAnnotations result = annotate(std::move(files), {});
  EXPECT_EQ(result.entries[0].choice.status, Status::unsafe);
  EXPECT_EQ(result.entries[1].choice.status, Status::selected);
}

// `named` has a bit for each file.
Sources applied_to(const Sources& sources, unsigned named) {
  LoadedFiles files = parse(sources);
  for (std::size_t index = 0; index < files.size(); ++index) {
    files[index].is_target = (named >> index & 1U) != 0;
  }
  return with_changes(sources, annotate(std::move(files), selecting_everything()).changes);
}

TEST(Apply, EndsTheSameInWhicheverOrderFilesAreNamed) {
  const Sources original{
      {"main.c", "int main(void) {\n  early();\n  start();\n  work();\n  stop();\n  late();\n}\n"},
      {"start.c", "void early(void) {\n}\nvoid start(void) {\n  MPI_Init(0, 0);\n}\n"},
      {"stop.c",
       "void work(void) {\n}\nvoid stop(void) {\n  MPI_Finalize();\n}\nvoid late(void) {\n}\n"},
      {"tool.c", "int main(void) {\n  if (a) start();\n  work();\n}\n"}};
  for (unsigned first = 1; first < 16; ++first) {
    const Sources partly = applied_to(original, first);
    for (unsigned second = 1; second < 16; ++second) {
      EXPECT_EQ(applied_to(partly, second), applied_to(original, first | second))
          << first << " then " << second;
    }
  }
  EXPECT_THAT(applied_to(original, 15)[2].second, ::testing::HasSubstr("$FINI\n  MPI_Finalize();"));
}

TEST(Apply, LeavesAFiniThatWasPlacedByHandAlone) {
  const Sources sources{
      {"a.c", "$INCLUDE\nint main(void) { MPI_Init(0, 0); $INIT MPI_Finalize(); $FINI }"}};
  EXPECT_THAT(applied(sources)[0].second,
              ::testing::Not(::testing::HasSubstr("$FINI MPI_Finalize")));
}

TEST(Apply, WarnsOfAnOlderSpanBeforeTheNewInit) {
  const AppliedAnnotations result = annotate(
      parse({{"lib.c", "$INCLUDE\nvoid work() { $START $IO $END }"},
             {"main.c", "int main() { work(); MPI_Init(0, 0); work(); MPI_Finalize(); }"}}),
      {});
  ASSERT_EQ(result.diagnostics.size(), 1);
  EXPECT_EQ(result.diagnostics[0].id, DiagnosticId::span_before_init);
}

TEST(Apply, SaysWhyMainHasNoInit) {
  const AppliedAnnotations result = annotate(
      parse({{"a.c", "#define BEGIN {\nvoid f() { close(1); }\nint main() {\nBEGIN f(); }"}}), {});
  ASSERT_EQ(result.diagnostics.size(), 1);
  EXPECT_THAT(result.diagnostics[0].message, ::testing::StartsWith("main was not understood"));
  EXPECT_EQ(result.diagnostics[0].place->line, 4);
}

TEST(Apply, LeavesOutAHotFunctionThatOnlyNowAndThenFlushes) {
  const std::string code =
      "void flush() { write(); }\n#define PUT(c) { out[n++] = c; if (n == 9) flush(); }\n"
      "void by_macro() { PUT(1); }\nvoid by_if() { if (full) flush(); }\n"
      "void either() { if (a) b(); else if (c) flush(); }\nvoid once() { if (full) flush(); }\n"
      "void loop() { once(); while (x) { by_macro(); by_if(); either(); } }\n";
  Strings selected;
  for (const ListedFunction& entry : annotate(parse({{"a.c", code}}), {}).entries) {
    if (entry.choice.status == Status::selected) selected.push_back(entry.name);
  }
  EXPECT_EQ(selected, (Strings{"flush", "either", "once", "loop"}));
}

TEST(Apply, StaysOutOfFilesThatClashWithTheHeader) {
  const Sources result =
      applied({{"a.c", "static void finalize_region(int a) {}\n"}, {"b.c", "void f() {}\n"}});
  EXPECT_THAT(result[0].second, ::testing::Not(::testing::HasSubstr("$")));
  EXPECT_THAT(result[1].second, ::testing::HasSubstr("$START"));
  const Sources clashing{{"a.c", "void finalize_region(int a) {}\n"}, {"b.c", "void f() {}\n"}};
  EXPECT_EQ(applied(clashing), clashing);
  EXPECT_THAT(applied({{"a.c", "enum { SEPARATOR };\nvoid finalize(int a) {}\n"}})[0].second,
              ::testing::HasSubstr("$START"));
}

TEST(Apply, LeavesOutWhatCanRunOutsideTheTrace) {
  const std::string target = "void target() { close(1); }\n";
  const Sources cases{
      {"a.cpp", target + "#define REGISTER(f) int made = f()\nREGISTER(target);"},
      {"a.cpp", target + "#define REGISTER(f) int made = f();\nREGISTER(target)\nvoid other() {}"},
      {"a.c",
       target +
           "#define EARLY(f) __attribute__((constructor)) void early() { f(); }\nEARLY(target);"},
      {"a.cpp", target + "struct B { virtual ~B() {} };\nstruct D : B { ~D() { target(); } "
                         "};\nstd::unique_ptr<B> p;"},
      {"a.cpp", target + "struct B { B() { target(); } };\nstruct D : B { int a; };\nD d;"},
      {"a.c",
       target + "void at_end(void (*f)(void)) { atexit(f); }\nint main() { at_end(target); }"},
      {"a.c", target + "int main() { pthread_create(&t, 0, target, 0); pthread_detach(t); }"},
  };
  for (const auto& source : cases) {
    EXPECT_EQ(annotate(parse({source}), {}).entries.front().choice.status, Status::unsafe)
        << source.second;
  }
}

}  // namespace
}  // namespace dft::annotate::testing
