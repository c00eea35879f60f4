// Seeded damage to valid code: whatever comes of it, nothing crashes, and the rewriter only ever
// adds to the code.
#include <fmt/ranges.h>

#include <random>

#include "fixture.h"

namespace dft::annotate::testing {
namespace {

const Strings pieces{"{",
                     "}",
                     "(",
                     ")",
                     "[",
                     "]",
                     ";",
                     ":",
                     ",",
                     "<",
                     ">",
                     "=",
                     "*",
                     "\"",
                     "'",
                     "\\\n",
                     "/*",
                     "*/",
                     "//",
                     "\n",
                     "\r\n",
                     "R\"(",
                     "if (a)",
                     "else",
                     "for (;;)",
                     "do",
                     "while (a)",
                     "switch (a)",
                     "case 1:",
                     "default:",
                     "return",
                     "return a;",
                     "goto out;",
                     "out:",
                     "break;",
                     "try",
                     "catch (...)",
                     "struct",
                     "namespace",
                     "operator",
                     "template <",
                     "int g(int a)",
                     "CHECK(a)",
                     "exit(1);",
                     "\n#if A\n",
                     "\n#else\n",
                     "\n#endif\n",
                     "\n#define CHECK(a) ",
                     "\n#include \"a.c\"\n",
                     "MPI_Init();",
                     "MPI_Finalize();",
                     "$START",
                     "$END",
                     "$IO",
                     "$INIT",
                     "$FINI",
                     "$STR(",
                     "$REGION_START(r);",
                     "$REGION_END(r);",
                     "$SCOPE"};

const Strings valid{"#include <a.h>\n",
                    "int f(char *path, int fd)",
                    "{\n",
                    "if (fd)",
                    "return 1;\n",
                    "while (a)",
                    "{",
                    "g();",
                    "}\n",
                    "open(path);\n",
                    "return 0;\n",
                    "}\n",
                    "int main()",
                    "{\n",
                    "f(0, 0);\n",
                    "}\n"};

std::string damaged(std::mt19937& random) {
  Strings parts = valid;
  for (auto changes = random() % 5; changes-- > 0;) {
    const auto at = parts.begin() + static_cast<std::ptrdiff_t>(random() % parts.size());
    random() % 4 == 0 ? parts.erase(at) : parts.insert(at, pieces[random() % pieces.size()] + ' ');
  }
  return fmt::format("{}", fmt::join(parts, ""));
}

// The tokens of the code, without what annotating may add and removing may leave.
Strings essence_of(const std::string& text) {
  const std::string code = expanded(text);
  const auto [lexed, tokens] = lex(code);
  Strings words;
  for (const Token& token : tokens) {
    if (!is_one_of(token.text(), {"{", "}", ";"})) words.emplace_back(token.text());
  }
  return words;
}

// Each token's kind and spelling, and the directives' names.
Strings reading_of(const std::string& text) {
  const auto [lexed, tokens] = lex(text);
  Strings words;
  const auto add = [&](const Token& token) {
    words.push_back(fmt::format("{} {} {}", static_cast<int>(token.kind()), token.text(),
                                text[token.end() - 1]));
  };
  std::for_each(tokens.begin(), tokens.end(), add);
  for (const Directive& directive : lexed.directives) {
    words.emplace_back(directive.name);
    std::for_each(directive.operands.begin(), directive.operands.end(), add);
  }
  return words;
}

TEST(Property, ALineContinuationAnywhereChangesNoToken) {
  const std::string clean =
      "#define A(x) x##y /* } */\nint f(S* s) { /*/ { */ // }\n"
      " if (s->a <= 1'000.5 && n::b == 'c') return g(\"a\\\"}\"); /**/ }\n";
  const Strings expected = reading_of(clean);
  for (const char* splice : {"\\\n", "\\\r\n", "\\ \n", "\\\n\\\n"}) {
    for (std::size_t at = 0; at < clean.size(); ++at) {
      const std::string text = std::string(clean).insert(at, splice);
      EXPECT_EQ(reading_of(text), expected) << text;
    }
  }
}

TEST(Property, ALineContinuationAnywhereChangesNothingThatApplyWrites) {
  const std::string clean = "int f(int a) { if (a) exit(g(a)); else return g(a->b); }\n";
  const Strings expected = essence_of(applied({{"a.c", clean}}).front().second);
  for (std::size_t at = 0; at < clean.size(); ++at) {
    const std::string result =
        applied({{"a.c", std::string(clean).insert(at, "\\\n")}}).front().second;
    EXPECT_EQ(essence_of(result), expected) << result;
  }
}

TEST(Property, DamagedCodeIsNeverCorrupted) {
  std::mt19937 random(2024);
  int changed = 0;
  for (int round = 0; round < 300; ++round) {
    const Sources original{{round % 2 == 0 ? "a.c" : "a.cpp", damaged(random)}};
    violations_in(original);
    const Sources result = applied(original);
    if (result == original || contains(original.front().second, "$")) continue;
    ++changed;
    EXPECT_EQ(essence_of(removed(result).front().second), essence_of(original.front().second))
        << original.front().second;
  }
  EXPECT_GT(changed, 50);
}

}  // namespace
}  // namespace dft::annotate::testing
