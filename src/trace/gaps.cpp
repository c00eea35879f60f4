#include "trace/gaps.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "dftracer/launchers.h"
#include "dftracer/settings.h"
#include "support/shell.h"
#include "support/text.h"

namespace dft::trace {
namespace {

std::vector<std::string> unseen_io_lines(const std::vector<Process>& processes) {
  std::set<std::string> lines;
  for (const Process& process : processes) {
    for (const UnseenIo& unseen : process.unseen) {
      lines.insert(fmt::format("{}: {}", unseen.way, unseen.detail));
    }
  }
  return {lines.begin(), lines.end()};
}

std::vector<std::string> filtering_settings(const std::vector<Process>& processes) {
  std::set<std::string> settings;
  for (const Process& process : processes) {
    if (!process.data_dir.empty()) {
      settings.insert(fmt::format("{}={}", dftracer::variable::data_dir, process.data_dir));
    }
    for (const std::string& variable : process.disabled) settings.insert(variable + "=1");
  }
  return {settings.begin(), settings.end()};
}

// The paths of the programs that a preloaded process started, and that left no trace. Launchers
// are not meant to leave one.
std::vector<std::string> untraced_programs(const std::vector<Process>& processes) {
  std::map<std::pair<std::string, std::int64_t>, std::vector<const Process*>> by_host_and_pid;
  for (const Process& process : processes) {
    if (!process.pid || process.forked) continue;
    by_host_and_pid[{process.host, *process.pid}].push_back(&process);
  }
  std::set<std::string> paths;
  for (const Process& parent : processes) {
    // After an exec the pid has earlier traces too, which are not the new program's.
    const auto is_later = [&parent](const Process* other) {
      return other != &parent && other->start >= parent.start;
    };
    for (const StartedProgram& program : parent.started) {
      const auto& candidates = by_host_and_pid[{parent.host, program.pid}];
      const bool is_traced = std::any_of(candidates.begin(), candidates.end(), is_later);
      const bool is_launcher = dftracer::find_launcher(file_name(program.path)) != nullptr;
      if (!is_traced && !is_launcher) paths.insert(program.path);
    }
  }
  return {paths.begin(), paths.end()};
}

// A line for each child that a parent's trace names, and that has no events in any trace.
std::vector<std::string> children_without_events(const std::vector<Process>& processes) {
  std::set<std::int64_t> traced;
  for (const Process& process : processes) {
    if (process.state != State::empty) traced.insert(process.pid.value_or(0));
  }
  std::vector<std::string> lines;
  for (const Process& parent : processes) {
    for (const std::int64_t child : parent.children) {
      if (traced.count(child) != 0) continue;
      lines.push_back(fmt::format("pid {}, forked by {}", child, parent.label()));
    }
  }
  return lines;
}

std::vector<std::string> empty_files_of_children(const std::vector<Process>& processes) {
  std::vector<std::string> lines;
  for (const Process& process : processes) {
    if (process.state == State::empty && process.forked && process.write_error == 0) {
      lines.push_back(process.file.string() + ": no events");
    }
  }
  return lines;
}

}  // namespace

bool is_filtered(const Process& process) {
  return !process.data_dir.empty() || !process.disabled.empty();
}

std::vector<Diagnostic> find_gaps(const std::vector<Process>& processes) {
  std::vector<Diagnostic> gaps;
  if (const auto lines = unseen_io_lines(processes); !lines.empty()) {
    gaps.emplace_back(DiagnosticId::unseen_io,
                      "some files were used in a way that the C library does not show, "
                      "so those bytes are not counted",
                      first_few(lines));
  }
  if (const auto paths = untraced_programs(processes); !paths.empty()) {
    gaps.emplace_back(DiagnosticId::untraced_program,
                      counted(paths.size(), "program") + " that the run started left no trace",
                      first_few(paths));
  }
  if (const auto settings = filtering_settings(processes); !settings.empty()) {
    gaps.emplace_back(DiagnosticId::filtered_io, "a setting keeps some I/O out of the traces",
                      first_few(settings));
  }
  return gaps;
}

std::optional<Diagnostic> untraced_children(const std::vector<Process>& processes) {
  // The two lists are of the same children, and either may lack some. The longer one is shown.
  const std::vector<std::string> by_pid = children_without_events(processes);
  const std::vector<std::string> by_file = empty_files_of_children(processes);
  const std::vector<std::string>& lines = by_pid.size() > by_file.size() ? by_pid : by_file;
  if (lines.empty()) return std::nullopt;
  return Diagnostic(DiagnosticId::untraced_child,
                    counted(lines.size(), "forked child", "forked children") + " left no events",
                    first_few(lines));
}

Diagnostic library_loaded_late(const std::string& path) {
  return {DiagnosticId::layer_not_recorded,
          fmt::format("the program did not start with {}, so any MPI and HDF5 calls are not in "
                      "the trace",
                      file_name(path)),
          {"a program that loads it later, as Python does on import, does not get DFTracer's core",
           "the bytes of those calls still count"},
          fmt::format("if the program uses this very library, put `env LD_PRELOAD={}` before it",
                      shell_quote(path))};
}

bool bytes_are_lower_bound(const std::vector<Process>& processes) {
  const auto is_guarded = [](const Process& process) { return process.guarded; };
  return !std::all_of(processes.begin(), processes.end(), is_guarded) ||
         !find_gaps(processes).empty();
}

}  // namespace dft::trace
