#include <gmock/gmock.h>

#include <random>

#include "dftracer/launchers.h"
#include "probe/base/words.h"
#include "probe/run/delivery.h"
#include "support/process.h"

namespace dft::probe {
namespace {

std::string awkward_text(std::mt19937& random) {
  const Words pieces{"a", " ",  ",",    "%",  "%2C", "+",  "=", ":",
                     "'", "\"", "$(b)", "\\", "\n",  "\t", "é", ";"};
  std::string text;
  for (auto count = random() % 8; count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}

TEST(Launchers, AreFoundByTheirProgramsNames) {
  EXPECT_STREQ(dftracer::find_launcher("mpirun.openmpi")->rank, "OMPI_COMM_WORLD_RANK");
  EXPECT_EQ(dftracer::find_launcher("oshrun"), dftracer::find_launcher("mpirun"));
  EXPECT_STREQ(dftracer::find_launcher("ibrun")->rank, "SLURM_PROCID");
  for (const char* other : {"", "run", "mpirun2", "srun sbatch"}) {
    EXPECT_EQ(dftracer::find_launcher(other), nullptr);
  }
}

TEST(Forwarding, AnyValueSurvivesTheShellOnTheOtherNode) {
  std::mt19937 random(4);
  for (int round = 0; round < 40; ++round) {
    const std::string value = awkward_text(random);
    const Delivery delivery{{{"LOST", value}, {"KEPT", "ours"}}, {{"LIST", "first"}}};
    const Environment users{{"OMPI_MCA_orte_launch_agent", "printenv LOST KEPT LIST"}};
    Command login(
        {"sh", "-c", deliver(delivery, DFT_FORWARDER, users).at("OMPI_MCA_orte_launch_agent")});
    EXPECT_THAT(login.argv.back(), testing::Not(testing::HasSubstr("=")));
    login.environment = Environment{{"KEPT", "theirs"}, {"LIST", "second"}};
    EXPECT_EQ(run_captured(login).out, value + "\ntheirs\nfirst:second\n");
  }
}

TEST(Forwarding, DeliveringTwiceListsAnItemOnce) {
  const Delivery delivery{{}, {{"LD_PRELOAD", "/kit/guard.so"}}};
  const auto twice =
      deliver(delivery, "/kit/f", deliver(delivery, "/kit/f", {{"LD_PRELOAD", "mine.so"}}));
  EXPECT_EQ(twice.at("LD_PRELOAD"), "/kit/guard.so:mine.so");
  EXPECT_EQ(twice.count("SLURM_DFT_NEXT_PROLOG"), 0);
}

TEST(Forwarding, JsrunsRanksGetThePreloadedLibraryBeforeTheUsersOwn) {
  const Delivery delivery{{}, {{"LD_PRELOAD", "/kit/guard.so"}}};
  const auto environment = deliver(delivery, "/kit/f", {{"OMPI_LD_PRELOAD_PREPEND", "mine.so"}});
  EXPECT_EQ(environment.at("OMPI_LD_PRELOAD_PREPEND"), "/kit/guard.so:mine.so");
}

TEST(Exports, AreUndoneUnlessTheUserHasChangedThemSince) {
  std::mt19937 random(5);
  for (int round = 0; round < 200; ++round) {
    const Environment before{{"CHANGED", awkward_text(random)}, {"SAME", awkward_text(random)}};
    Environment changed = before;
    changed["CHANGED"] = awkward_text(random);
    changed["NEW"] = awkward_text(random);
    changed = with_record_of_changes(changed, before);
    EXPECT_EQ(without_recorded_changes(changed), before);
    changed["NEW"] = "the user's";
    EXPECT_EQ(without_recorded_changes(changed).at("NEW"), "the user's");
  }
}

}  // namespace
}  // namespace dft::probe
