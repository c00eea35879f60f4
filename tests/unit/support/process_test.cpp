#include "support/process.h"

#include <gmock/gmock.h>

#include <csignal>

namespace dft {
namespace {

Command shell(const char* script) { return Command({"sh", "-c", script}); }

TEST(Process, CapturesBothStreamsBeyondThePipesSize) {
  const auto result =
      run_captured(shell("head -c 300000 /dev/zero >&2; head -c 200000 /dev/zero; cat; exit 3"));
  EXPECT_EQ(result.out.size(), 200000U);
  EXPECT_EQ(result.err.size(), 300000U);
  EXPECT_EQ(result.shell_status(), 3);
}

TEST(Process, TakesTheWholeEnvironmentAndADirectory) {
  Command command({"env"});
  command.environment = Environment{{"ONLY", "a b"}};
  EXPECT_EQ(run_captured(command).out, "ONLY=a b\n");
  command.argv = {"pwd"};
  command.directory = "/";
  EXPECT_EQ(run_captured(command).out, "/\n");
}

TEST(Process, TellsTheEndingsApart) {
  EXPECT_EQ(run_captured(Command({"no-such-command"})).shell_status(), 127);
  EXPECT_EQ(run_attached(Command({"/"})).shell_status(), 126);
  EXPECT_EQ(run_attached(shell("kill $$")).shell_status(), 128 + SIGTERM);
  auto silent = shell("exec >&- 2>&-; sleep 600");
  silent.timeout = std::chrono::milliseconds(50);
  EXPECT_EQ(run_captured(silent).ending, Ending::timed_out);
}

TEST(Process, DoesNotWaitForAGrandchildThatHoldsThePipe) {
  auto command = shell("sleep 600 & echo done");
  command.timeout = std::chrono::seconds(60);
  const auto result = run_captured(command);
  EXPECT_TRUE(result.ok());
  EXPECT_EQ(result.out, "done\n");
}

}  // namespace
}  // namespace dft
