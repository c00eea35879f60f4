#include "probe/run/leftovers.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <thread>

#include "dftracer/names.h"
#include "support/process.h"

namespace dft::probe {
namespace {

using namespace std::chrono_literals;

// We give up when all processes have been idle for this long.
constexpr auto idle_limit = 3s;
// After this long, only the work of a process that is part of the job keeps us waiting.
constexpr auto stranger_limit = 1min;
constexpr auto silent_wait = 1s;
constexpr auto longest_pause = 250ms;

// The state of a process that waits for storage.
constexpr char disk_sleep = 'D';

struct Task {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t session = 0;
  std::string name;
  char state = 0;
  // Its processor time and its I/O counters. This changes unless it is idle.
  std::string work;
};

// Empty if the process has gone.
std::string proc_file(pid_t pid, const char* name) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", pid, name)).rdbuf();
  return text.str();
}

// proc(5) gives the format: "PID (NAME) STATE PPID PGRP SESSION ...".
std::optional<Task> read_task(pid_t pid) {
  const std::string stat = proc_file(pid, "stat");
  const auto name_end = stat.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  const Words fields = split(stat.substr(name_end + 1), ' ');
  // Counted from the field after the name.
  enum Field { state = 0, parent = 1, session = 3, user_time = 11, system_time = 12 };
  if (fields.size() <= system_time) return std::nullopt;
  Task task;
  task.pid = pid;
  task.parent = static_cast<pid_t>(whole_number(fields[parent]).value_or(0));
  task.session = static_cast<pid_t>(whole_number(fields[session]).value_or(0));
  task.name = after(stat.substr(0, name_end), "(");
  task.state = fields[state].front();
  task.work = fields[user_time] + " " + fields[system_time];
  return task;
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
  for (std::size_t index = 0; index < found.size(); ++index) {
    append(found, by_parent[found[index].pid]);
  }
  for (Task& task : found) task.work += proc_file(task.pid, "io");
  return found;
}

bool is_part_of_the_job(const Task& task) {
  return task.session == getsid(0) &&
         contains(proc_file(task.pid, "maps"), std::string("/") + dftracer::library_prefix);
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
  const auto start = Clock::now();
  auto last_work = start;
  std::map<pid_t, std::string> work_before;
  bool announced = false;
  for (auto pause = 1ms;; pause = std::min(pause * 2, longest_pause)) {
    reap_ended_children();
    const auto tasks = descendants_except(earlier_children_);
    if (tasks.empty()) return {};
    const auto now = Clock::now();
    std::map<pid_t, std::string> work;
    for (const Task& task : tasks) {
      work[task.pid] = task.work;
      const bool busy = task.state == disk_sleep || task.work != work_before[task.pid];
      if (busy && (now - start < stranger_limit || is_part_of_the_job(task))) last_work = now;
    }
    work_before = std::move(work);
    if (now - last_work > idle_limit) return lines_about(tasks);
    if (!announced && now - start > silent_wait) {
      announce(lines_about(tasks));
      announced = true;
    }
    throw_if_interrupted();
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace dft::probe
