#include "guard/trace/records.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <new>

#include "dftracer/settings.h"
#include "guard/base/exclusion.h"
#include "guard/base/interpose.h"
#include "guard/base/paths.h"
#include "guard/base/settings.h"
#include "guard/trace/trace_file.h"

namespace dft::guard {

namespace records {
namespace {

// The buffer is written when it is this full, or this old, which bounds what SIGKILL can take.
constexpr std::size_t flush_size = 512 * 1024;
constexpr Nanoseconds flush_period = 5 * second;
// An escaped path, or all the tags of a span, are well below this.
constexpr std::size_t largest_record = 64 * 1024;

// Formats records into a buffer, and passes that to the file. The caller holds `writer_mutex`.
class Writer {
 public:
  Writer(std::string_view kind, std::string_view command) : command_(command) {
    utsname host{};
    uname(&host);
    host_.add(host.nodename);
    host_hash_ = hash_of(host_.view());
    // The time tells apart the programs of one pid, and ranks that have pid namespaces of their
    // own.
    FixedText<64> identity;
    identity.add_number(pid_).add(" ").add_number(start_time_).add(" ").add(settings.rank);
    file_.set_name(settings.stem, hash_of(identity.view(), host_hash_), kind, settings.compress);
  }

  bool is_started() const { return started_.load(std::memory_order_relaxed); }
  bool is_vfork_child() const { return raw_syscall(SYS_getpid) != pid_; }

  void write_event(const Event& event) {
    if (!make_room()) return;
    ++events_;
    buffer_.add("{\"id\":").add_number(events_).add(",");
    add_head(event.name, event.category, event.type, event.thread);
    buffer_.add(",\"ts\":").add_number(event.start).add(",\"dur\":").add_number(event.duration);
    add_phase(event.phase);
    buffer_.add(event.tags).add(event.guard_tags).add("}}\n");
    if (event.start * microsecond + event.duration * microsecond > flush_due_) flush();
  }

  // False if there is no room for the record.
  bool begin_metadata(std::string_view table) {
    if (!make_room()) return false;
    buffer_.add("{");
    add_head(table, category::tracer, RecordType::tracer, pid_);
    add_phase(dftracer::Phase::metadata);
    return true;
  }

  void write_metadata(std::string_view table, std::string_view tags) {
    if (!begin_metadata(table)) return;
    buffer_.add(tags).add("}}\n");
  }

  void write_metadata(std::string_view table, std::string_view name, std::string_view value) {
    if (!begin_metadata(table)) return;
    add_tag(buffer_, tag::name, before(name, PATH_MAX));
    add_tag(buffer_, tag::value, before(value, PATH_MAX));
    buffer_.add("}}\n");
  }

  // Gives a text its hash in one of DFTracer's tables.
  std::uint64_t write_name(std::string_view table, std::string_view name) {
    const std::uint64_t hash = hash_of(name);
    FixedText<17> digits;
    write_metadata_once(hash_of(table, hash), table, name, digits.add_hash(hash).view());
    return hash;
  }

  // Skips a record whose `key` was written lately. Forgetting a key costs only a repeated record,
  // so a fixed table serves any number of files.
  void write_metadata_once(std::uint64_t key, std::string_view table, std::string_view name,
                           std::string_view value) {
    std::uint64_t& slot = written_[(key ^ key >> 32) % std::size(written_)];
    if (slot == key) return;
    slot = key;
    write_metadata(table, name, value);
  }

  void start() {
    const SavedErrno saved;
    started_.store(true, std::memory_order_relaxed);
    write_name(dftracer::record::host_name, host_.view());
    write_facts_of_run();
    write_start_record();
    flush();  // From here on, a process that is killed leaves a sign of itself.
  }

  void flush() {
    // A child that has a copy of this buffer, and did not come through fork(), would write it a
    // second time.
    if (is_vfork_child()) return;
    file_.append(buffer_.view());
    buffer_.clear();
    flush_due_ = now() + flush_period;
  }

  void stop(int error) {
    if (make_room()) flush();
    file_.fail(error);
  }

  void begin_ending() {
    discard_ending();
    flush();
    size_before_ending_ = file_.size();
    events_before_ending_ = events_;
  }

  void finish_ending(Text& tags, std::string_view more_tags) {
    add_tag(tags, tag::event_count, events_);
    write_event({dftracer::record::end, category::tracer, RecordType::tracer, pid_,
                 now() / microsecond, 0, tags.view(), more_tags});
    flush();
    has_ending_ = true;
  }

 private:
  void write_fact_if_set(std::string_view name, std::string_view value) {
    if (!value.empty()) write_metadata(dftracer::record::metadata, name, value);
  }

  void write_facts_of_run() {
    namespace variable = dftracer::variable;
    write_fact_if_set(fact::time_unit, dftracer::time_unit::microseconds);
    write_fact_if_set(fact::guard, DFT_VERSION);
    write_fact_if_set(fact::run, settings.run);
    write_fact_if_set(fact::rank, settings.rank);
    write_fact_if_set(fact::ranks, settings.ranks);
    FixedText<256> job;
    job.add(settings.job);
    if (!settings.job.empty() && !settings.step.empty()) job.add(".").add(settings.step);
    write_fact_if_set(fact::job, job.view());
    write_fact_if_set(fact::data_dir, settings.data_folders);
    if (settings.io_disabled) write_fact_if_set(fact::disabled, variable::disable_io);
    if (settings.posix_disabled) write_fact_if_set(fact::disabled, variable::disable_posix);
    if (settings.stdio_disabled) write_fact_if_set(fact::disabled, variable::disable_stdio);
  }

