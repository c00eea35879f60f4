#include "support/kit.h"

#include <gtest/gtest.h>

#include "support/files.h"

namespace dft {
namespace {

class CommandFolder : public testing::Test {
 protected:
  using Path = std::filesystem::path;

  Path file(const Path& name) const {
    std::filesystem::create_directories((top / name).parent_path());
    write_file(top / name, "");
    return top / name;
  }
  Path link(const Path& name, const Path& target) const {
    std::filesystem::create_directories((top / name).parent_path());
    std::filesystem::create_symlink(target, top / name);
    return top / name;
  }
  void install(const Path& prefix) const {
    file(prefix / "bin/dft-config");
    file(prefix / "share/dftracer-kit/LICENSE");
  }

  TemporaryFolder folder{"kit-test"};
  Path top = std::filesystem::canonical(folder.path());
};

TEST_F(CommandFolder, IsTheRealFilesEvenIfALinkLiesInAnotherInstall) {
  install("new");
  install("old");
  const auto real = file("new/bin/dft-probe");
  EXPECT_EQ(find_command_folder(link("old/bin/dft-probe", real), real), top / "new/bin");
}

TEST_F(CommandFolder, IsTheInstallBetweenAUsersLinkAndAStore) {
  install("venv");
  const auto real = file("store/scripts/dft-probe");
  link("venv/bin/dft-probe", real);
  EXPECT_EQ(find_command_folder(link("home/bin/probe", "../../venv/bin/dft-probe"), real),
            top / "venv/bin");
}

TEST_F(CommandFolder, IsTheRealFilesIfNoInstallIsOnTheWay) {
  const auto real = file("alone/dft-probe");
  EXPECT_EQ(find_command_folder(link("loop", "loop"), real), top / "alone");
  EXPECT_EQ(find_command_folder(top / "gone/dft-probe", real), top / "alone");
}

}  // namespace
}  // namespace dft
