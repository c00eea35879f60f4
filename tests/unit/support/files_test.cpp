#include "support/files.h"

#include <gtest/gtest.h>

#include "support/diagnostic.h"

namespace dft {

TEST(Files, WritingKeepsPermissionsAndLinksAndLeavesNoDraft) {
  namespace fs = std::filesystem;
  const TemporaryFolder folder("files");
  const auto file = folder.path() / "file";
  const auto link = folder.path() / "link";
  write_file(file, "old");
  fs::permissions(file, fs::perms::owner_all);
  fs::create_symlink("file", link);

  write_file(link, "new");

  EXPECT_EQ(read_file(file), "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_all);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

TEST(Files, ReadingRefusesFoldersMissingFilesAndFilesPastTheLimit) {
  const TemporaryFolder folder("files");
  write_file(folder.path() / "file", "12345");
  EXPECT_THROW(read_file(folder.path()), InputError);
  EXPECT_THROW(read_file(folder.path() / "missing"), InputError);
  EXPECT_THROW(read_file(folder.path() / "file", 4), InputError);
  EXPECT_EQ(read_file(folder.path() / "file", 5), "12345");
}

TEST(Files, AFullDeviceIsAnError) { EXPECT_THROW(write_file("/dev/full", "text"), InputError); }

}  // namespace dft
