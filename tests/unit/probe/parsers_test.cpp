#include <gmock/gmock.h>

#include <random>

#include "probe/base/results.h"
#include "probe/base/toolchain.h"
#include "probe/binary/unresolved.h"
#include "probe/locate/locate.h"
#include "support/files.h"

namespace dft::probe {
namespace {

using testing::ElementsAre;

std::string random_text(std::mt19937& random, const Words& pieces, unsigned most) {
  std::string text;
  for (auto count = random() % most; count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}

TEST(SplitCommand, HonoursQuotesAndExpandsNothing) {
  EXPECT_THAT(split_command(" ccache\t'my cc' -DA=\"x \\\" \\y\" a\\ b '' $HOME *\r\n"),
              ElementsAre("ccache", "my cc", "-DA=x \" \\y", "a b", "", "$HOME", "*"));
  EXPECT_THROW(split_command("cc 'open"), InputError);
}

TEST(SplitCommand, ReadsBackWhatWasQuotedAsTheShellDoes) {
  std::mt19937 random(1);
  Words words;
  std::string expected;
  for (int round = 0; round < 500; ++round) {
    words.push_back(random_text(
        random, {"a", " ", "'", "\"", "\\", "$", "`", "\n", "é", "*", "~", "#", ";"}, 8));
    expected += "<" + words.back() + ">";
  }
  EXPECT_EQ(split_command(shell_join(words)), words);
  EXPECT_EQ(run_captured(Command({"sh", "-c", "printf '<%s>' " + shell_join(words)})).out,
            expected);
}

TEST(Toolchain, FindsTheCxxPartner) {
  EXPECT_EQ(cxx_partner("/opt/gcc/bin/mpicc.mpich"), "/opt/gcc/bin/mpicxx.mpich");
  EXPECT_EQ(cxx_partner("aarch64-linux-gnu-gcc-12"), "aarch64-linux-gnu-g++-12");
  EXPECT_EQ(cxx_partner("/opt/gcc/bin/cc"), "");
}

TEST(Description, KeepsEachFlagWhole) {
  const auto install =
      parse_description("core=/a b/c.so\ncflag=-I/a b\ncflag=-DX=1\nfeatures=mpi hdf5\nnew=1\n")
          .install.value_or(Install());
  EXPECT_EQ(install.core, "/a b/c.so");
  EXPECT_THAT(install.cflags, ElementsAre("-I/a b", "-DX=1"));
  EXPECT_THAT(install.features, ElementsAre("mpi", "hdf5"));
}

TEST(LoaderOutput, GivesLibrariesAndVersions) {
  LoadMap map;
  parse_loader_output(
      "./a: /old (1)/libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by /x "
      "(2)/libc1.so)\n"
      "./a: /lib/libz.so.1: weak version `Z' not found (required by ./a)\n"
      "\tlinux-vdso.so.1 (0x00007ffc)\n\tliba.so => /my (0x libs/liba.so (0x00007f)\n\tlibb.so => "
      "not found\n"
      "\tlibb.so => not found\n\t/lib64/ld.so (0x00007f)\n",
      map);
  ASSERT_EQ(map.libraries.size(), 3U);
  EXPECT_EQ(map.libraries[0].file.path, "/my (0x libs/liba.so");
  EXPECT_EQ(map.libraries[1].name + map.libraries[1].file.path, "libb.so");
  EXPECT_THAT(map.missing_versions,
              ElementsAre(testing::FieldsAre("GLIBCXX_3.4.30", "/old (1)/libstdc++.so.6",
                                             "/x (2)/libc1.so")));
}

TEST(LoaderOutput, SearchesLeaveOutCpuSubfolders) {
  const auto searches = parse_searches(
      " 7:\tfind library=liba.so [0]; searching\n"
      " 7:\t search "
      "path=/a/glibc-hwcaps/x86-64-v3:/a/tls/x86_64:/a:/b/sub/tls:/b/sub:/b\t\t(RUNPATH from file "
      "./app)\n"
      " 7:\t  trying file=/a/liba.so\n 7:\t search cache=/etc/ld.so.cache\n");
  ASSERT_EQ(searches.size(), 1U);
  EXPECT_THAT(
      searches[0].steps,
      ElementsAre(testing::FieldsAre("RUNPATH from file ./app", ElementsAre("/a", "/b/sub", "/b")),
                  testing::FieldsAre("cache", ElementsAre("/etc/ld.so.cache"))));
  EXPECT_THAT(searches[0].tried, ElementsAre("/a/liba.so"));
}

TEST(LoaderOutput, AnyTextIsSurvived) {
  std::mt19937 random(2);
  const Words pieces{"\t",
                     "\n",
                     " => ",
                     "not found",
                     " (0x",
                     ")",
                     ": version `",
                     "' not found",
                     "undefined symbol: ",
                     "/a",
                     ":",
                     "\tfind library=",
                     "\t search path=",
                     "\t\t(",
                     "=",
                     "core",
                     "error"};
  for (int round = 0; round < 3000; ++round) {
    const auto text = random_text(random, pieces, 20);
    LoadMap map;
    EXPECT_NO_THROW(parse_loader_output(text, map); parse_searches(text); parse_description(text))
        << text;
  }
}

TEST(LoadMap, AChainEndsEvenInACycle) {
  LoadMap map;
  map.libraries = {{"a", {}}, {"b", {}}};
  map.libraries[0].file.needed = {"b"};
  map.libraries[1].file.needed = {"a"};
  EXPECT_THAT(map.chain_to("b"), testing::EndsWith("a -> b"));
}

TEST(Evidence, StartsAtTheFirstErrorOfLongOutput) {
  ProcessResult result;
  for (int line = 0; line < 100; ++line) {
    result.err += line == 40 ? "x.c: error: this\n" : "noise\n";
  }
  const auto evidence = command_evidence(Command({"cc", "a b"}), result);
  EXPECT_EQ(evidence.front(), "$ cc 'a b'");
  EXPECT_EQ(evidence.at(1), "x.c: error: this");
  EXPECT_EQ(evidence.back(), "(48 more lines)");
}

TEST(ElfFile, EveryCutIsSeenAndDamageIsSurvived) {
  const TemporaryFolder folder("elf-test");
  const auto path = (folder.path() / "copy").string();
  const auto whole = read_file(find_program("true").value_or(""));
  write_file(path, whole);
  ASSERT_EQ(read_elf(path).kind, ElfKind::program);
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    const auto size = 4 + random() % (round < 100 ? 200 : whole.size() - 4);
    write_file(path, whole.substr(0, size));
    EXPECT_EQ(read_elf(path).kind, ElfKind::cut) << size;
    // The headers and tables lie at the two ends.
    auto damaged = whole;
    for (int change = 0; change < 40; ++change) {
      const auto offset = 4 + random() % 2000;
      damaged[change % 2 == 0 ? offset : whole.size() - offset] = static_cast<char>(random());
    }
    write_file(path, damaged);
    EXPECT_NO_THROW(read_elf(path); has_hidden_function(path, "finalize"));
  }
}

}  // namespace
}  // namespace dft::probe
