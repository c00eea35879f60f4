#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "probe/install/install.h"
#include "probe/render.h"
#include "probe/run/reporting.h"
#include "probe/vendor/vendor.h"
#include "report/output/document.h"
#include "report/output/text.h"
#include "report/sources.h"
#include "support/cli.h"
#include "support/files.h"

namespace {

using namespace dft;
using namespace dft::probe;

struct Arguments {
  CheckOptions check;
  installer::InstallOptions install;
  RunOptions run;
  ReportOptions report;
  LocateOptions locate;
  Words languages;
  double timeout = 120;
  std::string binary;
  std::string vendor_project = ".";
  bool json = false;
};

// An unset shell variable must not pass for the default.
CLI::Validator filled() {
  return {[](const std::string& value) { return value.empty() ? "it is empty" : ""; }, ""};
}

void add_locate_options(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--root", arguments.locate.root,
                  "Use the DFTracer in this prefix, venv or site-packages folder")
      ->type_name("DIR")
      ->check(filled());
  command
      .add_option("--python", arguments.locate.python,
                  "Use the DFTracer that this interpreter would import")
      ->type_name("EXE")
      ->check(filled());
  command
      .add_option("--project", arguments.locate.project,
                  "The project whose .venv or venv is searched")
      ->type_name("DIR");
}

void add_check_options(CLI::App& app, Arguments& arguments) {
  auto& check = arguments.check;
  app.add_option("--lang", arguments.languages, "The languages to check (default: c,c++)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"c", "c++"}, CLI::ignore_case).description(""))
      ->type_name("LIST");
  app.add_option("--cc", check.cc, "The C compiler (default: $CC, else cc; with --launcher, mpicc)")
      ->type_name("CMD");
  app.add_option("--cxx", check.cxx,
                 "The C++ compiler (default: $CXX, else the C compiler's partner)")
      ->type_name("CMD");
  app.add_option("--require", check.require, "Fail unless DFTracer records these calls: mpi, hdf5")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember({"mpi", "hdf5"}, CLI::ignore_case).description(""))
      ->type_name("LIST");
  app.add_option("--launcher", check.launcher,
                 "Run the check as an MPI job, such as \"mpirun -n 2\" or \"srun -N 2\"")
      ->type_name("CMD")
      ->check(filled());
  app.add_option("--work-dir", check.work_dir,
                 "Where to build (default: $TMPDIR; with --launcher, here)")
      ->type_name("DIR");
  app.add_flag("--keep", check.keep, "Keep the test program and its traces");
  app.add_option("--timeout", arguments.timeout, "The limit for each step (default: 120)")
      ->type_name("SECONDS");
}

void add_run_options(CLI::App& run, Arguments& arguments) {
  run.add_option("--out", arguments.run.out,
                 "The folder for the traces (default: a new traces/run-N)")
      ->type_name("DIR")
      ->check(filled());
  run.add_option("--source", arguments.report.sources,
                 "Then show dft-report's report, with this source tree's coverage")
      ->type_name("DIR")
      ->allow_extra_args(false)
      ->check(filled());
  run.add_option("--html", arguments.report.html,
                 "Then show that report, and write its page with a flame graph")
      ->type_name("FILE")
      ->check(filled());
  run.add_flag("--preload", arguments.run.preload,
               "Also trace the I/O of programs that are not linked with DFTracer");
  auto* every_call =
      run.add_flag("--every-call", arguments.run.every_call,
                   "Record each call, even frequent short ones that are otherwise counted");
  run.add_flag("--no-guard", arguments.run.no_guard,
               "Use DFTracer's own interceptors, which miss some I/O and can harm the program")
      ->excludes(every_call);
  run.add_flag("--print-env", arguments.run.settings_only,
               "Print the settings for a batch script, and run nothing");
  run.add_option("COMMAND", arguments.run.command, "The command, with its launcher if it has one")
      ->type_name("");
}