  void write_start_record() {
    namespace record = dftracer::record;
    read_link("/proc/self/exe", path_);
    write_fact_if_set(fact::executable, path_.view());

    FixedText<256> tags;
    const bool has_working_folder = read_working_folder(path_);
    if (has_working_folder) {
      add_hash_tag(tags, tag::working_folder_hash, write_name(record::file_name, path_.view()));
    }
    add_hash_tag(tags, tag::program_hash,
                 write_name(record::string_name, program_invocation_short_name));
    add_hash_tag(tags, tag::command_hash, write_name(record::string_name, command_));
    add_tag(tags, "ppid", parent_pid_);
    write_event({record::start, category::tracer, RecordType::tracer, pid_,
                 start_time_ / microsecond, 0, tags.view()});
  }

  // Prepares for one more record. False if it cannot be written.
  bool make_room() {
    if (!is_started()) start();
    discard_ending();
    if (buffer_.size() > flush_size) flush();
    return buffer_.room() > largest_record && !file_.has_failed();
  }

  void discard_ending() {
    if (!has_ending_) return;
    has_ending_ = false;
    file_.rewind(size_before_ending_);
    events_ = events_before_ending_;
    flush_due_ = 0;  // The file must not go on looking whole.
  }

  void add_head(std::string_view name, std::string_view category, RecordType type, int thread) {
    buffer_.add("\"name\":").add_quoted(name).add(",\"cat\":").add_quoted(category);
    if (type != RecordType::unknown) add_tag(buffer_, "type", static_cast<int>(type));
    add_tag(buffer_, "pid", pid_);
    add_tag(buffer_, "tid", thread);
  }

  void add_phase(dftracer::Phase phase) {
    add_tag(buffer_, "ph", static_cast<int>(phase));
    buffer_.add(",\"args\":{\"").add(tag::host_hash).add("\":\"").add_hash(host_hash_).add("\"");
  }

  const int pid_ = static_cast<int>(raw_syscall(SYS_getpid));
  const int parent_pid_ = static_cast<int>(raw_syscall(SYS_getppid));
  const Nanoseconds start_time_ = now();
  const std::string_view command_;
  FixedText<PATH_MAX> path_;  // Not on the stack, which can be small.
  FixedText<sizeof(utsname::nodename)> host_;
  std::uint64_t host_hash_ = 0;
  std::atomic<bool> started_{false};

  std::int64_t events_ = 0;
  Nanoseconds flush_due_ = INT64_MAX;
  bool has_ending_ = false;
  std::int64_t size_before_ending_ = 0;
  std::int64_t events_before_ending_ = 0;

  std::uint64_t written_[4096] = {};
  TraceFile file_;
  FixedText<TraceFile::largest_write> buffer_;
};

// Storage that no constructor touches: the guard may start before its own constructors have run.
alignas(Writer) char writer_storage[sizeof(Writer)];
Writer* writer = nullptr;
pthread_mutex_t writer_mutex = PTHREAD_MUTEX_INITIALIZER;

// The command line with DFTracer's separator between its words.
char command_storage[PATH_MAX];
std::string_view command_line;

void read_command_line() {
  const long fd = raw_syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  const long length =
      std::max(raw_syscall(SYS_read, fd, command_storage, sizeof command_storage) - 1, 0L);
  raw_syscall(SYS_close, fd);
  std::replace(command_storage, command_storage + length, '\0', ';');
  command_line = {command_storage, static_cast<std::size_t>(length)};
}

}  // namespace

void start(std::string_view kind) {
  read_command_line();
  writer = new (writer_storage) Writer(kind, command_line);
  writer->start();
}

void start_in_forked_child() {
  writer_mutex = PTHREAD_MUTEX_INITIALIZER;  // Another of the parent's threads may have held it.
  writer = new (writer_storage) Writer(dftracer::trace_file::forked_kind, command_line);
}

bool is_started() { return writer->is_started(); }

DFT_NOINLINE bool is_vfork_child() { return writer->is_vfork_child(); }

void write_event(const Event& event) {
  const Lock lock(writer_mutex);
  writer->write_event(event);
}

DFT_NOINLINE void write_metadata(std::string_view table, std::string_view name,
                                 std::string_view value) {
  const Lock lock(writer_mutex);
  writer->write_metadata(table, name, value);
}

DFT_NOINLINE void write_metadata(std::string_view table, std::string_view tags) {
  const Lock lock(writer_mutex);
  writer->write_metadata(table, tags);
}

void write_fact(std::string_view name, std::string_view value) {
  const Lock lock(writer_mutex);
  writer->write_metadata_once(hash_of(value, hash_of(name)), dftracer::record::metadata, name,
                              value);
}

void write_unseen(std::string_view way, std::string_view what) {
  FixedText<32> name;
  write_fact(name.add(fact::unseen_prefix).add(way).view(), what);
}

void write_started_program(int pid, std::string_view path) {
  FixedText<512> value;
  write_metadata(dftracer::record::metadata, fact::started,
                 value.add_number(pid).add(" ").add(path).view());
}

FileHash name_file(std::string_view path) {
  const Lock lock(writer_mutex);
  return writer->write_name(dftracer::record::file_name, path);
}

void flush() {
  const Lock lock(writer_mutex);
  writer->flush();
}

void* allocate_or_stop(std::size_t size) {
  const SavedErrno saved;
  void* pages = allocate_pages(size);
  if (pages != nullptr) return pages;
  const Lock lock(writer_mutex);
  writer->stop(ENOMEM);
  return nullptr;
}

void begin_ending() {
  const Lock lock(writer_mutex);
  writer->begin_ending();
}

void finish_ending(Text& tags, std::string_view more_tags) {
  const Lock lock(writer_mutex);
  writer->finish_ending(tags, more_tags);
}

}  // namespace records
}  // namespace dft::guard
