#include "probe/check/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "probe/base/settings.h"
#include "probe/check/test_program.h"
#include "probe/run/exports.h"
#include "probe/run/forwarding.h"
#include "probe/run/libraries.h"
#include "trace/discover.h"
#include "trace/verdict.h"

namespace dft::probe {
namespace {

// The job size that each rank saw. A launcher may put a label before the line.
std::vector<std::size_t> reported_sizes(const std::string& output) {
  std::vector<std::size_t> sizes;
  for (const auto& line : split(output, '\n')) {
    if (!contains(line, rank_line_start)) continue;
    sizes.push_back(
        std::strtoul(between(between(line, rank_line_start), " of ").c_str(), nullptr, 10));
  }
  return sizes;
}

Diagnostic failed_run(const BuildJob& job, const Command& command, const ProcessResult& result) {
  const std::string what = job.mpi ? "the launcher" : "the test program";
  if (result.ending == Ending::timed_out) return timed_out(what, command, result);
  if (result.ending == Ending::not_started && job.mpi) {
    return {DiagnosticId::command_not_found,
            shell_quote(command.argv.front()) + " " + result.describe(),
            {},
            "install it or `module load` it, or correct --launcher"};
  }
  const auto message = what + " " + result.describe();
  if (!job.mpi) return {DiagnosticId::run_failed, message, command_evidence(command, result)};
  const auto work_dir = job.folder.parent_path().parent_path();
  return {DiagnosticId::launch_failed, message, command_evidence(command, result),
          fmt::format("fix what the launcher reports; "
                      "if the nodes cannot see {}, name a shared folder with --work-dir",
                      work_dir.string())};
}

}  // namespace

Trial run_test_program(const BuildJob& job, const std::string& program, const Words& launcher,
                       const std::string& dft_config) {
  Words argv = launcher;
  append(argv, {program, job.folder.string()});
  Delivery delivery{complete_trace_settings((job.folder / "trace").string()), {}};
  // Lazy binding would hide a library that lacks a symbol. MPI plug-ins often rely on it, though.
  if (!job.mpi) delivery.settings["LD_BIND_NOW"] = "1";
  Command command(argv);
  const auto environment = without_settings(without_recorded_changes(job.environment));
  command.environment = job.mpi
                            ? deliver(delivery, find_kit_files(dft_config).forwarder, environment)
                            : deliver_here(delivery, environment);
  if (!job.mpi)
    command.directory = job.folder.string();  // A launcher's options may name relative paths.
  command.timeout = job.timeout;
  const auto result = run_captured(command);
  if (!job.mpi)
    return {1, result.ok() ? Diagnostics() : Diagnostics{failed_run(job, command, result)}};

  const auto sizes = reported_sizes(result.out);
  if (sizes.size() > 1 &&
      std::all_of(sizes.begin(), sizes.end(), [](auto size) { return size == 1; })) {
    return {sizes.size(),
            {{DiagnosticId::launcher_mismatch,
              fmt::format("the launcher started {} separate one-rank jobs, so it belongs to "
                          "another MPI than the compiler",
                          sizes.size()),
              command_evidence(command, result)}}};
  }
  if (!result.ok()) return {1, {failed_run(job, command, result)}};
  return {sizes.empty() ? 1 : sizes.front(), {}};
}

Diagnostics check_test_trace(const BuildJob& job, std::size_t ranks) {
  std::vector<trace::Process> processes;
  Words lacking;
  for (const auto& file : trace::find_traces({job.folder})) {
    bool event = false;
    bool tag = false;
    bool posix = false;
    const auto found = trace::summarize_file(file, {}, [&](std::size_t, const trace::Event& one) {
      event = event || one.name == test_event;
      tag = tag || (one.name == test_event && one.text(test_tag) == test_tag_value);
      posix = posix || (one.category == "POSIX" && one.name == "write");
    });
    if (found.front().forked) continue;
    const auto who = found.front().label();
    if (!event)
      lacking.push_back(fmt::format("{}: no event for the annotated function {}", who, test_event));
    if (event && !tag)
      lacking.push_back(fmt::format("{}: the event {} has no {} tag", who, test_event, test_tag));
    if (!posix) lacking.push_back(who + ": no POSIX event for write()");
    append(processes, found);
  }
  auto diagnostics = trace::judge(processes, {ranks, true});
  if (has_error(diagnostics)) {
    // The usual advice is about the program and its settings, and those are ours.
    for (auto& diagnostic : diagnostics) {
      diagnostic.help = job.mpi ? "name a folder that every node can write with --work-dir, and "
                                  "let the launcher pass DFTRACER_* on"
                                : "if LD_PRELOAD is set, unset it; else check for a full disk, and "
                                  "install DFTracer again";
    }
    return diagnostics;
  }
  if (lacking.empty()) return {};
  lacking.resize(std::min<std::size_t>(lacking.size(), 6));
  return {{DiagnosticId::events_missing, "the test program's trace lacks events that it must hold",
           lacking}};
}

}  // namespace dft::probe
