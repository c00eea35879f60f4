#include <iostream>

#include "annotate/commands.h"
#include "annotate/compile/compile.h"
#include "annotate/compile/objects.h"
#include "annotate/render_json.h"
#include "annotate/render_text.h"
#include "support/cli.h"

namespace {

using namespace dft;
using namespace dft::annotate;

struct Arguments {
  Options options;
  bool json = false;
  bool sarif = false;
};

CLI::App* add_source_command(CLI::App& app, const char* name, const char* description,
                             Arguments& arguments) {
  CLI::App* command = app.add_subcommand(name, description);
  command
      ->add_option("PATH", arguments.options.paths,
                   "Source files, folders or a compile_commands.json (default: .)")
      ->type_name("");
  add_json_flag(*command, arguments.json);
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

void add_commands(CLI::App& app, Arguments& arguments) {
  Options& options = arguments.options;
  CLI::App* check =
      add_source_command(app, "check", "Check annotations against the rules", arguments);
  CLI::Option* fix =
      check->add_flag("--fix", options.fix, "Repair the faults that have one right repair");
  check->add_flag("--strict", options.strict, "Exit with status 1 for a warning too");
  CLI::Option* diff = add_diff_flag(*check, options)->needs(fix);
  check->add_flag("--sarif", arguments.sarif, "Print a SARIF 2.1.0 document instead of text")
      ->excludes("--json")
      ->excludes(diff);

  add_selection_options(
      *add_source_command(app, "list", "List each function: annotated, selected, or why not",
                          arguments),
      options);
  CLI::App* apply = add_source_command(
      app, "apply", "Annotate the selected functions, and give each program INIT and FINI",
      arguments);
  add_selection_options(*apply, options);
  add_diff_flag(*apply, options);
  add_diff_flag(*add_source_command(app, "remove", "Take all annotations out", arguments), options);

  app.add_subcommand("rules", "List the rules that check applies");
  // These two serve dft-cc, and are left out of the help.
  for (const char* name : {"compile", "before-link"}) app.add_subcommand(name)->group("");
  app.require_subcommand(1);
  app.footer(
      "Settings: .dft-annotate.toml at the top of the project.\n"
      "Exit status: 0 no error, 1 a fault was found, 2 wrong usage or unreadable input.");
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

int run_on_sources(const std::string& name, const Arguments& arguments) {
  const Options& options = arguments.options;
  const auto run = name == "check"   ? run_check
                   : name == "list"  ? run_list
                   : name == "apply" ? run_apply
                                     : run_remove;
  static const CommandResult& result =
      *new CommandResult(run(options));  // Never freed: the exit is faster.
  if (arguments.json || arguments.sarif) {
    print(stdout, arguments.json ? result_json(name, result) : result_sarif(result));
    return result.exit_status();
  }
  print(stdout, name == "list" ? list_text(result, Style::of(stdout)) : result.patch);
  print(result.diagnostics);
  if (name != "list")
    print(stderr, (name == "check"   ? check_summary
                   : name == "apply" ? apply_summary
                                     : remove_summary)(result, options));
  return result.exit_status();
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Checks, adds and removes DFTracer annotations in C and C++ source", "dft-annotate");
  Arguments arguments;
  add_commands(app, arguments);
  // The parser would split a compiler's argument that looks like a list, so it sees none of them.
  const bool compiles = argc > 1 && std::string_view(argv[1]) == "compile";
  return run_command(app, compiles ? 2 : argc, argv, arguments.json, [&]() -> int {
    const std::string name = app.get_subcommands().front()->get_name();
    if (name == "compile") return run_compile({argv + 2, argv + argc});
    if (name == "before-link") return run_before_link();
    if (name == "rules") {
      print(stdout, rules_text());
      return exit_fine;
    }
    try {
      return run_on_sources(name, arguments);
    } catch (const InputError& error) {
      if (arguments.sarif) print(stdout, failure_sarif(error.diagnostic()));
      throw;
    }
  });
}
