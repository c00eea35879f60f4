#include "guard/base/paths.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include "guard/base/interpose.h"

namespace dft::guard {
namespace {

bool add_link_target(const char* link, Text& text) {
  return text.add_from([link](char* end, std::size_t room) {
    return raw_syscall(SYS_readlinkat, AT_FDCWD, link, end, room);
  });
}

}  // namespace

bool read_link(const char* link, Text& target) {
  target.clear();
  return add_link_target(link, target);
}

bool read_working_folder(Text& path) {
  path.clear();
  return path.add_from(
      [](char* end, std::size_t room) { return raw_syscall(SYS_getcwd, end, room) - 1; });
}

bool read_descriptor_target(int fd, Text& target) {
  // /proc/self would be empty once the main thread has ended.
  FixedText<48> link;
  return read_link(link.add("/proc/thread-self/fd/").add_number(fd).c_str(), target);
}

bool make_absolute(int folder, const char* path, Text& absolute) {
  absolute.clear();
  if (*path != '/') {
    if (folder == AT_FDCWD) {
      read_working_folder(absolute);
    } else {
      read_descriptor_target(folder, absolute);
    }
    if (!starts_with(absolute.view(), "/")) return false;
    absolute.add("/");
  }
  absolute.add(path);
  return true;
}

// realpath does this too, but it may allocate, needs much stack, and fails on a path that has just
// been removed.
void resolve_path(std::string_view absolute, Text& resolved, Text& scratch) {
  constexpr int max_links = 40;  // The kernel's limit.
  int links = 0;
  resolved.clear();
  scratch.clear();
  scratch.add(absolute);
  // `scratch` holds the components that are still to be walked.
  while (scratch.size() != 0) {
    std::string_view rest = scratch.view();
    const std::string_view name = take_item(rest, '/');
    const std::size_t parent_size = resolved.size();
    const bool is_step = !name.empty() && name != "." && name != "..";
    if (name == "..") resolved.truncate(resolved.view().rfind('/'));
    if (is_step) resolved.add("/").add(name);
    scratch.erase(0, scratch.size() - rest.size());

    const std::size_t rest_size = scratch.size();
    if (!is_step || links == max_links) continue;
    const bool is_link = add_link_target(resolved.c_str(), scratch);
    if (!is_link) continue;
    // The link's target takes its place, in front of the remaining components.
    ++links;
    resolved.truncate(scratch.view()[rest_size] == '/' ? 0 : parent_size);
    scratch.add("/").move_to_front(rest_size);
  }
  if (resolved.size() == 0) resolved.add("/");
}

}  // namespace dft::guard
