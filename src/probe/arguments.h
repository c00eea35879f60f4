// dft-probe's command line: its options and help, and the rules for combining them. Only main.cpp
// includes this, since CLI11 is slow to compile.
#pragma once

#include <string>

#include "probe/check/check.h"
#include "probe/install/install.h"
#include "probe/run/plan.h"
#include "support/cli.h"
#include "support/kit.h"

namespace dft::probe {

enum class Subcommand { check, list, binary, run, install, vendor };

struct Arguments {
  Subcommand subcommand = Subcommand::check;
  LocateOptions locate;
  CheckOptions check;
  installer::InstallOptions install;
  RunOptions run;
  std::string binary;
  std::string vendor_project = ".";
  bool json = false;
  // As they were typed. complete_arguments puts them into the options above.
  Words languages;
  double timeout = default_timeout.count();
};

// An unset shell variable must not pass for the default.
inline CLI::Validator filled() {
  return {[](const std::string& value) { return value.empty() ? "it is empty" : ""; }, ""};
}

inline void add_locate_options(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--root", arguments.locate.root,
                  "Use the DFTracer in this prefix, venv or site-packages folder")
      ->type_name("DIR")
      ->check(filled());
  // This is for `python -m dft_probe`, so the empty group hides it from the help.
  command.add_option("--root-origin", arguments.locate.root_origin)->group("");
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

inline void add_check_options(CLI::App& app, Arguments& arguments) {
  auto& check = arguments.check;
  app.add_option("--lang", arguments.languages, "The languages to check (default: c,c++)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember({"c", "c++"}, CLI::ignore_case).description(""))
      ->type_name("LIST");
  app.add_option("--cc", check.cc, "The C compiler (default: $CC, else cc; with --launcher, mpicc)")
      ->type_name("CMD");
  app.add_option("--cxx", check.cxx,
                 "The C++ compiler (default: $CXX, else the C compiler's partner)")
      ->type_name("CMD");
  app.add_option("--require", check.require, "Fail unless DFTracer records these calls: mpi, hdf5")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember(io_features, CLI::ignore_case).description(""))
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

inline void add_run_options(CLI::App& run, Arguments& arguments) {
  run.add_option("--out", arguments.run.out,
                 "The folder for the traces (default: a new traces/run-N)")
      ->type_name("DIR")
      ->check(filled());
  run.add_option("--source", arguments.run.report.sources,
                 "Then show dft-report's report, with this source tree's coverage")
      ->type_name("DIR")
      ->allow_extra_args(false)
      ->check(filled());
  run.add_option("--html", arguments.run.report.html,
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

inline void add_install_options(CLI::App& install, installer::InstallOptions& options) {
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
      ->transform(CLI::IsMember(io_features, CLI::ignore_case).description(""))
      ->type_name("LIST");
  add("--cc", options.survey.cc, "CMD",
      "MPI's C wrapper (default: $MPICC, else the first of $CC, mpicc and cc)");
  add("--cxx", options.survey.cxx, "CMD", "The C++ compiler (default: the C compiler's partner)");
  add("--sdist", options.sdist, "FILE",
      "DFTracer's source release (default: download it with pip)");
  add("--launcher", options.launcher, "CMD",
      "Start the test program with this, such as \"srun -n 1\"");
}

inline void define_command_line(CLI::App& app, Arguments& arguments) {
  const auto add = [&](Subcommand which, const char* name, const char* description) {
    CLI::App* command = app.add_subcommand(name, description);
    return command->callback([&arguments, which] { arguments.subcommand = which; });
  };
  app.require_subcommand(0, 1);
  auto* list = add(Subcommand::list, "list",
                   "List every DFTracer candidate, and why it is taken or rejected");
  auto* binary = add(Subcommand::binary, "binary",
                     "Audit a finished program or shared library without running it");
  auto* run =
      add(Subcommand::run, "run", "Run a command with tracing set up, then check its traces");
  auto* install = add(Subcommand::install, "install",
                      "Build a DFTracer that records this machine's MPI-IO and HDF5 calls");
  auto* vendor =
      add(Subcommand::vendor, "vendor",
          "Copy what the build system of a project needs into it, and print the lines to add");

  for (auto* command : {&app, list, run}) add_locate_options(*command, arguments);
  add_check_options(app, arguments);
  binary->add_option("FILE", arguments.binary, "The program or shared library")
      ->required()
      ->type_name("");
  add_run_options(*run, arguments);
  add_install_options(*install, arguments.install);
  vendor
      ->add_option("PROJECT", arguments.vendor_project,
                   "The project's top folder (default: this one)")
      ->type_name("");
  for (auto* command : {&app, list, binary, run, install, vendor}) {
    add_json_flag(*command, arguments.json);
  }
  // complete_arguments refuses them, with better advice than CLI11's.
  app.allow_extras();

  const std::string statuses =
      "Exit status: 0 fine, 1 a fault was found, 2 wrong usage or unreadable input.";
  app.footer("CPPFLAGS, CFLAGS, CXXFLAGS, LDFLAGS and LIBS are used as make uses them.\n" +
             statuses);
  run->footer(
      "Example: dft-probe run --source . --html report.html -- mpirun -n 2 ./app\n"
      "Exit status: the command's if it fails; "
      "else 0, or 1 if a trace is missing or cut; 2 wrong usage.");
  for (auto* command : {list, binary, install, vendor}) command->footer(statuses);
}

// Returns the number of words before the command of `run`, or all of them if there is none. That
// command is not for CLI11, which would split "[a,b]" and drop a second "--".
inline int own_word_count(const CLI::App& app, int argc, char** argv) {
  const CLI::App* run = app.get_subcommand("run");
  const CLI::App* current = &app;
  for (int index = 1; index < argc; ++index) {
    const std::string word = argv[index];
    if (word != "--" && starts_with(word, "-")) {
      const CLI::Option* option = current->get_option_no_throw(word);
      const bool takes_value = option != nullptr && option->get_items_expected_min() > 0;
      if (takes_value) ++index;
    } else if (current == run) {
      return index;
    } else if (word == run->get_name()) {
      current = run;
    } else {
      break;
    }
  }
  return argc;
}

inline void require_valid_run(const Arguments& arguments) {
  const RunOptions& run = arguments.run;
  const LocateOptions& locate = arguments.locate;
  if (run.command.empty() && !run.settings_only) {
    throw InputError(DiagnosticId::usage, "there is no command to run",
                     "write: dft-probe run -- mpirun -n 2 ./app");
  }
  const bool names_install =
      !locate.root.empty() || !locate.python.empty() || !locate.project.empty();
  if (names_install && !run.preload) {
    throw InputError(DiagnosticId::usage,
                     "a linked program uses the DFTracer that it was linked with",
                     "add --preload, or leave out --root, --python and --project");
  }
  if (run.report.wanted() && (arguments.json || run.settings_only)) {
    throw InputError(DiagnosticId::usage,
                     "--source and --html go with neither --json nor --print-env",
                     "run dft-report afterwards");
  }
}

inline void require_valid_arguments(const CLI::App& app, const Arguments& arguments) {
  if (const Words extra = app.remaining(); !extra.empty()) {
    throw InputError(DiagnosticId::usage, "unknown argument " + extra.front(),
                     "the commands are list, binary, run, install and vendor; "
                     "name a DFTracer with --root; see dft-probe --help");
  }
  const bool is_timeout_valid = arguments.timeout >= 0.01 && arguments.timeout <= 1e6;
  if (!is_timeout_valid) {
    throw InputError(DiagnosticId::usage,
                     "--timeout takes a number of seconds from 0.01 to 1000000",
                     "see dft-probe --help");
  }
  if (!arguments.locate.root.empty() && !arguments.locate.python.empty()) {
    throw InputError(DiagnosticId::usage, "--root and --python each name an install",
                     "give only one of them");
  }
  if (arguments.subcommand == Subcommand::run) require_valid_run(arguments);
}

// Follows parsing. `rest` holds the words that CLI11 did not get. Throws an InputError for wrong
// usage.
inline void complete_arguments(const CLI::App& app, Words rest, Arguments& arguments) {
  if (!rest.empty() && rest.front() == "--") rest.erase(rest.begin());
  arguments.run.command = std::move(rest);
  require_valid_arguments(app, arguments);

  arguments.locate.dft_config = kit_command("dft-config").string();
  arguments.locate.timeout = timeout_in_seconds(arguments.timeout);
  arguments.check.locate = arguments.locate;
  for (const std::string& name : arguments.languages) {
    arguments.check.languages.push_back(language_named(name));
  }
  arguments.run.locate = arguments.locate;
  arguments.run.output_to_stderr = arguments.json;
  arguments.install.dft_config = arguments.locate.dft_config;
}

}  // namespace dft::probe
