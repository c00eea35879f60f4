#include "probe/launcher.h"

#include <gmock/gmock.h>

namespace dft::probe {
namespace {

std::size_t ranks_of(std::string_view line) {
  const auto argv = split_command(line);
  return rank_count(argv, find_launcher(argv)).value_or(0);
}

std::string delivered(std::string_view line, const Environment& environment = {}) {
  const auto argv = split_command(line);
  return shell_join(deliver(argv, find_launcher(argv), {{{"A", "1"}}, {{"P", "2"}}}, environment).argv);
}

TEST(Launcher, CountsRanksOnlyWhereItIsSure) {
  EXPECT_EQ(ranks_of("mpirun.openmpi --bind-to none -np 4 true -n 9"), 4U);
  EXPECT_EQ(ranks_of("time srun -N2 -n16 true"), 16U);
  EXPECT_EQ(ranks_of("mpirun.openmpi --map-by true --mca a true -n 5 true"), 5U);
  EXPECT_EQ(ranks_of("srun --ntasks=8 true"), 8U);
  EXPECT_EQ(ranks_of("flux run -n 3 true"), 3U);
  EXPECT_EQ(ranks_of("srun true -n 9"), 0U);
  EXPECT_EQ(ranks_of("srun -n 1 true : -n 2 false"), 3U);
  EXPECT_EQ(ranks_of("srun -n 1 true : false"), 0U);
  EXPECT_EQ(ranks_of("head -n 2"), 0U);
}

TEST(Launcher, EachKindGetsItsOwnFlags) {
  EXPECT_EQ(delivered("mpirun.openmpi true : false"), "mpirun.openmpi -x A -x P=2 true : -x A -x P=2 false");
  EXPECT_EQ(delivered("mpirun.openmpi --mca mca_base_env_list X true"),
            "mpirun.openmpi --mca mca_base_env_list 'X;A;P=2' true");
  EXPECT_EQ(delivered("mpirun.mpich true"), "mpirun.mpich -genv A 1 -genv P 2 true");
  EXPECT_EQ(delivered("flux run -n2 true"), "flux run --env=P=2 -n2 true");
  EXPECT_EQ(delivered("srun -J test -n 2 true"), "srun -J test -n 2 /usr/bin/env P=2 true");
  EXPECT_EQ(delivered("srun -l true", {{"SLURM_EXPORT_ENV", "NONE"}}), "srun -l /usr/bin/env A=1 P=2 true");
  EXPECT_EQ(delivered("true"), "true");
}

}  // namespace
}  // namespace dft::probe
