// The patterns that stand for many paths, and the table of files past its limit.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "report/analysis/file_groups.h"
#include "report/profile/file_patterns.h"

namespace dft::report {
namespace {

using Texts = std::vector<std::string>;

// Each process reads 10 bytes of each of its paths, in 1 ns.
FileTable table_of_readers(const std::vector<Texts>& processes) {
  FileTable merged;
  for (std::size_t process = 0; process < processes.size(); ++process) {
    FileTable table;
    for (const std::string& path : processes[process]) {
      table[table.add(path)].costs[{0, Operation::read}] += {1, 1, 10};
    }
    table.finish_process(1);
    merged.merge(table, {}, process);
  }
  merged.finish();
  return merged;
}

// "PATH COUNT BYTES PROCESSES" for each group.
Texts rows_of_groups(const FileTable& table) {
  Texts rows;
  for (const FileGroup& group : group_files(table)) {
    rows.push_back(fmt::format("{} {} {} {}", group.sum.path, group.sum.count,
                               group.sum.total_cost().bytes, group.processes));
  }
  return rows;
}

Texts hashed_chunks(std::size_t count) {
  constexpr std::uint64_t scrambler = 0x9e3779b97f4a7c15;
  Texts paths;
  for (std::size_t index = 0; index < count; ++index) {
    paths.push_back(fmt::format("/run7/{}.{:016x}.partial", index, (index + 1) * scrambler));
  }
  return paths;
}

TEST(FilePatterns, PutOneStarForEachNumberHashAndUuid) {
  const std::pair<const char*, const char*> cases[] = {
      {"/out/step12/part-003.dat", "/out/step*/part-*.dat"},
      {"/c/4/32.50ab2b618a5e4892a59e3e854667f57b.partial", "/c/*/*.*.partial"},
      {"/part-7-F81D4FAE-7dec-11d0-a765-00a0c91e6bf6.parquet", "/part-*-*.parquet"},
      {"/ckpt_ab03f9cd/chunk3fa9c0de77ab12cd", "/ckpt_*/chunk*"},
      {"/data20240101/file0000000000000001", "/data*/file*"},
      {"/face/added.def", "/face/added.def"},
  };
  for (const auto& [path, pattern] : cases) {
    EXPECT_EQ(numbered_pattern(path), pattern);
    EXPECT_EQ(numbered_pattern(pattern), pattern);
  }
}

TEST(FilePatterns, GroupTemporaryNamesButNotWords) {
  Texts paths;
  for (const char* random :
       {"aB3xYz", "Qw9ert", "zzTopk", "k2Lm4n", "PPqrsw", "hjkuyt", "7uIoLp", "mNbV1x", "x0x0x0"}) {
    paths.push_back(fmt::format("/run7/out.{}", random));
    paths.push_back(fmt::format("/run7/cc{}.s", random));
    paths.push_back(fmt::format("/tmp/tmp{}_{}/data", random, random[0]));
  }
  for (const char* word :
       {"energy", "stress", "strain", "forces", "charge", "volume", "radius", "length"}) {
    paths.push_back(fmt::format("/run7/{}.csv", word));
  }
  const Texts rows = rows_of_groups(table_of_readers({paths}));
  EXPECT_EQ(rows.size(), 3 + 8);
  EXPECT_THAT(rows, testing::IsSupersetOf({"/run7/out.* 9 90 1", "/run7/cc*.s 9 90 1",
                                           "/tmp/tmp*/data 9 90 1", "/run7/energy.csv 1 10 1"}));
}

TEST(FullFileTable, KeepsAnInputWholeThatOneProcessOpensLate) {
  const Texts inputs{"/in7/day0.nc", "/in7/day1.nc"};
  Texts worker = hashed_chunks(FileTable::most_files + 500);
  worker.insert(worker.end(), inputs.begin(), inputs.end());
  const FileTable table = table_of_readers({inputs, worker});
  EXPECT_THAT(rows_of_groups(table),
              testing::ElementsAre("/run7/*.*.partial 20500 205000 1", "/in7/day*.nc 2 40 2"));
  EXPECT_EQ(table[0].path, inputs[0]);
  EXPECT_EQ(table[0].total_cost().bytes, 20);
}

TEST(FullFileTable, CountsOnceAFileThatOneProcessListsAndAnotherPools) {
  const Texts forwards = hashed_chunks(FileTable::most_files + 500);
  const FileTable table = table_of_readers({forwards, {forwards.rbegin(), forwards.rend()}});
  EXPECT_THAT(rows_of_groups(table), testing::ElementsAre("/run7/*.*.partial 20500 410000 2"));
  for (const File& file : table.files()) {
    ASSERT_EQ(file.total_cost().bytes, 20 * file.count) << file.path;
  }
}

TEST(FileKinds, OfAnInterpretersSettingsAreNotData) {
  EXPECT_EQ(File{"/home/me/venv/pyvenv.cfg"}.kind(), FileKind::library);
  EXPECT_EQ(File{"/home/me/conda/ssl/openssl.cnf"}.kind(), FileKind::system);
}

}  // namespace
}  // namespace dft::report
