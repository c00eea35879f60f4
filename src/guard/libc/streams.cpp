#include "guard/libc/streams.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "guard/base/paths.h"
#include "guard/libc/shapes.h"
#include "guard/spans/relay.h"
#include "guard/trace/gzip.h"

namespace dft::guard {
namespace {

// These are looked up with the wrappers' functions, when the guard is loaded. A lookup takes the
// loader's lock, which another thread may hold while it waits for the guard to wake.
DFT_DECLARE_NEXT(_IO_file_read);
DFT_DECLARE_NEXT(_IO_file_write);
DFT_DECLARE_NEXT(_IO_file_seek);
DFT_DECLARE_NEXT(_IO_file_close);
DFT_DECLARE_NEXT(_IO_file_jumps);
DFT_DECLARE_NEXT(_IO_wfile_jumps);

ssize_t (*libc_read)(FILE*, void*, ssize_t);
ssize_t (*libc_write)(FILE*, const void*, ssize_t);
off64_t (*libc_seek)(FILE*, off64_t, int);
int (*libc_close)(FILE*);

// DFTracer's tags for fread and fwrite give the bytes as `size` times `ret`.
constexpr ConstantText bytewise{start_of_tag(tag::element_size).view(), "1"};

// The descriptor of a stream that the guard has taken over from DFTracer. To glibc, only -1 means
// closed.
constexpr int relayed = -2;

// A line-buffered stream would hold back the end of each gzip member until the next. setvbuf cannot
// be called during a write, so this sets what it would set.
void stop_buffering(FILE* stream) {
  constexpr int is_unbuffered = 0x2;       // _IO_UNBUFFERED
  constexpr int is_line_buffered = 0x200;  // _IO_LINE_BUF
  stream->_flags = (stream->_flags & ~is_line_buffered) | is_unbuffered;
  stream->_IO_buf_end = stream->_IO_buf_base + 1;
}

// Depending on the release, a trace opens with a bracket, a gzip header or the host's record.
bool is_start_of_trace(std::string_view text) {
  static constexpr ConstantText host_record{R"("name":")", dftracer::record::host_name, "\""};
  constexpr std::size_t head_size = 32;
  return text == "[\n" || is_gzip(text) || contains(before(text, head_size), host_record.view());
}

// DFTracer writes its first record as soon as it has opened its file. That file and its descriptor
// are given up then.
void take_over_if_tracers(FILE* stream, std::string_view text) {
  constexpr int is_appending = 0x1000;  // _IO_IS_APPENDING
  if ((stream->_flags & is_appending) == 0) return;
  const Gate gate;
  const int fd = stream->_fileno;
  if (!gate || file_of(*gate, fd) != tracer_output) return;
  const SavedErrno saved;
  Text& path = gate->scratch.path;
  if (!is_start_of_trace(text)) return;
  const bool has_path = read_descriptor_target(fd, path);
  if (!has_path) return;
  note_tracer_output(path.view());
  raw_syscall(SYS_unlinkat, AT_FDCWD, path.c_str(), 0);
  note_closed(fd);
  raw_syscall(SYS_close, fd);
  stream->_fileno = relayed;
  if (is_gzip(text)) stop_buffering(stream);
}

ssize_t read_hook(FILE* stream, void* data, ssize_t size) {
  return transfer(DFT_CALL(fread), {stream->_fileno, size, LibcCall::none, bytewise.c_str()},
                  [&] { return libc_read(stream, data, size); });
}

ssize_t write_hook(FILE* stream, const void* data, ssize_t size) {
  const std::string_view text(static_cast<const char*>(data), size);
  if (stream->_fileno != relayed) take_over_if_tracers(stream, text);
  if (stream->_fileno == relayed) {
    relay(text);
    return size;
  }
  // glibc's function returns the bytes that it wrote, also when it fails.
  ssize_t written = 0;
  transfer(DFT_CALL(fwrite), {stream->_fileno, size, LibcCall::none, bytewise.c_str()}, [&] {
    written = libc_write(stream, data, size);
    return written == 0 && size != 0 ? -1 : written;
  });
  return written;
}

off64_t seek_hook(FILE* stream, off64_t offset, int whence) {
  if (stream->_fileno == relayed) return 0;
  return seek_in(DFT_CALL(fseek), stream->_fileno, offset, whence,
                 [&] { return libc_seek(stream, offset, whence); });
}

int close_hook(FILE* stream) {
  if (stream->_fileno == relayed) {
    if (const Gate gate; gate) gate->has_ended_tracer = true;
    return 0;
  }
  return close_file(DFT_CALL(fclose), stream->_fileno, [&] { return libc_close(stream); });
}

constexpr int operation_count = 21;

// The entry of a table of stream operations that has this function, or nullptr.
template <typename Function>
Function** find_entry(void** table, Function* function) {
  void** entry = std::find(table, table + operation_count, reinterpret_cast<void*>(function));
  return entry != table + operation_count ? reinterpret_cast<Function**>(entry) : nullptr;
}

bool hook_table(NextSymbol& symbol) {
  auto** table = static_cast<void**>(symbol.get_if_defined());
  if (table == nullptr) return false;
  auto* const read = find_entry(table, libc_read);
  auto* const write = find_entry(table, libc_write);
  auto* const seek = find_entry(table, libc_seek);
  auto* const close = find_entry(table, libc_close);
  if (!read || !write || !seek || !close) return false;
  // The table may lie across two pages.
  const WritablePages first_page(table);
  const WritablePages last_page(table + operation_count - 1);
  if (!first_page || !last_page) return false;
  *close = close_hook;
  *seek = seek_hook;
  *read = read_hook;
  *write = write_hook;
  return true;
}

template <typename Function>
void find_in_libc(NextSymbol& symbol, Function*& function) {
  function = reinterpret_cast<Function*>(symbol.get_if_defined());
}

}  // namespace

bool hook_streams() {
  find_in_libc(next__IO_file_read, libc_read);
  find_in_libc(next__IO_file_write, libc_write);
  find_in_libc(next__IO_file_seek, libc_seek);
  find_in_libc(next__IO_file_close, libc_close);
  if (!libc_read || !libc_write || !libc_seek || !libc_close) return false;
  const bool hooked_bytes = hook_table(next__IO_file_jumps);
  const bool hooked_wide_characters = hook_table(next__IO_wfile_jumps);
  return hooked_bytes && hooked_wide_characters;
}

}  // namespace dft::guard
