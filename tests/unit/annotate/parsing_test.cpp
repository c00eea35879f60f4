#include "fixture.h"

namespace dft::annotate::testing {
namespace {

using ::testing::ElementsAre;

// "name/RETURNS" for each definition, with a "?" if it is not understood.
std::string definitions_in(const std::string& name, const std::string& code) {
  std::string found;
  for (const ListedFunction& entry :
       annotate(parse({{name, code}}), selecting_everything()).entries) {
    found += fmt::format("{}{}/{}{}", found.empty() ? "" : " ", entry.qualified_name,
                         entry.return_lines.size(),
                         entry.choice.status == Status::not_understood ? "?" : "");
  }
  return found;
}

TEST(Model, FindsCDefinitions) {
  const Sources cases{
      {"int f(void); int (*g)(int); struct s { int (*h)(void); };", ""},
      {"TEST(a, b) { }", "TEST/0"},
      {"static struct s *f(void) { return 0; } struct t { int x; } v = {1};", "f/1"},
      {"int f(a, b) int a; char *b; { return a; }", "f/1"},
      {"int f(a, b) struct s *a; int (*b)(); { return 1; }", "f/1"},
      {"int (*f(int a))(void) { return 0; } int (g)(void) { return 0; }", "f/1 g/1"},
      {"extern API(int) f(int a) __attribute__((cold)) { return a; }", "f/1"},
      {"DECLARE(x)\nint f(void) NOTHROW(1) { return 0; }", "f/1"},
      {"struct PACKED(1) s { int a; }; enum e { A = f(1) }; int v[] = { g(2) };", ""},
      {"#ifdef A\nint f(int a)\n#else\nint f(void)\n#endif\n{ return 0; }", "f/1"},
      {"#if A\nint f() { return 1; }\n#elif B\nint g() { return 2; }\n#else\nint h() {}\n#endif",
       "f/1 g/1 h/0"},
      {"#if 0\nint f() { don't }\n#endif\nint g() {}", "g/0"},
      {"#ifndef A\n#define A\n#ifdef A\nint f() {}\n#endif\n#endif", "f/0"},
      {"void f() {\n#ifdef A\nif (a) {\n#endif\nreturn;\n#if defined(A)\n}\n#endif\n}", "f/1"},
      {"void f() {\n#ifdef A\nif (a) {\n#else\nif (b) {\n#endif\nreturn; }\n}", "f/1"},
      {"int f() { /* return */ g(\"return;}\", '}'); // return \\\n return;\n ret\\\nurn 1; }",
       "f/1"},
      {"void f() { each(x, list) { return; } each(x, list) if (x) return; UNUSED(x) }", "f/2"},
      {"void f() { switch (x) { case a ? 1 : 2: CASE(3): return; default: ; } }", "f/1"},
  };
  for (const auto& [code, expected] : cases) {
    EXPECT_EQ(definitions_in("a.c", code), expected) << code;
  }
}

TEST(Model, FindsCppDefinitions) {
  const Sources cases{
      {"namespace a::b { struct S final : B<void(int)> { public: S() : x{1}, y(2) {} ~S() {} }; }",
       "S::S/0 S::~S/0"},
      {"template <class T, int N = (1 > 2)> auto S<T>::f(T a) const noexcept(x) -> decltype(a) { "
       "return a; }",
       "S::f/1"},
      {"struct S { bool operator()(int) { return 1; } S& operator=(S&&) { return *this; } operator "
       "int() { return 1; } "
       "};",
       "S::operator()/1 S::operator=/1 S::operator int/1"},
      {"bool operator<(S a, S b) { return 1; } bool operator>>=(S a, int) { return 1; }",
       "operator</1 operator>>=/1"},
      {"std::function<void(int)> f() { auto g = [&](int) mutable -> int { return 1; }; return g; }",
       "f/1"},
      {"auto v = [] { return 1; }; S s{1}; extern \"C\" { int f() { return 0; } }", "f/1"},
      {"void f() { struct L { int g() { return 1; } }; }", "f/0 L::g/1"},
      {"void f() try { return; } catch (...) { } void g() { try { return; } catch (E& e) { return; "
       "} }",
       "f/1 g/2"},
      {"template <class T> concept C = requires(T t) { t.x; };\n"
       "template <class T> requires requires(T t) { t.y; } void f(T) {} void g(C auto) requires "
       "true {}",
       "f/0 g/0"},
      {"int f() { if constexpr (a) return 1'000; if (int x = g(); x) [[likely]] return 2; return "
       "R\"x(return;})\")x\"[0]; }",
       "f/3"},
      {"LIB_NAMESPACE_START { struct S { void f() {} }; int g() { return 1; } } LIB_NAMESPACE_END;",
       "S::f/0 g/1"},
      {"class S { int a; PRIVATE_UNLESS_TESTED: void f() {} };", "S::f/0"},
      {"task f() { co_await g(); for co_await (auto x : y) {} co_return; }", "f/0"},
      {"template <> struct X<R(A...)> { template <class U> friend void f(U) {} };", "X::f/0"},
  };
  for (const auto& [code, expected] : cases) {
    EXPECT_EQ(definitions_in("a.cpp", code), expected) << code;
  }
}

TEST(Model, SaysWhatItDoesNotUnderstand) {
  const Sources cases{
      {"#define BEGIN do {\n#define FINISH } while (0)\nvoid f() { BEGIN g(); FINISH; }", "f/0?"},
      {"void f() { int g(int a) { return a; } }", "f/0?"},
      {"void f() { g(; } void h() {}", "f/0? h/0"},
      {"#define LEAVE $END return\nvoid f() { LEAVE; }", "f/0?"},
      {"#ifdef A\nvoid f() {\n#else\nvoid g() {\n#endif\n}", "f/0? g/0?"},
      {"void f() {" + replaced(std::string(1001, '.'), ".", "$IO") + "}", "f/0?"},
      {"void f() {" + replaced(std::string(max_nesting + 1, '.'), ".", "if (a) ") + "; }", "f/0?"},
  };
  for (const auto& [code, expected] : cases) {
    EXPECT_EQ(definitions_in("a.c", code), expected) << code;
  }
}

TEST(Model, RefusesFilesAndChecksTheRest) {
  std::string many_arms = "#if A\n";
  for (std::size_t arm = 0; arm < max_configurations; ++arm) {
    many_arms += fmt::format("#elif A{}\nint x;\n", arm);
  }
  const Sources cases{
      {std::string("int f() {}\0", 11), "binary-file"},
      {"int f() { if (a) { }", "unbalanced-braces"},
      {"int f() { } }", "unbalanced-braces"},
      {"#if A\nint x;", "unbalanced-directives"},
      {"#endif", "unbalanced-directives"},
      {std::string(100000, '('), "too-deep"},
      {many_arms + "#endif\n", "too-many-arms"},
  };
  for (const auto& [code, name] : cases) {
    EXPECT_THAT(violations_in({{"bad.c", code}, {"good.c", "$INCLUDE\nvoid f() { $START $IO }"}}),
                ElementsAre(name, "2 end-missing"));
  }
}

TEST(Model, GivesTheSameViolationsHoweverAFileIsSaved) {
  const std::string clean =
      "$INCLUDE\n/* cafe */\nint f(int a) {\n  $START\n  $IO\n  if (a)\n    return 1;\n  $END\n  "
      "return 0;\n}\n";
  for (const std::string& saved :
       {clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"), "\xEF\xBB\xBF" + clean,
        replaced(clean, "cafe", "caf\xE9"), replaced(clean, "  ", "\t"),
        clean.substr(0, clean.size() - 1), replaced(clean, "(a)\n", "(a) \\\n"),
        replaced(replaced(clean, "(a)\n", "(a) \\\n"), "\n", "\r\n"),
        replaced(clean, "f(int a)", "f(a) int a;"),
        replaced(clean, "if (a)", "if (g(R\"(\" } return)\"))")}) {
    EXPECT_THAT(violations_in({{"a.c", saved}}), ElementsAre("7 end-missing")) << saved;
  }
}

}  // namespace
}  // namespace dft::annotate::testing
