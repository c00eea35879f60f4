#include "probe/run/leftovers.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

#include "support/process.h"

namespace dft::probe {
namespace {

struct Task {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t session = 0;
  std::string name;
  char state = 0;
  std::string work;  // Its processor time and its I/O counters: this changes unless it is idle.
};

// Empty if the process has gone.
std::string proc_file(pid_t pid, const char* name) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", pid, name)).rdbuf();
  return text.str();
}

// proc(5): "PID (NAME) STATE PPID PGRP SESSION ...", with the user and system time 11 and 12 fields
// after the state.
std::optional<Task> read_task(pid_t pid) {
  const std::string stat = proc_file(pid, "stat");
  const auto name_end = stat.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  const Words fields = split(stat.substr(name_end + 1), ' ');
  if (fields.size() < 13) return std::nullopt;
  const auto pid_in = [&fields](std::size_t index) {
    return static_cast<pid_t>(whole_number(fields[index]).value_or(0));
  };
  return Task{pid,          pid_in(1),
              pid_in(3),    between(stat.substr(0, name_end), "("),
              fields[0][0], fields[11] + " " + fields[12]};
}

bool has_children() {
  siginfo_t info{};
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

std::vector<Task> descendants_except(const std::set<pid_t>& excepted) {
  if (!has_children()) return {};
  std::map<pid_t, std::vector<Task>> by_parent;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", no_proc)) {
    const auto pid = whole_number(entry.path().filename().string());
    const auto task = pid ? read_task(static_cast<pid_t>(*pid)) : std::nullopt;
    if (task && excepted.count(task->pid) == 0) by_parent[task->parent].push_back(*task);
  }
  std::vector<Task> found = by_parent[getpid()];
  for (std::size_t index = 0; index < found.size(); ++index)
    append(found, by_parent[found[index].pid]);
  for (Task& task : found) task.work += proc_file(task.pid, "io");
  return found;
}

bool is_part_of_the_job(const Task& task) {
  return task.session == getsid(0) && contains(proc_file(task.pid, "maps"), "/libdftracer");
}

Words lines_about(const std::vector<Task>& tasks) {
  Words lines;
  for (const Task& task : tasks) lines.push_back(fmt::format("pid {} ({})", task.pid, task.name));
  return lines;
}

}  // namespace

Leftovers::Leftovers() {
  for (const Task& task : descendants_except({})) earlier_children_.insert(task.pid);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Words Leftovers::wait(const std::function<void(const Words&)>& announce) const {
  using Clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  const auto start = Clock::now();
  auto last_work = start;
  std::map<pid_t, std::string> work_before;
  bool announced = false;
  for (auto pause = 1ms;; pause = std::min(pause * 2, 250ms)) {
    reap_ended_children();
    const auto tasks = descendants_except(earlier_children_);
    if (tasks.empty()) return {};
    const auto now = Clock::now();
    std::map<pid_t, std::string> work;
    for (const Task& task : tasks) {
      work[task.pid] = task.work;
      const bool busy =
          task.state == 'D' || task.work != work_before[task.pid];  // D: it waits for storage.
      if (busy && (now - start < 1min || is_part_of_the_job(task))) last_work = now;
    }
    work_before = std::move(work);
    if (now - last_work > 3s) return lines_about(tasks);
    if (!announced && now - start > 1s) {
      announce(lines_about(tasks));
      announced = true;
    }
    throw_if_interrupted();
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace dft::probe
