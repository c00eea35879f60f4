#include "probe/check/test_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "probe/base/settings.h"
#include "probe/run/delivery.h"
#include "trace/discover.h"
#include "trace/verdict.h"

namespace dft::probe {
namespace {

constexpr std::string_view test_event = "dft_probe_write";
constexpr std::string_view test_tag = "comp";
constexpr std::string_view test_tag_value = "io";
constexpr std::string_view rank_line_start = "dft-probe: rank ";

// A format for fmt. It must compile under the user's CFLAGS, which may ask for strict ISO C and
// make warnings errors.
constexpr std::string_view source_format = R"(#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <dftracer/dftracer.h>
#include <fcntl.h>
#include <unistd.h>
#if {mpi}
#include <mpi.h>
#include <stdio.h>
#endif

static int {event}(void) {{
  int file, written;
  {start}("{tag}", "{value}");
  file = open("data", O_WRONLY | O_CREAT | O_APPEND, 0600);
  written = file >= 0 && write(file, "dft", 3) == 3 && close(file) == 0;
  {end}
  return written;
}}

int main(int argc, char **argv) {{
  int written;
#if {mpi}
  int rank, ranks;
  char text[16];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  printf("{rank_line}%d of %d\n", rank, ranks);
  fflush(stdout);
#endif
  if (argc != 2 || chdir(argv[1]) != 0) return 3;
  DFTRACER_{api}_INIT(NULL, NULL, NULL);
#if {mpi}
  sprintf(text, "%d", rank);
#ifdef DFTRACER_{api}_METADATA
  DFTRACER_{api}_METADATA(rank_record, "rank", text);
#endif
#endif
  written = {event}();
  DFTRACER_{api}_FINI();
#if {mpi}
  MPI_Finalize();
#endif
  return written ? 0 : 4;
}}
)";

// The job size that each rank saw. A launcher may put a label before the line.
std::vector<std::size_t> reported_sizes(const std::string& output) {
  std::vector<std::size_t> sizes;
  for (const auto& line : split(output, '\n')) {
    if (!contains(line, rank_line_start)) continue;
    const std::string size = after(after(line, rank_line_start), " of ");
    sizes.push_back(std::strtoul(size.c_str(), nullptr, 10));
  }
  return sizes;
}

Diagnostic failed_launch(const BuildJob& job, const Command& command, const ProcessResult& result) {
  if (result.ending == Ending::timed_out) return timed_out("the launcher", command, result);
  if (result.ending == Ending::not_started) {
    return {DiagnosticId::command_not_found,
            shell_quote(command.argv.front()) + " " + result.describe(),
            {},
            "install it or `module load` it, or correct --launcher"};
  }
  const auto work_dir = job.folder.parent_path().parent_path();
  return {DiagnosticId::launch_failed, "the launcher " + result.describe(),
          command_evidence(command, result),
          fmt::format("fix what the launcher reports; "
                      "if the nodes cannot see {}, name a shared folder with --work-dir",
                      work_dir.string())};
}

Delivery trace_settings(const BuildJob& job) {
  return {complete_trace_settings(job.folder / "trace"), {}};
}

// The user's own settings are judged apart, and must not decide whether the install works.
Environment clean_environment(const BuildJob& job) {
  return without_settings(without_recorded_changes(job.environment));
}

// Which of the test program's events a trace holds.
struct SeenEvents {
  bool function = false;
  bool tag = false;
  bool posix_write = false;

  void note(const trace::Event& event) {
    if (event.name == test_event) function = true;
    if (event.name == test_event && event.text(test_tag) == test_tag_value) tag = true;
    if (event.category == "POSIX" && event.name == "write") posix_write = true;
  }

  Words lacking(const std::string& process) const {
    Words lines;
    if (!function) {
      lines.push_back(
          fmt::format("{}: no event for the annotated function {}", process, test_event));
    } else if (!tag) {
      lines.push_back(fmt::format("{}: the event {} has no {} tag", process, test_event, test_tag));
    }
    if (!posix_write) lines.push_back(process + ": no POSIX event for write()");
    return lines;
  }
};

// The usual advice on a lost trace is about the program and its settings, and here those are ours.
const char* help_for_lost_trace(const BuildJob& job) {
  if (job.mpi) {
    return "name a folder that every node can write with --work-dir, "
           "and let the launcher pass DFTRACER_* on";
  }
  return "if LD_PRELOAD is set, unset it; else check for a full disk, and install DFTracer again";
}

}  // namespace

