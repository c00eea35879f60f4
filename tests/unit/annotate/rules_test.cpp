// Each case is code with a comment `// RULE...` on every line that must get a violation, and on no
// other.
#include <sstream>

#include "fixture.h"

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long cases span several literals.
namespace dft::annotate::testing {
namespace {

Strings expected_in(const Sources& sources) {
  Strings expected;
  for (const auto& source : sources) {
    std::istringstream lines(source.second);
    std::string line;
    for (int number = 1; std::getline(lines, line); ++number) {
      std::istringstream rules(line.substr(std::min(line.find("// "), line.size())));
      for (std::string rule; rules >> rule;) {
        if (rule != "//") expected.push_back(fmt::format("{} {}", number, rule));
      }
    }
  }
  return expected;
}

void expect_project(const Sources& sources, const Settings& settings = {}) {
  EXPECT_THAT(violations_in(sources, settings),
              ::testing::UnorderedElementsAreArray(expected_in(sources)))
      << sources.front().second;
}

void expect_each(const Strings& cases, const std::string& name = "a.c") {
  for (const std::string& code : cases) expect_project({{name, "$INCLUDE\n" + code}});
}

TEST(Rules, Start) {
  expect_each({
      "void f() { if (a) {\n$START // start-misplaced\n$IO $END } }",
      "void f(void)\n$START // start-misplaced\n{ }",
      "#define ENTER $START // start-misplaced",
      "void f() { g();\n$START // start-late\n$IO $END }",
      "void f() { int a = sizeof(b); char c[9]; $START $IO $END }",
      "void f() {\n$END // start-missing\n}",
      "void f() { $START $IO\n$START // start-doubled\n$END }",
      "void f() {\n#ifdef A\n$START\n#else\n$START\n#endif\n$IO $END }",
      "void f() { if (a) goto out; $START $IO\nout: // start-skipped\n$END }",
      "void f() { switch (a) { case 0: $REGION_START(r);\ncase 1: // "
      "start-skipped\n$REGION_END(r); } }",
  });
}

TEST(Rules, EndOnEveryPath) {
  expect_each({
      "int f() { $START $IO if (a) {\nreturn 1; // end-missing\n} $END return 0; }",
      "void f() { $START $IO if (a) { $END return; }\n} // end-missing",
      "int f() { $START $IO if (a) goto out; g(); out: $END return 0; }",
      "int f() { $START $IO if (a) { $END goto out; } h = 1; out:\n$END // end-doubled\nreturn 0; "
      "}",
      "void f() { $START $IO switch (a) { case 0: $END return; case 1: break; default: abort(); "
      "}\n} // end-missing",
      "void f() { $START $IO switch (a) { case 0: $END return; default: abort(); } }",
      "void f() { $START $IO for (;;) { if (a) { $END return; } } }",
      "#define STOP break\nvoid f() { $START $IO while (1) { if (a) STOP; }\n} // end-missing",
      "static void die() { puts(0); exit(1); }\nvoid f() { $START $IO if (a) { $END die(); } $END "
      "}",
      "void f() { $START $IO\n#ifdef A\n$END\nreturn;\n#endif\n} // end-missing",
      "void f() { $START $IO do {\n$END // end-in-loop\n} while (a); }",
      "void f() { $START $IO do { $END } while (0); }",
      "int f() { $START $IO\nreturn 0; // end-missing\n$END // end-unreachable\n}",
      "void f() { $START $IO\nexit(1); // end-before-exit\n}",
      "void f() { $START $IO\n$END // end-indentation\n  return; }",
      "void f() { $START $IO $END\n$INT(\"a\", 1); // update-after-end\n}",
  });
}

TEST(Rules, EndWhereItBelongs) {
  expect_each({
      "int f() { $START $IO if (a)\n  $END // end-unbraced\n  return 1;\n}",
      "int f() { $START $IO $END\nreturn g(); // end-before-work\n}",
      "int f() { $START $IO $END return (int)(sizeof(a) + MAX(b, c)); }",
      "void f() { $START $IO $END\nwrite(1, a, 1); // end-before-work\nclose(1); }",
      "#define OK(x) do { if (!(x)) return; } while (0)\n#define FINE(x) OK(x)\n"
      "void f() { $START $IO\nFINE(a);\n$END }",
      "void f() { $START $IO\nPetscCall(g());\nUNLESS(a, return);\n$END }",
      "#define OK(x) if (!(x)) MPI_Abort(0, 1)\nvoid f() { $START $IO OK(a); $END }",
      "#define LEAVE return\nvoid f() { $START $IO $END LEAVE; }",
      "#define OK if (!a) return\nvoid f() { $START $IO\n$END // end-before-macro\nOK; }",
      "API(int) f() { $START $IO return g(); }",
      "int f() { $START $IO\nreturn g(); // end-missing\n}",
  });
}

TEST(Rules, Regions) {
  expect_each({
      "void f() { while (a) { $REGION_START(r); g(); $REGION_END(r); } h(); }",
      "void f() { $REGION_START(r); if (a)\nreturn; // end-missing\n$REGION_END(r); }",
      "void f() { while (a) { if (c) continue; $REGION_START(r);\nif (b) continue; // "
      "end-missing\n$REGION_END(r); "
      "}\n}",
      "void f() { while (a) { $REGION_START(r); if (b) { $REGION_END(r); }\n} // "
      "end-missing\nreturn; }",
      "void f() { { $REGION_START(r);\nif (b) goto out; // end-missing\n$REGION_END(r); } out: ; }",
      "void f() { again: $REGION_START(r);\nif (b) goto again; // end-missing\n$REGION_END(r); }",
      "void f(char *data_r) { if (a) {\n$REGION_START(r);\ng(data_r); $REGION_END(r); } }",
      "void f(char *data_r) { if (a) { $REGION_START(r); g(s.data_r); $REGION_END(r); } g(data_r); "
      "}",
      "void f() { $REGION_START(r); $REGION_END(r);\n$REGION_UPDATE_INT(r, \"a\", 1); // "
      "update-after-end\n}",
      "void f() { { $REGION_START(r); $REGION_END(r); } { $REGION_START(r); $REGION_END(r); } }",
  });
}

TEST(Rules, CppRegions) {
  expect_each(
      {"void f() { if (a)\nDFTRACER_CPP_REGION(r); // start-misplaced\ng(); }",
       "void f() { DFTRACER_CPP_REGION_START(r); if (a) DFTRACER_CPP_REGION_END(r); else { g(); "
       "DFTRACER_CPP_REGION_END(r); } }",
       "void f() { DFTRACER_CPP_REGION_START(r); DFTRACER_CPP_REGION_DYN_UPDATE(r, \"a\", 1);\n"
       "DFTRACER_CPP_REGION_UPDATE(r, \"a\", 1); // macro-misused\nDFTRACER_CPP_REGION_END(r); }",
       "void f() { $START $IO\n$TAG(\"a\", 1); // macro-misused\n$END }"},
      "a.cpp");
}

TEST(Rules, NameTheConfigurationOfAFault) {
  const Project project(
      parse({{"a.c",
              "$INCLUDE\nvoid f() { $START $IO\n#if A\n$END\n#elif B\n$END\n#endif\n}\n"
              "void g() { $START $IO\n#if A\nh();\n#endif\n}"}}));
  const std::vector<Violation> violations = find_faults(project, {});
  ASSERT_EQ(violations.size(), 2);
  EXPECT_THAT(violations[0].message,
              ::testing::EndsWith("closing brace, without the #if arms of lines 3, 5"));
  EXPECT_THAT(violations[1].message, ::testing::EndsWith("closing brace"));
}

TEST(Rules, AnnotationsUnderOneSwitch) {
  const auto guarded = [](const std::string& code) {
    return "\n#ifdef TRACE\n" + code + "\n#endif\n";
  };
  const std::string work = "void work() {" + guarded("$START $IO") + guarded("$END") + "}\n";
  const std::string program =
      "int main() {" + guarded("$INIT") + "work();" + guarded("$FINI") + "}";
  expect_each({work + program, "void work() { $START $IO $END } // span-before-init\n" + program,
               replaced(work, "$IO", "$IO // span-before-init") +
                   replaced(program, "main() {", "main() { work();")});
  const Sources sources{{"a.c", guarded("$INCLUDE") + work + "void other() { g(); }\n" + program}};
  EXPECT_EQ(applied(sources), sources);
}

TEST(Rules, FollowConstructorsAndDestructors) {
  const std::string span = "{ $SCOPE $TAG(\"comp\", \"io\"); }";
  const std::string made = "struct W { W(int = 0) " + span + " };";
  for (const char* object :
       {"W w;", "W w(1);", "const W w{1};", "auto w = std::make_unique<W>(1);"}) {
    expect_each({made + " // span-before-init\nint main() { " + object + " $INIT $FINI }",
                 made + "\nint main() { W* p; $INIT " + object + " $FINI }"},
                "a.cpp");
  }
  const std::string destroyed = "struct W { ~W() " + span + " };";
  expect_each({destroyed + "\nint main() { int a = 0; $INIT { W w; } std::cout << a; $FINI }",
               destroyed + " // span-after-fini\nint main() { $INIT W w; $FINI }",
               destroyed + " // span-after-fini\nint main() { $INIT if (a) { std::vector<W> all; "
                           "$FINI } else { $FINI } }",
               "struct S { S() { $INIT } ~S() { $FINI } };\nstatic S s;\nint main() " + span,
               "struct S { S() { $INIT } ~S() { $FINI } };\nstruct A : S { A() : S() {} };\nint "
               "main() { A a; $SCOPE "
               "$TAG(\"comp\", \"io\"); }",
               "struct S { S(int) { $INIT } ~S() { $FINI } };\nint main() { S s(1); $SCOPE "
               "$TAG(\"comp\", \"io\"); }"},
              "a.cpp");
}

TEST(Rules, AcceptAnyStringAndAnyWidth) {
  expect_each(
      {"void f(char *p) { $START $IO $STR(\"p\", p); $STR(\"a\", NULL); $STR(\"b\", \"\\n\"); "
       "free(p); $END }",
       "void f(off_t a) { $START $IO $INT(\"a\", a); $INT(\"a\", (long int)a); $END }"});
  const std::string start = "$SCOPE $TAG(\"comp\", \"io\");";
  expect_each({"void f() { " + start + " $TAG(\"a\", std::to_string(1).c_str()); }",
               "void f() { const std::string s = std::to_string(1); " + start +
                   " $TAG(\"a\", s.c_str()); }",
               "void f() { int n = g();\n" + start + " // start-late\n$TAG(\"a\", n); }"},
              "a.cpp");
}

TEST(Rules, AcceptTagsThatAreSafe) {
  const std::string start =
      "void f(off_t o, G g) { std::string s; $SCOPE $TAG(\"comp\", \"io\");\n";
  expect_each(
      {start + "$TAG(\"a\", s.c_str()); { std::string s; s += \"x\"; } }",
       start + "const off_t off = 512; off_t page_off = o % 4096; $TAG(\"a\", (int)off); "
               "$TAG(\"a\", (int)page_off); }",
       start + "off_t off = 0; for (;; off += 9) {\n$TAG(\"a\", (int)off); // tag-truncated\n} }",
       "struct G { int size() const; const std::string& name() const { return n; } };\n" + start +
           "$TAG(\"a\", (int)g.size()); $TAG(\"a\", g.name().c_str()); $TAG(\"a\", "
           "g.all.front().c_str()); }"},
      "a.cpp");
}

TEST(Rules, TagsOfOtherTypes) {
  expect_each(
      {"void f(int n) { $START $IO\n$INT(n, \"n\"); // tag-wrong-type\n$STR(\"a\", 7); // "
       "tag-wrong-type\n"
       "DFTRACER_C_METADATA(m, \"n\", n); // tag-wrong-type\nDFTRACER_C_METADATA(m, \"n\", \"1\"); "
       "$END }",
       "void f(uint64_t *v, int *w, double t, struct stat *s) { $START $IO\n$INT(\"a\", "
       "(int)v[0]); // tag-truncated\n"
       "$INT(\"a\", t); // tag-truncated\n$INT(\"a\", (int)s->st_size); // tag-truncated\n"
       "$INT(\"a\", w[0]); $INT(\"a\", (int)(t * 1000)); $END }"});
  expect_each(
      {"void f(std::string_view v, const std::filesystem::path& p, std::vector<int> w) { $SCOPE "
       "$TAG(\"comp\", "
       "\"io\");\n"
       "$TAG(\"a\", v); // tag-wrong-type\n$TAG(\"a\", p); // tag-wrong-type\n$TAG(\"a\", "
       "static_cast<int>(v.size())); // tag-truncated\n"
       "if (v.size() < 99) { $TAG(\"a\", static_cast<int>(v.size())); } $TAG(\"a\", w[0]); }"},
      "a.cpp");
}

TEST(Rules, Comp) {
  expect_each({
      "void f() {\n$START // comp-missing\n$END }",
      "void f() { $START a = 1;\n$IO // comp-late\n$END }",
      "void f() { $START\n$STR(\"comp\", \"IO\"); // comp-invalid\n$END }",
      "void f(int a) { $START $STR(\"comp\", a ? \"io\" : \"mem\"); $END }",
      "void lustre_f() { $START\n$CPU // comp-mismatch\n$END }",
  });
  Settings settings;
  settings.comps = {{"*", "mem"}, {"a.c:f", "cpu"}};
  settings.root = "/project";
  expect_project(
      {{"a.c",
        "$INCLUDE\nvoid f() { $START $CPU $END }\nvoid g() { $START $CPU $END } // comp-mismatch"}},
      settings);
}

TEST(Rules, Tags) {
  expect_each({
      "void f(int fd) { $START $IO\n$INT(\"a\", file); // tag-unknown-variable\n$END }",
      "void f() { $START $IO\n$INT(\"a\", a); // tag-unknown-variable\nint a = 1; $END }",
      "int g; void f(struct s *p) { $START $IO $INT(\"a\", g); $INT(\"b\", p->x); $INT(\"c\", "
      "errno); $END }",
      "typedef long long pos; void f(pos a) { $START $IO\n$INT(\"a\", (int)a); // "
      "tag-truncated\n$END }",
      "void f(off_t a) { $START $IO if (a < 99) { $INT(\"a\", (int)a); } $END }",
  });
}

TEST(Rules, TagsOfMembersAndExpressions) {
  const std::string type = "struct x { off_t offset; char *name; int fd; };\n";
  expect_each({
      type + "void f(struct x *p) { $START $IO\n$INT(\"o\", (int)p->offset); // "
             "tag-truncated\n$INT(\"fd\", p->fd);\n"
             "$END }",
      "void f(off_t a, off_t *p) { $START $IO\n$INT(\"a\", (int)(a + 1)); // tag-truncated\n"
      "$INT(\"a\", (int)lseek(0, 0, 1)); // tag-truncated\n$INT(\"a\", (int)(a >> 20)); $END }",
      "void f(off_t a) { $START $IO if (a < 0 || a > INT_MAX) { $END return; } $INT(\"a\", "
      "(int)a); $END }",
      "void f(off_t a) { $START $IO if (a > 0) {\n$INT(\"a\", (int)a); // tag-truncated\n} $END }",
      "void f(off_t a) { $START $IO if (a > 0) { $END return; }\n$INT(\"a\", (int)a); // "
      "tag-truncated\n$END }",
      "void f(int fd, char *p) { $START $IO\n$STR(\"fd\", fd); // tag-wrong-type\n$INT(\"p\", p); "
      "// "
      "tag-wrong-type\n$END }",
  });
  const std::string start =
      "void f(std::string p, const std::string& q) { $SCOPE $TAG(\"comp\", \"io\");\n";
  expect_each({start + "$TAG(\"q\", q); // tag-wrong-type\n}"}, "a.cpp");
}

TEST(Rules, WeighTheWorkAfterEnd) {
  const auto weight_of = [](const std::string& code) {
    const Project project(
        parse({{"a.c",
                "$INCLUDE\nint get() { return x; }\nint sum() { while (a) b(); return c; }\n"
                "int f() { $START $IO $END " +
                    code + " }"}}));
    const std::vector<Violation> violations = find_faults(project, {});
    return violations.empty() ? "nothing" : to_string(violations.back().severity);
  };
  const Sources cases{{"return get();", "nothing"},     {"err(1, 0);", "nothing"},
                      {"perror(0); return 1;", "note"}, {"return deflate(z);", "warning"},
                      {"return sum();", "error"},       {"puts(0); close(1); return 0;", "error"}};
  for (const auto& [code, weight] : cases) EXPECT_EQ(weight_of(code), weight) << code;
}

TEST(Rules, MisusedMacros) {
  expect_each(
      {"void f() {\nDFTRACER_C_FUNCTION_BEGIN(); // macro-misused\n}",
       "void f(int n) {\nDFTRACER_C_FUNCTION_START(f); // macro-misused\n$IO\n$INT(n); // "
       "macro-misused\n$END }",
       "void f() {\n$REGION_START(\"r\"); // macro-misused\n$REGION_END(\"r\"); // "
       "macro-misused\n}",
       "void f() {\n$SCOPE // macro-misused comp-missing\n}",
       "void f() { $START $IO if (a)\n$INT(\"a\", 1); // macro-misused\nelse b = 1; $END }"});
  expect_each({"void f() { DFTRACER_CPP_REGION_START(r); if (a)\nthrow 1;\n"
               "try { throw 2; } catch (...) {} DFTRACER_CPP_REGION_END(r); }"},
              "a.cpp");
}

TEST(Rules, TellMethodsAndCallbacksApart) {
  const std::string file = "struct File { void close() { $SCOPE $TAG(\"comp\", \"io\"); } };";
  expect_each(
      {file + "\nint main() { std::ifstream in(0); in.close(); $INIT File f; f.close(); $FINI "
              "close(1); }",
       file + "\nstruct Other { void close() {} };\nint main() { Other o; o.close(); $INIT $FINI }",
       file + " // span-before-init\nint main() { File f; f.close(); $INIT $FINI }"},
      "a.cpp");
  const std::string backend =
      "$INCLUDE\nint get(int a) { $START $IO $END }\nstruct ops o = {get};\n";
  const std::string program =
      "int parse(int (*visit)(int)) { return visit(1); }\nint main() { parse(0); $INIT $FINI }";
  expect_project({{"a.c", backend + program}});
  expect_each({"void h() { $START $IO $END }\nvoid f() { clone(h, 0, SIGCHLD); }"});

  // What the checker finds too remote, the rewriter still avoids; but not in an unrelated program.
  const std::string plain = "int get(int a) { return a; }\nstruct ops o = {get};\n";
  EXPECT_THAT(applied({{"a.c", plain + "$INCLUDE\n" + program}})[0].second,
              ::testing::StartsWith(plain));
  EXPECT_THAT(applied({{"a.c", plain}, {"b.c", "$INCLUDE\n" + program}})[0].second,
              ::testing::HasSubstr("$START"));
}

TEST(Rules, InitAndFini) {
  const std::string work = "void work() { $START $IO $END }";
  expect_each({
      work + "\nint main() { work(); } // init-missing",
      "int main() { int id;\nDFTRACER_C_INIT(0, 0, id); // init-argument\n$FINI }",
      "int main() { $INIT if (a) return 1; if (b) exit(1); if (c)\n_exit(1); // "
      "fini-missing\n$FINI }",
      "int main() { if (t) { $INIT } g(); if (t) { $FINI } return 0; }",
      work + "\n#define BEGIN() $INIT\nint main() { BEGIN(); work(); $FINI }",
      "static void end() { $FINI }\nint main() { $INIT atexit(end); if (a) exit(1); return 0; }",
      "int main() {\n$INIT // init-order\nCHECK(MPI_Init(0, 0)); MPI_Finalize();\n$FINI // "
      "fini-order\n}",
      "int main() { MPI_Init(0, 0); $INIT $START $IO g(); $END $FINI MPI_Finalize(); return h(); }",
      "int main() {\n$START // span-before-init\n$IO $INIT $END $FINI }",
      "int main() { $INIT $START $IO\n$FINI $END\n$REGION_START(r); // "
      "span-after-fini\n$REGION_END(r); }",
      work + " // span-before-init\nvoid parse() { work(); }\nint main() { parse(); $INIT $FINI }",
      work + " // span-after-fini\nint main() { $INIT work(); $FINI work(); }",
      work + " // span-after-fini\nint main() { $INIT atexit(work); $FINI }",
      work + " // span-before-init\n__attribute__((constructor)) void early() { work(); }",
      work + " // span-before-init\nstruct ops o = {.run = work};\nint main() { o.run(); $INIT "
             "$FINI }",
      work + "\nstruct ops o = {.run = work, .other = g};\nint main() { o.other(); $INIT o.run(); "
             "$FINI }",
  });
  expect_each(
      {"int main() { $INIT $SCOPE $TAG(\"comp\", \"io\");$FINI }",
       "struct S { S() { $SCOPE $TAG(\"comp\", \"io\"); } }; // span-before-init\nstatic S s;"},
      "a.cpp");
}

TEST(Rules, FollowEachProgramAcrossFiles) {
  expect_project({{"lib.c",
                   "$INCLUDE\nvoid work() { $START $IO $END }\n"
                   "int run() { CHECK(MPI_Init(0, 0)); $INIT work(); $FINI CHECK(MPI_Finalize()); "
                   "return 0; }\n"
                   "void start() { $INIT }"},
                  {"one.c", "int main() { return run(); }"},
                  {"two.c", "int main() { work(); } // init-missing"},
                  {"three.c", "int main() { start(); work(); }"},
                  {"four.c", "int main() { return 0; }"}});
}

TEST(Rules, UnsafeFunctionsAndNames) {
  expect_each({
      "void h(int s) { $START $IO $END } // unsafe-function\nvoid f() { signal(SIGINT, h); }",
      "void g() { $START $IO $END } // unsafe-function\nvoid h(int s) { g(); }\nvoid f() { "
      "a.sa_handler = &h; }",
      "#define GPU __device__\nGPU void f() { $START $IO $END } // unsafe-function",
      "#pragma omp declare target\nvoid f() { $START $IO $END } // unsafe-function\n#pragma omp "
      "end declare target\n"
      "void g() { $START $IO $END }",
      "struct ops { void (*finalize)(void); };\nvoid f() { $START $IO o->finalize(); $END }",
      "#define BEGIN {\nvoid f() { $START\nBEGIN // not-understood\n}",
  });
  expect_project({{"a.c", "$INCLUDE\nvoid f() { $START $IO $END }"},
                  {"b.c", "void finalize(void) {}\nvoid initialize_main(void) {} // name-clash"}});
  expect_project({{"a.c", "#include \"a.h\"\n$INCLUDE // name-clash\nvoid f() { $START $IO $END }"},
                  {"a.h", "enum { finalize_region };"}});
}

TEST(Rules, Include) {
  const std::string function = "void f() { $START $IO $END }";
  expect_project({{"a.c", function + " // include-missing"}});
  expect_project({{"a.c", "#ifdef A\n$INCLUDE // include-conditional\n#endif\n" + function}});
  expect_project({{"a.c", "#ifdef A\n$INCLUDE\n#endif\n#if defined(A)\n" + function + "\n#endif"}});
  for (const char* guard : {"#ifndef A\n#else\n", "#if A\n", "#ifdef B\n"}) {
    expect_project(
        {{"a.c", "#ifdef A\n#define B\n$INCLUDE\n#endif\n" + (guard + function) + "\n#endif"}});
  }
  expect_project(
      {{"a.c", "#ifdef A\n$INCLUDE // include-conditional\n#else\n" + function + "\n#endif"}});
  expect_project({{"a.c", function + "\n$INCLUDE // include-misplaced"}});
  expect_project({{"a.c", "$INCLUDE // include-misplaced\n#include <stdio.h>\n" + function}});
  expect_project({{"a.cpp", "extern \"C\" {\n$INCLUDE // include-misplaced\n}"}});
  expect_project(
      {{"a.c", "#include \"a.h\"\n" + function}, {"a.h", "$INCLUDE // include-in-header"}});
}

TEST(Rules, CanBeSilenced) {
  expect_each({
      "void f() { $START $IO } /* dft-annotate: ignore end-missing */\nvoid g() { $START $IO } // "
      "end-missing",
      "void f() { $START $IO } /*dft-annotate:ignore end-doubled (not end-missing) */ // "
      "end-missing",
      "/* dft-annotate: ignore end-mising */ // bad-comment",
      "/* dft-annotate: ignore comp-missing, end-missing */\nvoid f() { $START }",
      "void f() { $START $IO } /* dft-annotate: ignore comp-missing */ // end-missing",
  });
  Settings settings;
  settings.ignore_rules = {"end-missing", "garbled-call"};
  expect_project({{"a.c", "$INCLUDE\nvoid f() { $START $IO }"}}, settings);
  settings.ignore_rules = {"end-mising"};
  EXPECT_THROW(violations_in({{"a.c", ""}}, settings), InputError);
}

}  // namespace
}  // namespace dft::annotate::testing
// NOLINTEND(bugprone-suspicious-missing-comma)
