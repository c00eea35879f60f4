// The few shapes that every wrapper has. Each takes the real call as a function, returns its
// result, and leaves errno as that call did.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>

#include <cstdio>
#include <type_traits>

#include "dftracer/calls.h"
#include "guard/base/settings.h"
#include "guard/trace/file_table.h"

// glibc runs a handler that is registered with these when the thread is cancelled, and needs no C++
// run time for it.
extern "C" void _pthread_cleanup_push(_pthread_cleanup_buffer* buffer, void (*handler)(void*),
                                      void* argument);
extern "C" void _pthread_cleanup_pop(_pthread_cleanup_buffer* buffer, int execute);

namespace dft::guard {

using dftracer::Call;

// The row of dftracer::calls with this name. Any other name does not compile.
#define DFT_CALL(name)                            \
  (::dft::dftracer::calls[std::integral_constant< \
      std::ptrdiff_t, ::dft::dftracer::find_call(#name) - ::dft::dftracer::calls>::value])

inline std::int64_t result_of(long result) { return result; }
inline std::int64_t result_of(const void* result) { return result != nullptr ? 0 : -1; }

inline int descriptor_of(long result) { return static_cast<int>(result); }
inline int descriptor_of(FILE* stream) { return stream != nullptr ? stream->_fileno : -1; }
inline int descriptor_of(DIR* folder) { return folder != nullptr ? dirfd(folder) : -1; }

// Describes a call that has just returned.
inline LibcCall returned(const Call& call, Nanoseconds start, std::int64_t result) {
  const int error = result < 0 ? errno : 0;
  return {&call, start, now(), result, error};
}

inline void record(Thread& thread, const LibcCall& call) {
  const bool is_disabled = settings.io_disabled ||
                           (call.call->stdio ? settings.stdio_disabled : settings.posix_disabled);
  if (is_disabled || thread.is_starting_tracer) return;
  const bool needs_no_file =
      call.call->effect == dftracer::Effect::process || call.call == &DFT_CALL(sync);
  if (is_traced(call.file) || needs_no_file) thread.stack.record(call);
}

// For a wrapper that adds no tags of its own.
struct NoTags {
  void operator()(Thread&, LibcCall&, Text&) const {}
};

// Runs the call, then lets `describe(thread, call, tags)` name its file and add tags. The call is
// made outside the gate, since it may block for as long as it likes.
template <typename Real, typename Describe>
auto record_call(const Call& call, Real real, Describe describe) {
  if (!may_trace()) return real();
  const Nanoseconds start = now();
  const auto result = real();
  LibcCall made = returned(call, start, result_of(result));
  if (const Gate gate; gate && made.error != EFAULT) {
    Text& tags = gate->scratch.tags;
    tags.clear();
    describe(*gate, made, tags);
    made.tags = tags.view();
    record(*gate, made);
  }
  return result;
}

template <typename Real, typename Tags = NoTags>
auto call_on_descriptor(const Call& call, int fd, Real real, Tags add_tags = {}) {
  return record_call(call, real, [&](Thread& thread, LibcCall& made, Text& tags) {
    made.file = file_of(thread, fd);
    made.fd = fd;
    add_tags(thread, made, tags);
  });
}

template <typename Real, typename Tags = NoTags>
auto call_on_path(const Call& call, int folder, const char* path, Real real, Tags add_tags = {}) {
  return record_call(call, real, [&](Thread& thread, LibcCall& made, Text& tags) {
    made.file = file_at(thread, folder, path);
    add_tags(thread, made, tags);
  });
}

// The real call returns a descriptor, a FILE or a DIR. The path is used only if it fails.
template <typename Real, typename Tags = NoTags>
auto open_file(const Call& call, int folder, const char* path, Real real, Tags add_tags = {}) {
  int fd = -1;
  const auto open = [&] {
    const auto result = real();
    fd = descriptor_of(result);
    return result;
  };
  return record_call(call, open, [&](Thread& thread, LibcCall& made, Text& tags) {
    made.file = fd >= 0 ? note_opened(thread, fd) : file_at(thread, folder, path);
    made.result = fd;
    add_tags(thread, made, tags);
  });
}

// The descriptor is forgotten first, since another thread may be given its number as soon as it is
// closed.
template <typename Real>
auto close_file(const Call& call, int fd, Real real) {
  FileHash file = 0;
  if (const Gate gate; gate) file = note_closed(fd);
  if (!is_traced(file)) return real();
  return record_call(call, real, [&](Thread&, LibcCall& made, Text&) {
    made.file = file;
    made.fd = fd;
  });
}

struct Request {
  int fd;
  std::int64_t count = LibcCall::none;
  std::int64_t offset = LibcCall::none;
  const char* label = "";
};

inline void record_transfer(Thread& thread, LibcCall made, FileHash file, const Request& request) {
  made.file = file;
  made.fd = request.fd;
  made.count = request.count;
  made.offset = request.offset;
  made.label = request.label;
  if (made.error == 0) made.is_sequential = note_transfer(request.fd, request.offset, made.result);
  record(thread, made);
}

// A read or write of a file is made inside the gate, so that no signal and no exit comes between it
// and its record. The kernel does not interrupt such a call either.
template <typename Real>
auto transfer(const Call& call, const Request& request, Real real) {
  if (!may_trace()) return real();
  Gate gate;
  const FileHash file = gate ? file_of(*gate, request.fd) : untraced;
  if (!is_traced(file)) {
    gate.leave();
    return real();
  }
  _pthread_cleanup_buffer on_cancellation;
  _pthread_cleanup_push(
      &on_cancellation, [](void* entered) { static_cast<Gate*>(entered)->leave(); }, &gate);
  const Nanoseconds start = now();
  const auto result = real();
  const LibcCall made = returned(call, start, result);
  _pthread_cleanup_pop(&on_cancellation, 0);
  record_transfer(*gate, made, file, request);
  return result;
}

constexpr ConstantText reading_label = constant_tag(tag::direction, dftracer::direction::read);
constexpr ConstantText writing_label = constant_tag(tag::direction, dftracer::direction::write);

// One side of a copy may be a socket or a pipe, so this is made outside the gate.
template <typename Real>
auto copy_between(const Call& call, int from_fd, int to_fd, std::int64_t count, Real real) {
  if (!may_trace()) return real();
  const Nanoseconds start = now();
  const auto result = real();
  LibcCall reading = returned(call, start, result);
  if (const Gate gate; gate) {
    const FileHash source = file_of(*gate, from_fd);
    const FileHash target = file_of(*gate, to_fd);
    LibcCall writing = reading;
    if (is_traced(source) && is_traced(target)) {
      // Each side gets half of the time.
      reading.end = start + (reading.end - start) / 2;
      writing.start = reading.end;
    }
    record_transfer(*gate, reading, source,
                    {from_fd, count, LibcCall::none, reading_label.c_str()});
    record_transfer(*gate, writing, target, {to_fd, count, LibcCall::none, writing_label.c_str()});
  }
  return result;
}

template <typename Real>
auto seek_in(const Call& call, int fd, std::int64_t offset, int whence, Real real) {
  // Programs seek before each transfer, so even this tag is not formatted unless the call is
  // written.
  static constexpr const char* labels[] = {R"(,"whence":0)", R"(,"whence":1)", R"(,"whence":2)",
                                           R"(,"whence":3)", R"(,"whence":4)"};
  return call_on_descriptor(call, fd, real, [&](Thread&, LibcCall& made, Text&) {
    made.offset = offset;
    if (made.error == 0) note_seek(fd, made.result);
    if (static_cast<std::size_t>(whence) < std::size(labels)) made.label = labels[whence];
  });
}

// The real call returns the copy.
template <typename Real>
auto duplicate(const Call& call, int fd, Real real) {
  return record_call(call, real, [fd](Thread&, LibcCall& made, Text&) {
    if (made.error == 0 && made.result != fd) {
      made.file = note_duplicated(fd, static_cast<int>(made.result));
    }
    made.fd = fd;
  });
}

// Adds one integer tag.
inline auto with_tag(const char* key, std::int64_t value) {
  return [key, value](Thread&, LibcCall&, Text& tags) { add_tag(tags, key, value); };
}

}  // namespace dft::guard

// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` is an argument list.

// The call of the function that a wrapper stands in for, as the shapes take it.
#define DFT_REAL(name, arguments) [&] { return DFT_NEXT(name) arguments; }

// NOLINTEND(bugprone-macro-parentheses)
