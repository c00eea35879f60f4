// What every main() does alike. Include it from main.cpp only: CLI11 is slow to compile.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdio>
#include <functional>
#include <string>

#include "support/diagnostic.h"
#include "support/json.h"
#include "support/kit.h"

namespace dft {

inline void print(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

inline void print(const std::vector<Diagnostic>& diagnostics) {
  std::fflush(stdout);
  for (const auto& diagnostic : diagnostics) print(stderr, render(diagnostic, Style::of(stderr)));
}

inline CLI::Option* add_json_flag(CLI::App& command, bool& json) {
  return command.add_flag("--json", json, "Print one JSON document instead of text");
}

// Adds --version, parses the arguments and returns the status of `command`. Wrong usage and an
// InputError give exit_bad_input; `json` is read after parsing, and makes the error a JSON document
// too.
inline int run_command(CLI::App& app, int argc, char** argv, const bool& json,
                       const std::function<int()>& command) {
  const auto refuse = [&json](const Diagnostic& diagnostic) {
    if (json) print(stdout, json_failure_text(diagnostic));
    print({diagnostic});
    return exit_bad_input;
  };
  try {
    app.set_version_flag("--version", app.get_name() + " " + std::string(kit_version()));
    app.parse(argc, argv);
    const int status = command();
    std::fflush(stdout);
    if (std::ferror(stdout) != 0) {
      throw InputError(DiagnosticId::unwritable_file, "cannot write to standard output");
    }
    return status;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return refuse({DiagnosticId::usage, error.what(), {}, "see " + app.get_name() + " --help"});
  } catch (const InputError& error) {
    return refuse(error.diagnostic());
  } catch (const std::exception& error) {
    return refuse({DiagnosticId::system_error, error.what()});
  }
}

}  // namespace dft
