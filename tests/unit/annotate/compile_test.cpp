#include <gmock/gmock.h>

#include "annotate/compile/added_lines.h"
#include "annotate/compile/compiler_call.h"
#include "annotate/compile/path_map.h"
#include "support/diagnostic.h"

namespace dft::annotate {
namespace {

using testing::ElementsAre;

TEST(CompilerCall, RefusesWordsThatTheLauncherDidNotWrite) {
  EXPECT_THROW(read_compiler_call({"--", "gcc", "-c", "a.c"}), InputError);
  EXPECT_THROW(read_compiler_call({"--driver=gcc", "--input=1:", "--", "a.c"}), InputError);
  EXPECT_THAT(read_compiler_call(
                  {"--driver=gcc", "--input=1:", "--stops-before-link", "--", "--", "src/a.c"})
                  .objects(),
              ElementsAre("a.o"));
}

TEST(PathMap, TheLastOfTheUsersMapsCountsForEachKind) {
  PathMap paths;
  paths.add("/copy/", "/home/src/");
  EXPECT_THAT(
      paths.compiler_options({"-ffile-prefix-map=/home/src=a", "-fdebug-prefix-map=/home=b"}),
      ElementsAre("-fdebug-prefix-map=/copy/=b/src/", "-fmacro-prefix-map=/copy/=a/"));
  EXPECT_THAT(
      paths.compiler_options({"-ffile-prefix-map=/home/src/io=c", "-ffile-prefix-map=/other=d"}),
      ElementsAre("-ffile-prefix-map=/copy/=/home/src/", "-ffile-prefix-map=/copy/io=c"));
}

TEST(PathMap, RulesKeepMakesEscapes) {
  PathMap paths;
  paths.add("/my cache/", "a $b/");
  EXPECT_EQ(
      with_prerequisite(paths.restore_in_depfile("x.o: /my\\ cache/x.c \\\n y.h\ny.h:\n"), "/#1"),
      "x.o: a\\ $$b/x.c \\\n y.h \\\n /\\#1\ny.h:\n\n/\\#1:\n");
}

TEST(Renumber, RestoresLinesAfterArmsThatMayBeSkipped) {
  EXPECT_EQ(
      renumber_lines("#if A\n" + as_added_lines("x\n" + as_added_lines("y\n")) +
                     "a\n#else\nb\n#endif\nc\n#line 70\nd\n" + as_added_lines("z\n")),
      "#if A\nx\ny\n#line 2\na\n#else\n#line 4\nb\n#endif\n#line 6\nc\n#line 70\nd\nz\n#line 71\n");
}

TEST(ModuleUnit, AddedLinesMoveIntoAHeaderBeforeTheModulesName) {
  const auto unit =
      as_module_unit(as_added_lines("int added;\n") + "export module a.b;\n", "added.h");
  ASSERT_TRUE(unit);
  EXPECT_EQ(renumber_lines(unit.value().text),
            "#include \"added.h\"\n#line 1\nexport module a.b;\n");
  EXPECT_THAT(unit.value().header, testing::HasSubstr("int added;\n"));
}

TEST(ModuleUnit, AVariableOfATypeNamedModuleMakesNone) {
  EXPECT_FALSE(as_module_unit("#include \"types.h\"\nmodule instance;\n", "added.h"));
  EXPECT_FALSE(as_module_unit("struct module {};\nmodule instance;\n", "added.h"));
}

}  // namespace
}  // namespace dft::annotate
