// The command dft-annotate: it parses the arguments, runs one subcommand and prints its result.
#include <iostream>

#include "annotate/commands.h"
#include "annotate/compile/compile.h"
#include "annotate/compile/objects.h"
#include "annotate/render_json.h"
#include "annotate/render_text.h"
#include "support/cli.h"
#include "support/parallel.h"

namespace {

using namespace dft;
using namespace dft::annotate;

// dft-cc calls this subcommand with a compiler's arguments.
constexpr const char* compile_subcommand = "compile";

struct Arguments {
  Subcommand subcommand = Subcommand::check;
  Options options;
  bool json = false;
  bool sarif = false;
};

// Adds a subcommand that works on source files, with the options that all of those share.
CLI::App& add_source_command(CLI::App& app, Subcommand subcommand, const char* description,
                             Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(std::string(to_string(subcommand)), description);
  command.callback([&arguments, subcommand] { arguments.subcommand = subcommand; });
  command
      .add_option("PATH", arguments.options.paths,
                  "Source files, folders or a compile_commands.json (default: .)")
      ->type_name("");
  add_json_flag(command, arguments.json);
  return command;
}

CLI::Option* add_diff_flag(CLI::App& command, Options& options) {
  return command.add_flag("--diff", options.diff, "Print a patch, and write nothing");
}

void add_selection_options(CLI::App& command, Options& options) {
  const auto add_list = [&command](const char* name, std::vector<std::string>& values,
                                   const char* description) {
    return command.add_option(name, values, description)->allow_extra_args(false)->delimiter(',');
  };
  add_list("--only", options.only,
           "Select just these functions, however small: NAME or FILE:NAME, with wildcards")
      ->type_name("PATTERN");
  add_list("--exclude", options.exclude, "Leave these functions out")->type_name("PATTERN");
  add_list("--comp", options.comps, "Select only functions of these kinds: io, comm, mem, cpu")
      ->type_name("KIND")
      ->check(CLI::IsMember({"io", "comm", "mem", "cpu"}).description(""));
}

void add_check_options(CLI::App& check, Arguments& arguments) {
  Options& options = arguments.options;
  CLI::Option* fix =
      check.add_flag("--fix", options.fix, "Repair the faults that have one right repair");
  check.add_flag("--strict", options.strict, "Exit with status 1 for a warning too");
  CLI::Option* diff = add_diff_flag(check, options)->needs(fix);
  check.add_flag("--sarif", arguments.sarif, "Print a SARIF 2.1.0 document instead of text")
      ->excludes("--json")
      ->excludes(diff);
}

void add_source_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& check =
      add_source_command(app, Subcommand::check, "Check annotations against the rules", arguments);
  add_check_options(check, arguments);

  CLI::App& list = add_source_command(
      app, Subcommand::list, "List each function: annotated, selected, or why not", arguments);
  add_selection_options(list, arguments.options);

  CLI::App& apply = add_source_command(
      app, Subcommand::apply,
      "Annotate the selected functions, and give each program INIT and FINI", arguments);
  add_selection_options(apply, arguments.options);
  add_diff_flag(apply, arguments.options);

  CLI::App& remove =
      add_source_command(app, Subcommand::remove, "Take all annotations out", arguments);
  add_diff_flag(remove, arguments.options);
}

int run_compile(const std::vector<std::string>& words) {
  std::vector<Diagnostic> diagnostics;
  const int status = compile_annotated(read_compiler_call(words), diagnostics);
  print(diagnostics);
  return status;
}

// The link's arguments come on standard input, a line each: with response files, they may be too
// many for argv.
int run_before_link() {
  std::vector<std::string> link_arguments;
  for (std::string line; std::getline(std::cin, line);) link_arguments.push_back(line);
  print(refresh_objects(link_arguments));
  return exit_fine;
}

void print_result(const CommandResult& result, const Arguments& arguments) {
  const Subcommand subcommand = arguments.subcommand;
  if (arguments.json) {
    print(stdout, result_json(subcommand, result));
  } else if (arguments.sarif) {
    print(stdout, result_sarif(result));
  } else {
    const bool lists = subcommand == Subcommand::list;
    print(stdout, lists ? list_text(result, Style::of(stdout)) : result.patch);
    print(result.diagnostics);
    print(stderr, summary_text(subcommand, result, arguments.options));
  }
}

int run_on_sources(const Arguments& arguments) {
  const SharedThreads threads;
  try {
    // The result is left for the exit to reclaim. Freeing its many small parts, on one thread, adds
    // about 5% to the processor time of `check`. It is static so that leak checkers can reach it.
    static const CommandResult& result =
        *new CommandResult(run_subcommand(arguments.subcommand, arguments.options));
    print_result(result, arguments);
    return result.exit_status();
  } catch (const InputError& error) {
    if (arguments.sarif) print(stdout, failure_sarif(error.diagnostic()));
    throw;
  }
}

int run_rules() {
  print(stdout, rules_text());
  return exit_fine;
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Checks, adds and removes DFTracer annotations in C and C++ source", "dft-annotate");
  Arguments arguments;
  add_source_commands(app, arguments);
  const CLI::App* rules = app.add_subcommand("rules", "List the rules that check applies");
  // These two serve dft-cc. An empty group leaves them out of the help.
  const CLI::App* compile = app.add_subcommand(compile_subcommand)->group("");
  const CLI::App* before_link = app.add_subcommand("before-link")->group("");
  app.require_subcommand(1);
  app.footer(
      "Settings: .dft-annotate.toml at the top of the project.\n"
      "Exit status: 0 no error, 1 a fault was found, 2 wrong usage or unreadable input.");

  // The parser would split a compiler's argument that looks like a list, so for `compile` it sees
  // only the program's name and the subcommand.
  const bool compiles = argc > 1 && std::string_view(argv[1]) == compile_subcommand;
  const int parsed_count = compiles ? 2 : argc;
  return run_command(app, parsed_count, argv, arguments.json, [&]() -> int {
    if (compile->parsed()) return run_compile({argv + 2, argv + argc});
    if (before_link->parsed()) return run_before_link();
    if (rules->parsed()) return run_rules();
    return run_on_sources(arguments);
  });
}