std::string test_program_source(const BuildJob& job) {
  const bool is_c = job.toolchain.language == Language::c;
  const char* start = is_c ? "DFTRACER_C_FUNCTION_START();\n  DFTRACER_C_FUNCTION_UPDATE_STR"
                           : "DFTRACER_CPP_FUNCTION();\n  DFTRACER_CPP_FUNCTION_UPDATE";
  const char* end = is_c ? "DFTRACER_C_FUNCTION_END();" : "";
  return fmt::format(
      source_format, fmt::arg("mpi", job.mpi ? 1 : 0), fmt::arg("api", is_c ? "C" : "CPP"),
      fmt::arg("event", test_event), fmt::arg("tag", test_tag), fmt::arg("value", test_tag_value),
      fmt::arg("rank_line", rank_line_start), fmt::arg("start", start), fmt::arg("end", end));
}

TestRun run_test_program(const BuildJob& job, const std::string& program) {
  Delivery delivery = trace_settings(job);
  // Lazy binding would hide a library that lacks a symbol. A launched program keeps it, since MPI's
  // plug-ins often rely on it.
  delivery.settings["LD_BIND_NOW"] = "1";
  Command command({program, job.folder.string()});
  command.environment = deliver_here(delivery, clean_environment(job));
  command.directory = job.folder.string();
  command.timeout = job.timeout;
  const ProcessResult result = run_captured(command);

  TestRun run;
  if (result.ending == Ending::timed_out) {
    run.diagnostics.push_back(timed_out("the test program", command, result));
  } else if (!result.ok()) {
    run.diagnostics.emplace_back(DiagnosticId::run_failed, "the test program " + result.describe(),
                                 command_evidence(command, result));
  }
  return run;
}

TestRun launch_test_program(const BuildJob& job, const std::string& program, const Words& launcher,
                            const std::string& forwarder) {
  // It starts in our working directory, since the launcher's options may name relative paths.
  Command command(launcher);
  append(command.argv, {program, job.folder.string()});
  command.environment = deliver(trace_settings(job), forwarder, clean_environment(job));
  command.timeout = job.timeout;
  const ProcessResult result = run_captured(command);

  const auto sizes = reported_sizes(result.out);
  const bool each_is_alone =
      std::all_of(sizes.begin(), sizes.end(), [](auto size) { return size == 1; });
  TestRun run;
  if (sizes.size() > 1 && each_is_alone) {
    run.diagnostics.emplace_back(DiagnosticId::launcher_mismatch,
                                 fmt::format("the launcher started {} separate one-rank jobs, "
                                             "so it belongs to another MPI than the compiler",
                                             sizes.size()),
                                 command_evidence(command, result));
  } else if (!result.ok()) {
    run.diagnostics.push_back(failed_launch(job, command, result));
  } else if (!sizes.empty()) {
    run.ranks = sizes.front();
  }
  return run;
}

Diagnostics check_test_trace(const BuildJob& job, std::size_t ranks) {
  std::vector<trace::Process> processes;
  Words lacking;
  for (const auto& file : trace::find_traces({job.folder})) {
    SeenEvents seen;
    const auto found = trace::summarize_file(
        file, {}, [&](std::size_t, const trace::Event& event) { seen.note(event); });
    if (found.front().forked) continue;
    append(lacking, seen.lacking(found.front().label()));
    append(processes, found);
  }

  trace::Expectation expected;
  expected.processes = ranks;
  Diagnostics verdict = trace::judge(processes, expected);
  if (has_error(verdict)) {
    for (Diagnostic& diagnostic : verdict) diagnostic.help = help_for_lost_trace(job);
    return verdict;
  }
  if (lacking.empty()) return {};
  constexpr std::size_t most_shown = 6;
  lacking.resize(std::min(lacking.size(), most_shown));
  return {Diagnostic(DiagnosticId::events_missing,
                     "the test program's trace lacks events that it must hold", lacking)};
}

}  // namespace dft::probe
