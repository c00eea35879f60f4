#include <csignal>

#include "probe/arguments.h"
#include "probe/render.h"
#include "support/cli.h"

namespace dft::probe {
namespace {

template <typename Result>
int show(const Result& result, const Arguments& arguments) {
  if (arguments.json) {
    print(stdout, to_json_text(result));
  } else {
    print(stdout, to_text(result, Style::of(stdout)));
    print(result.diagnostics);
  }
  return has_error(result.diagnostics) ? exit_fault : exit_fine;
}

int install_command(const Arguments& arguments) {
  // Progress that is piped into `head` must not leave the build folder behind.
  catch_interrupt(SIGPIPE);
  // The counter is only for a terminal, where the next line overwrites it.
  const std::string erase = is_terminal(stderr) ? "\r\033[K" : "";
  installer::InstallProgress progress;
  progress.say = [&](const std::string& line) { print(stderr, erase + printable(line) + "\n"); };
  progress.count = [&](const std::string& counter) {
    if (!erase.empty()) print(stderr, erase + "  " + counter);
  };
  const auto installation = installer::install_dftracer(arguments.install, progress);
  print(stderr, erase);
  return show(installation, arguments);
}

void announce_wait(const Words& processes) {
  const std::string names = join(first_few(processes), ", ");
  print(stderr, "the command has ended; waiting for " + printable(names) + "\n");
}

int trace_command(const Arguments& arguments) {
  const RunPlan plan = plan_run(arguments.run);
  throw_if_interrupted();
  if (!plan.folder || arguments.run.settings_only) return show(plan, arguments);
  if (!arguments.json) print(plan.diagnostics);

  const RunResult run = execute(plan, announce_wait);
  if (arguments.json) {
    print(stdout, to_json_text(run, plan));
  } else {
    print(stderr, to_text(run, plan, Style::of(stderr)));
  }
  // We end as the command did, so that a shell's loop stops at Ctrl-C.
  if (run.command.ending == Ending::signalled) throw Interrupted{run.command.code};
  return run.exit_status();
}

int dispatch(const Arguments& arguments) {
  switch (arguments.subcommand) {
    case Subcommand::list:
      return show(list_installs(arguments.locate), arguments);
    case Subcommand::binary:
      return show(audit_binary(arguments.binary), arguments);
    case Subcommand::run:
      return trace_command(arguments);
    case Subcommand::install:
      return install_command(arguments);
    case Subcommand::vendor:
      return show(vendor::vendor_into(arguments.vendor_project, kit_data_folder()), arguments);
    case Subcommand::check:
      break;
  }
  return show(check(arguments.check), arguments);
}

}  // namespace
}  // namespace dft::probe

int main(int argc, char** argv) {
  using namespace dft;
  CLI::App app(
      "Prove that DFTracer works: "
      "locate it, then compile, link, load and run a test program, and read its trace.",
      "dft-probe");
  probe::Arguments arguments;
  probe::define_command_line(app, arguments);
  const int own_words = probe::own_word_count(app, argc, argv);

  catch_interrupts();
  try {
    return run_command(app, own_words, argv, arguments.json, [&] {
      probe::complete_arguments(app, probe::Words(argv + own_words, argv + argc), arguments);
      return probe::dispatch(arguments);
    });
  } catch (const Interrupted& interrupted) {
    std::fflush(stdout);
    die_by_signal(interrupted.signal);
  }
}
