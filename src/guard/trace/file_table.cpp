#include "guard/trace/file_table.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "dftracer/launchers.h"
#include "guard/base/paths.h"
#include "guard/base/settings.h"

namespace dft::guard {
namespace {

constexpr FileHash unknown = 0;
constexpr std::int64_t no_transfer_yet = -1;
constexpr auto relaxed = std::memory_order_relaxed;

// What /proc adds to the path of an open file that has been unlinked.
constexpr std::string_view deleted_mark = " (deleted)";

struct Descriptor {
  std::atomic<FileHash> file;
  std::atomic<std::int64_t> position;
  std::atomic<std::int64_t> last_transfer_end;
};

// A higher descriptor is looked up at each use.
constexpr int table_size = 1 << 16;
Descriptor descriptors[table_size];
std::atomic<int> descriptors_used{0};

// Set when a child of vfork changes its descriptors, after which the table, which is the parent's,
// is wrong for it.
DFT_THREAD_LOCAL bool table_may_be_foreign = false;

std::atomic<std::uint32_t> namespace_generation{1};
std::atomic<bool> awaits_tracer_output{false};
std::atomic<std::uint64_t> tracer_path_hash{0};
std::atomic<bool> has_io_uring{false};
std::string_view data_folders;  // Resolved, and each followed by a NUL. Empty for all.

// These two return nullptr if the table has no entry for the descriptor that may be used.
Descriptor* entry_to_read(int fd) {
  if (table_may_be_foreign) table_may_be_foreign = records::is_vfork_child();
  return fd >= 0 && fd < table_size && !table_may_be_foreign ? &descriptors[fd] : nullptr;
}

Descriptor* entry_to_change(int fd) {
  // This makes entry_to_read ask the kernel whether we are a child of vfork.
  table_may_be_foreign = true;
  return entry_to_read(fd);
}

void set(Descriptor* entry, FileHash file, std::int64_t position) {
  if (entry == nullptr) return;
  entry->position.store(position, relaxed);
  entry->last_transfer_end.store(no_transfer_yet, relaxed);
  entry->file.store(file, relaxed);
  const int needed = static_cast<int>(entry - descriptors) + 1;
  for (int used = descriptors_used.load(relaxed); used < needed;) {
    descriptors_used.compare_exchange_weak(used, needed);
  }
}

bool is_in_data_folder(std::string_view path) {
  if (data_folders.empty()) return true;
  for (std::string_view folders = data_folders; !folders.empty();) {
    const std::string_view folder = take_item(folders, '\0');
    if (is_within(path, folder)) return true;
  }
  return false;
}

bool is_tracer_output(std::string_view path) {
  namespace part = dftracer::trace_file;
  static constexpr ConstantText linked{"-", part::linked_kind, part::extension};
  static constexpr ConstantText preloaded{"-", part::preloaded_kind, part::extension};
  const std::string_view name = without_end(path, part::gzip_extension);
  if (!ends_with(name, linked.view()) && !ends_with(name, preloaded.view())) return false;
  return awaits_tracer_output.load(relaxed) || hash_of(path) == tracer_path_hash.load(relaxed);
}

FileHash file_named(std::string_view path) {
  if (is_tracer_output(path)) return tracer_output;
  // /dev/shm is a file system like any other, and benchmarks use it.
  const bool is_device = is_within(path, "/dev") && !starts_with(path, "/dev/shm/");
  const bool is_file = starts_with(path, "/") && !is_device && !is_within(path, "/proc") &&
                       !is_within(path, "/sys") && !starts_with(path, "/memfd:");
  return is_file && is_in_data_folder(path) ? records::name_file(path) : untraced;
}

bool read_path_of(int fd, Text& path) {
  if (!read_descriptor_target(fd, path)) return false;
  path.truncate(without_end(path.view(), deleted_mark).size());
  return true;
}

DFT_NOINLINE FileHash look_up(Thread& thread, int fd, Descriptor* entry) {
  const SavedErrno saved;
  Text& path = thread.scratch.path;
  if (!read_path_of(fd, path)) {
    if (errno != ENAMETOOLONG) return untraced;
    path.add("/(a path longer than PATH_MAX)");
  }
  // A named pipe or a terminal cannot seek. fstat would tell too, but it is slow on a parallel file
  // system.
  const long position = raw_syscall(SYS_lseek, fd, 0, SEEK_CUR);
  const FileHash file = position < 0 && errno == ESPIPE ? untraced : file_named(path.view());
  set(entry, file, position);
  if (is_traced(file) && has_io_uring.load(relaxed)) note_unseen(thread, unseen::io_uring, fd);
  return file;
}

// Programs name one folder many times in a row, so the last answer is kept.
std::string_view resolved_folder(Thread::Scratch& scratch, std::string_view folder) {
  const std::uint32_t generation = namespace_generation.load(relaxed);
  if (scratch.last_folder.view() != folder || scratch.last_folder_generation != generation) {
    resolve_path(folder, scratch.last_folder_resolved, scratch.work);
    scratch.last_folder.clear();
    scratch.last_folder.add(folder);
    scratch.last_folder_generation = generation;
  }
  return scratch.last_folder_resolved.view();
}

}  // namespace

void start_files() {
  if (settings.data_folders.empty()) return;
  const std::string_view given = settings.data_folders;
  const std::size_t folder_count = std::count(given.begin(), given.end(), ':') + 1;
  const std::size_t capacity = (folder_count + 1) * PATH_MAX;
  // The list, and then three paths to work with, for which a thread's stack may have no room.
  char* memory = static_cast<char*>(allocate_pages(capacity + 3 * PATH_MAX));
  if (memory == nullptr) return;
  Text folders(memory, capacity);
  Text absolute(memory + capacity, PATH_MAX);
  Text resolved(memory + capacity + PATH_MAX, PATH_MAX);
  Text work(memory + capacity + 2 * PATH_MAX, PATH_MAX);
  for (std::string_view list = given; !list.empty();) {
    work.clear();
    work.add(take_item(list, ':'));
    if (work.size() == 0) continue;
    if (!make_absolute(AT_FDCWD, work.c_str(), absolute)) continue;
    resolve_path(absolute.view(), resolved, work);
    folders.add(resolved.view()).add({"\0", 1});
  }
  data_folders = folders.view();
}

// A forked child has a trace of its own, which must name each file again.
void forget_open_files() {
  for (int fd = 0; fd < descriptors_used.load(relaxed); ++fd) {
    if (is_traced(descriptors[fd].file.load(relaxed))) descriptors[fd].file.store(unknown, relaxed);
  }
  has_io_uring = false;
}

void expect_tracer_output() { awaits_tracer_output = true; }

void note_tracer_output(std::string_view path) {
  tracer_path_hash = hash_of(path);
  awaits_tracer_output = false;
}

FileHash file_of(Thread& thread, int fd) {
  Descriptor* entry = entry_to_read(fd);
  const FileHash file = entry != nullptr ? entry->file.load(relaxed) : unknown;
  return file != unknown ? file : look_up(thread, fd, entry);
}

FileHash file_at(Thread& thread, int folder, const char* path) {
  if (path == nullptr || (*path == '\0' && folder != AT_FDCWD)) return file_of(thread, folder);
  const SavedErrno saved;
  Thread::Scratch& scratch = thread.scratch;
  if (!make_absolute(folder, path, scratch.path)) return untraced;
  const std::string_view absolute = scratch.path.view();
  if (is_within(absolute, "/proc") || is_within(absolute, "/sys")) return untraced;

  std::string_view name = file_name(absolute);
  if (name == "." || name == "..") name = "";
  const std::string_view parent =
      resolved_folder(scratch, before(absolute, absolute.size() - name.size()));
  scratch.resolved.clear();
  scratch.resolved.add(parent).add(name.empty() || parent == "/" ? "" : "/").add(name);
  return file_named(scratch.resolved.view());
}

FileHash note_opened(Thread& thread, int fd) {
  Descriptor* entry = entry_to_change(fd);
  set(entry, unknown, 0);
  return look_up(thread, fd, entry);
}

void note_opened_as_untraced(int fd) { set(entry_to_change(fd), untraced, 0); }

FileHash note_duplicated(int original, int copy) {
  Descriptor* entry = entry_to_change(copy);
  const Descriptor* source = entry_to_read(original);
  const FileHash file = source != nullptr ? source->file.load(relaxed) : unknown;
  set(entry, file, source != nullptr ? source->position.load(relaxed) : 0);
  return file;
}

FileHash note_closed(int fd) {
  Descriptor* entry = entry_to_change(fd);
  if (entry == nullptr || fd >= descriptors_used.load(relaxed)) return unknown;
  return entry->file.exchange(unknown, relaxed);
}

void note_closed(unsigned first, unsigned last) {
  if (entry_to_change(0) == nullptr) return;
  const auto used = static_cast<unsigned>(descriptors_used.load(relaxed));
  for (unsigned fd = first; fd <= last && fd < used; ++fd) {
    descriptors[fd].file.store(unknown, relaxed);
  }
}

void note_namespace_change() { namespace_generation.fetch_add(1, relaxed); }

void note_seek(int fd, std::int64_t position) {
  if (Descriptor* entry = entry_to_read(fd)) entry->position.store(position, relaxed);
}

bool note_transfer(int fd, std::int64_t offset, std::int64_t bytes) {
  Descriptor* entry = entry_to_read(fd);
  if (entry == nullptr) return false;
  const std::int64_t start = offset >= 0 ? offset : entry->position.load(relaxed);
  const std::int64_t last_end = entry->last_transfer_end.load(relaxed);
  if (offset < 0) entry->position.store(start + bytes, relaxed);
  entry->last_transfer_end.store(start + bytes, relaxed);
  return last_end == no_transfer_yet || last_end == start;
}

bool is_nameless_shared_memory(Thread& thread, int fd) {
  const SavedErrno saved;
  Text& target = thread.scratch.path;
  read_descriptor_target(fd, target);
  return starts_with(target.view(), "/dev/shm/") && ends_with(target.view(), deleted_mark);
}

void note_unseen(Thread& thread, const char* way, int fd) {
  const SavedErrno saved;
  Text& path = thread.scratch.path;
  if (!is_traced(file_of(thread, fd))) return;
  if (!read_path_of(fd, path)) return;
  if (!dftracer::is_launchers_scratch(path.view())) records::write_unseen(way, path.view());
}

void note_io_uring(Thread& thread) {
  const bool was_known = has_io_uring.exchange(true);
  if (was_known) return;
  for (int fd = 0; fd < descriptors_used.load(relaxed); ++fd) {
    const bool is_standard_stream = fd <= STDERR_FILENO;
    if (!is_standard_stream && is_traced(descriptors[fd].file.load(relaxed))) {
      note_unseen(thread, unseen::io_uring, fd);
    }
  }
}

void look_for_io_uring(Thread& thread) {
  constexpr int descriptors_beyond_ours = 8;  // The kernel gives out the lowest free number.
  const SavedErrno saved;
  const int end = std::min(descriptors_used.load(relaxed) + descriptors_beyond_ours, table_size);
  for (int fd = STDERR_FILENO + 1; fd < end && !has_io_uring.load(relaxed); ++fd) {
    if (descriptors[fd].file.load(relaxed) != unknown || raw_syscall(SYS_fcntl, fd, F_GETFD) < 0) {
      continue;
    }
    Text& target = thread.scratch.path;
    read_descriptor_target(fd, target);
    if (target.view() == "anon_inode:[io_uring]") note_io_uring(thread);
  }
}

}  // namespace dft::guard