void add_install_options(CLI::App& install, installer::InstallOptions& options) {
  const auto add = [&install](const char* name, std::string& value, const char* type,
                              const char* description) {
    install.add_option(name, value, description)->type_name(type)->check(filled());
  };
  add("--prefix", options.prefix, "DIR",
      "A new folder to install in (default: one in the active environment)");
  install
      .add_option("--with", options.survey.with,
                  "What to record: mpi, hdf5 (default: whichever are found)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember({"mpi", "hdf5"}, CLI::ignore_case).description(""))
      ->type_name("LIST");
  add("--cc", options.survey.cc, "CMD",
      "MPI's C wrapper (default: $MPICC, else the first of $CC, mpicc and cc)");
  add("--cxx", options.survey.cxx, "CMD", "The C++ compiler (default: the C compiler's partner)");
  add("--sdist", options.sdist, "FILE",
      "DFTracer's source release (default: download it with pip)");
  add("--launcher", options.launcher, "CMD",
      "Start the test program with this, such as \"srun -n 1\"");
}

// Where the command of `run` starts. Its words are not for CLI11, which would split "[a,b]" and
// drop a second "--".
int own_word_count(const CLI::App& app, const CLI::App& run, int argc, char** argv) {
  const CLI::App* command = &app;
  for (int index = 1; index < argc; ++index) {
    const std::string word = argv[index];
    const bool is_option = word != "--" && starts_with(word, "-");
    if (!is_option && command == &run) return index;
    if (!is_option && word != run.get_name()) break;
    if (!is_option) command = &run;
    const auto* option = is_option ? command->get_option_no_throw(word) : nullptr;
    if (option != nullptr && option->get_items_expected_min() > 0) ++index;
  }
  return argc;
}

template <typename Result>
int show(const Result& result, bool json) {
  print(stdout, json ? to_json_text(result) : to_text(result, Style::of(stdout)));
  if (!json) print(result.diagnostics);
  return has_error(result.diagnostics) ? exit_fault : exit_fine;
}

int check_install(Arguments& arguments) {
  for (const auto& name : arguments.languages)
    arguments.check.languages.push_back(name.size() == 1 ? Language::c : Language::cxx);
  arguments.check.locate = arguments.locate;
  return show(check(arguments.check), arguments.json);
}

// The counter is for terminals, where the next line overwrites it.
int build_dftracer(Arguments& arguments) {
  catch_interrupt(
      SIGPIPE);  // Progress that is piped into `head` must not leave the build folder behind.
  const std::string erase = is_terminal(stderr) ? "\r\033[K" : "";
  installer::Progress progress;
  progress.say = [&](const std::string& line) { print(stderr, erase + printable(line) + "\n"); };
  progress.count = [&](const std::string& counter) {
    if (!erase.empty()) print(stderr, erase + "  " + counter);
  };
  arguments.install.dft_config = arguments.locate.dft_config;
  const auto installation = installer::install_dftracer(arguments.install, progress);
  print(stderr, erase);
  return show(installation, arguments.json);
}

int vendor_kit(const Arguments& arguments) {
  const auto outcome = vendor::vendor_into(arguments.vendor_project, kit_data_folder());
  print(stdout, arguments.json ? vendor::to_json_text(outcome) : vendor::to_text(outcome));
  if (!arguments.json) print(outcome.diagnostics);
  return has_error(outcome.diagnostics) ? exit_fault : exit_fine;
}

template <typename Work>
auto with_output_on_stderr(Work work) {
  const int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const auto restore = [](const int* descriptor) { dup2(*descriptor, STDOUT_FILENO); };
  const std::unique_ptr<const int, decltype(restore)> afterwards(&output, restore);
  return work();
}

// The traces are read once, for the report and for our own verdict.
report::Report build_run_report(const ReportOptions& options,
                                const std::vector<std::filesystem::path>& traces,
                                const trace::Progress& progress) {
  report::Request request{traces};
  request.merge_runs = true;  // The folder is this run's alone, even where its traces have no id.
  request.progress = progress;
  try {
    report::add_sources(options.sources, request);
  } catch (const InputError& error) {
    print({error.diagnostic()});
    print(stderr, "reporting without --source\n");
  }
  return report::build_report(request);
}

// Returns the status that dft-report would.
int show_report(const report::Report& report, const std::string& html) {
  const Style style = Style::of(stderr);
  print(stderr, report::verdict_text(report, style));
  print(report.diagnostics);
  print(stderr, report::details_text(report, false, style));
  try {
    if (!html.empty()) {
      write_file(html, report::html_report(report));
      print(stderr, "wrote " + printable(html) + "\n");
    }
  } catch (const InputError& error) {  // The command's own status must not be lost over this.
    print({error.diagnostic()});
    return exit_bad_input;
  }
  return report.complete() ? exit_fine : exit_fault;
}

// On standard error, since standard output is the command's. Where traces are lost, our verdict
// knows more of the cause than the report's.
int show_run(const Run& run, const ReportOptions& options,
             const std::optional<report::Report>& report) {
  if (!report || run.submitted || has_error(run.diagnostics()) ||
      run.result.ending != Ending::exited) {
    print(stderr, to_text(run, Style::of(stderr)));
    print(run.diagnostics());
    if (!options.html.empty()) print(stderr, printable(options.html) + " was not written\n");
    if (const auto next = next_step(run, options); !next.empty())
      print(stderr, "next: " + printable(next) + "\n");
    return run.exit_status();
  }
  print(run.findings);
  const int status = show_report(*report, options.html);
  print(stderr, "traces in " + printable(run.folder) + "\n");
  if (!run.result.ok()) print(stderr, to_text(run, Style::of(stderr)));
  return run.result.ok() ? status : run.exit_status();
}

void announce_wait(const Words& processes) {
  print(stderr,
        "the command has ended; waiting for " + printable(join(first_few(processes), ", ")) + "\n");
}

int trace_command(Arguments& arguments) {
  auto& options = arguments.run;
  if (options.command.empty() && !arguments.run.settings_only) {
    throw InputError(DiagnosticId::usage, "there is no command to run",
                     "write: dft-probe run -- mpirun -n 2 ./app");
  }
  if (!options.preload &&
      !(arguments.locate.root + arguments.locate.python + arguments.locate.project).empty()) {
    throw InputError(DiagnosticId::usage,
                     "a linked program uses the DFTracer that it was linked with",
                     "add --preload, or leave out --root, --python and --project");
  }
  if (arguments.report.wanted() && (arguments.json || options.settings_only)) {
    throw InputError(DiagnosticId::usage,
                     "--source and --html go with neither --json nor --print-env",
                     "run dft-report afterwards");
  }
  require_writable_page(arguments.report);
  print(find_absent_sources(arguments.report));
  options.locate = arguments.locate;
  const auto plan = plan_run(options);
  throw_if_interrupted();
  if (!arguments.json) print(plan.diagnostics);
  if (!plan.folder || arguments.run.settings_only) {
    print(stdout, arguments.json ? to_json_text(plan) : plan.folder ? to_text(plan) : "");
    if (plan.folder) plan.folder->keep();
    return plan.folder ? exit_fine : exit_fault;
  }
  std::optional<report::Report> report;
  const auto read_traces = [&](const std::vector<std::filesystem::path>& traces,
                               const trace::Progress& progress) {
    if (!arguments.report.wanted()) return trace::summarize(traces, progress);
    report = build_run_report(arguments.report, traces, progress);
    return report->processes();
  };
  const auto start = [&] { return execute(plan, announce_wait, read_traces); };
  // Under --json the command's output joins standard error, so that standard output is one
  // document.
  const auto run = arguments.json ? with_output_on_stderr(start) : start();
  if (arguments.json) print(stdout, to_json_text(run, plan));
  const int status = arguments.json ? run.exit_status() : show_run(run, arguments.report, report);
  if (run.result.ending == Ending::signalled) throw Interrupted{run.result.code};
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app(
      "Prove that DFTracer works: locate it, then compile, link, load and run a test program, and "
      "read its trace.",
      "dft-probe");
  app.require_subcommand(0, 1);
  Arguments arguments;
  auto* list =
      app.add_subcommand("list", "List every DFTracer candidate, and why it is taken or rejected");
  auto* binary =
      app.add_subcommand("binary", "Audit a finished program or shared library without running it");
  auto* run = app.add_subcommand("run", "Run a command with tracing set up, then check its traces");
  auto* install = app.add_subcommand(
      "install", "Build a DFTracer that records this machine's MPI-IO and HDF5 calls");
  auto* vendor = app.add_subcommand(
      "vendor",
      "Copy what the build system of a project needs into it, and print the lines to add");
  vendor
      ->add_option("PROJECT", arguments.vendor_project,
                   "The project's top folder (default: this one)")
      ->type_name("");
  for (auto* command : {&app, list, run}) add_locate_options(*command, arguments);
  add_check_options(app, arguments);
  binary->add_option("FILE", arguments.binary, "The program or shared library")
      ->required()
      ->type_name("");
  add_run_options(*run, arguments);
  add_install_options(*install, arguments.install);
  for (auto* command : {&app, list, binary, run, install, vendor})
    add_json_flag(*command, arguments.json);

  app.allow_extras();
  const std::string statuses =
      "Exit status: 0 fine, 1 a fault was found, 2 wrong usage or unreadable input.";
  app.footer("CPPFLAGS, CFLAGS, CXXFLAGS, LDFLAGS and LIBS are used as make uses them.\n" +
             statuses);
  run->footer(
      "Example: dft-probe run --source . --html report.html -- mpirun -n 2 ./app\nExit status: the "
      "command's if it "
      "fails; else 0, or 1 if a trace is "
      "missing or cut; 2 wrong usage.");
  for (auto* command : {list, binary, install, vendor}) command->footer(statuses);

  const int own_words = own_word_count(app, *run, argc, argv);
  const bool dashes = own_words < argc && argv[own_words] == std::string_view("--");
  const Words traced(argv + own_words + (dashes ? 1 : 0), argv + argc);

  catch_interrupts();
  try {
    return run_command(app, own_words, argv, arguments.json, [&] {
      arguments.run.command = traced;
      if (const auto extra = app.remaining(); !extra.empty()) {
        throw InputError(DiagnosticId::usage, "unknown argument " + extra.front(),
                         "the commands are list, binary, run, install and vendor; name a DFTracer "
                         "with --root; see "
                         "dft-probe --help");
      }
      if (!(arguments.timeout >= 0.01 && arguments.timeout <= 1e6)) {
        throw InputError(DiagnosticId::usage,
                         "--timeout takes a number of seconds from 0.01 to 1000000",
                         "see dft-probe --help");
      }
      if (!arguments.locate.root.empty() && !arguments.locate.python.empty()) {
        throw InputError(DiagnosticId::usage, "--root and --python each name an install",
                         "give only one of them");
      }
      arguments.locate.dft_config = kit_command("dft-config").string();
      arguments.locate.timeout =
          std::chrono::milliseconds(static_cast<long>(arguments.timeout * 1000));
      if (*list) return show(list_installs(arguments.locate), arguments.json);
      if (*binary) return show(audit_binary(arguments.binary), arguments.json);
      if (*install) return build_dftracer(arguments);
      if (*vendor) return vendor_kit(arguments);
      return *run ? trace_command(arguments) : check_install(arguments);
    });
  } catch (const Interrupted& interrupted) {
    std::fflush(stdout);
    die_by_signal(interrupted.signal);
  }
}
