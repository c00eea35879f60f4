// dft-report: parses the arguments, builds the report, and renders it in the forms asked for.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "report/build_report.h"
#include "report/output/chrome.h"
#include "report/output/document.h"
#include "report/output/outline.h"
#include "report/output/progress.h"
#include "report/output/text.h"
#include "support/cli.h"
#include "support/files.h"
#include "support/text.h"
#include "trace/discover.h"

namespace dft::report {
namespace {

namespace fs = std::filesystem;

struct Options {
  std::vector<std::string> paths;
  std::vector<std::string> sources;
  std::string baseline;
  std::string run;
  std::size_t ranks = 0;
  std::string html;
  std::string chrome;
  bool every_row = false;
  bool folded = false;
  bool json = false;

  bool merges_runs() const { return run == "all"; }
};

void add_options(CLI::App& app, Options& options) {
  const CLI::Validator run_number(
      [](const std::string& text) {
        return whole_number(text) || text == "all" ? "" : "expected a run's number, or 'all'";
      },
      "");
  app.add_option("PATH", options.paths,
                 "Trace files (.pfw, .pfw.gz), or folders to search for them")
      ->required()
      ->type_name("");
  app.add_option("--source", options.sources,
                 "Say which annotations in this source tree fired; may be repeated")
      ->type_name("DIR")
      ->allow_extra_args(false);
  app.add_option("--baseline", options.baseline,
                 "Compare with the run whose traces are here, by function and by file")
      ->type_name("PATH");
  app.add_option(
         "--run", options.run,
         "Of several runs, report this one (1 is the oldest) or merge all; default: the latest")
      ->type_name("N|all")
      ->check(run_number);
  app.add_option("--ranks", options.ranks, "How many ranks the job had, if its traces do not say")
      ->type_name("N")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  app.add_flag("--all", options.every_row, "Show every row, not one screen's worth");
  app.add_option("--html", options.html,
                 "Also write a self-contained page with a timeline and a flame graph")
      ->type_name("FILE");
  app.add_option("--chrome", options.chrome, "Also write Chrome trace JSON, which Perfetto opens")
      ->type_name("FILE");
  CLI::Option* json = add_json_flag(app, options.json);
  app.add_flag("--folded", options.folded,
               "Print folded stacks for flame-graph tools instead of text")
      ->excludes(json);
  app.footer(
      "comp is the tag that says what kind of work an annotated function does. "
      "Time by comp splits the wall time: io\n"
      "and comm are measured inside such calls, "
      "and a function's own time counts as cpu, mem or other.\n\n"
      "Exit status: 0 if the traces are complete, 1 if data was lost or no trace was found, "
      "2 for wrong usage or\n"
      "unreadable input. To filter and query single events, use dftracer_view from "
      "dftracer-utils.");
}

bool would_replace_a_trace(const fs::path& output, const std::vector<fs::path>& traces) {
  if (trace::has_trace_name(output)) return true;
  std::error_code ignored;
  const auto is_output = [&](const fs::path& trace) {
    return fs::equivalent(trace, output, ignored);
  };
  return fs::exists(output, ignored) && std::any_of(traces.begin(), traces.end(), is_output);
}

// `--html traces/*.pfw.gz`, with the page's name forgotten, must not cost a trace.
void refuse_to_overwrite(const Options& options, const std::vector<fs::path>& traces) {
  for (const std::string& output : {options.html, options.chrome}) {
    if (output.empty() || !would_replace_a_trace(output, traces)) continue;
    throw InputError(DiagnosticId::usage,
                     fmt::format("the output {} would replace a trace", output),
                     "--html and --chrome take the name of the file to write");
  }
}

Request main_request(const Options& options) {
  Request request{trace::find_traces({options.paths.begin(), options.paths.end()})};
  refuse_to_overwrite(options, request.traces);
  add_sources(options.sources, request);
  request.merge_runs = options.merges_runs();
  request.run = whole_number(options.run);
  if (options.ranks != 0) request.ranks = options.ranks;
  return request;
}

Request baseline_request(const Options& options) {
  Request request{trace::find_traces({options.baseline})};
  if (request.traces.empty()) {
    throw InputError(DiagnosticId::usage,
                     fmt::format("the baseline {} holds no trace", options.baseline),
                     "name the folder of the run to compare with");
  }
  refuse_to_overwrite(options, request.traces);
  request.merge_runs = options.merges_runs();
  return request;
}

std::uint64_t size_of(const std::vector<fs::path>& files) {
  std::uint64_t size = 0;
  for (const fs::path& file : files) size += fs::file_size(file);
  return size;
}

Report build_with_progress(Request request) {
  ProgressBar bar(stderr, "reading", size_of(request.traces));
  request.progress = [&bar](std::uint64_t bytes) { bar.advance(bytes); };
  return build_report(request);
}

Report read_report(const Options& options) {
  const Request request = main_request(options);
  std::optional<Report> baseline;
  if (!options.baseline.empty()) baseline = build_with_progress(baseline_request(options));
  Report report = build_with_progress(request);
  if (request.traces.empty()) {
    // The one diagnostic says that there is no trace, and only we know where we looked.
    for (const std::string& path : options.paths) {
      report.diagnostics.front().evidence.push_back("no *.pfw or *.pfw.gz in " + path);
    }
  } else if (baseline) {
    report.comparison = compare(*baseline, report);
  }
  return report;
}

void export_chrome(const Report& report, const fs::path& file) {
  std::vector<fs::path> traces;
  for (const ProcessProfile& process : report.profile.processes) {
    if (process.index_in_file == 0) traces.push_back(process.summary.file);
  }
  ProgressBar bar(stderr, "converting", size_of(traces));
  write_chrome_trace(report, file, [&bar](std::uint64_t bytes) { bar.advance(bytes); });
}

// Returns the names of the files that it wrote.
std::vector<std::string> write_output_files(const Report& report, const Options& options) {
  std::vector<std::string> written;
  if (report.profile.processes.empty()) return written;
  if (!options.html.empty()) {
    write_file(options.html, html_report(report));
    written.push_back(options.html);
  }
  if (!options.chrome.empty()) {
    export_chrome(report, options.chrome);
    written.push_back(options.chrome);
  }
  return written;
}

void print_report(const Report& report, const Options& options) {
  if (options.json) {
    print(stdout, json_report(report));
  } else if (options.folded) {
    print(report.diagnostics);
    print(stdout, folded_text(report.profile.tree));
  } else {
    const Style style = Style::of(stdout);
    const Length length = options.every_row ? Length::every_row : Length::one_screen;
    print(stdout, verdict_text(report, style));
    print(report.diagnostics);
    print(stdout, details_text(report, length, style));
  }
}

int run(const Options& options) {
  const Report report = read_report(options);
  const std::vector<std::string> written = write_output_files(report, options);
  print_report(report, options);
  std::fflush(stdout);
  for (const std::string& file : written) print(stderr, "wrote " + printable(file) + "\n");

  const bool baseline_is_complete = !report.comparison || report.comparison->complete;
  return report.complete() && baseline_is_complete ? exit_fine : exit_fault;
}

}  // namespace
}  // namespace dft::report

int main(int argc, char** argv) {
  CLI::App app(
      "Say whether DFTracer traces are whole, where the time went, and which function did the I/O",
      "dft-report");
  dft::report::Options options;
  dft::report::add_options(app, options);
  return dft::run_command(app, argc, argv, options.json,
                          [&options] { return dft::report::run(options); });
}
