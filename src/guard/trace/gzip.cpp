#include "guard/trace/gzip.h"

#include "guard/base/interpose.h"

namespace dft::guard {
namespace {

constexpr int window_with_gzip_header = MAX_WBITS + 16;
constexpr int default_memory_level = 8;

// The guard has DFTracer write after each record, which DFTracer cuts at 16 KiB.
constexpr std::size_t largest_member = 64 * 1024;

// The streams last as long as the process, so nothing is ever freed.
void use_own_memory(z_stream& stream) {
  stream.zalloc = [](void*, uInt count, uInt size) {
    return allocate_pages(std::size_t{count} * size);
  };
  stream.zfree = [](void*, void*) {};
}

void set_input(z_stream& stream, std::string_view bytes) {
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
}

}  // namespace

std::string_view gzip(std::string_view text) {
  constexpr std::size_t capacity = largest_gzip_input + largest_gzip_input / 64;
  static z_stream stream;
  static Bytef* output = nullptr;
  if (output == nullptr) {
    use_own_memory(stream);
    const int status = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_with_gzip_header,
                                    default_memory_level, Z_DEFAULT_STRATEGY);
    if (status != Z_OK) return {};
    output = static_cast<Bytef*>(allocate_pages(capacity));
    if (output == nullptr) return {};
  }
  deflateReset(&stream);
  set_input(stream, text);
  stream.next_out = output;
  stream.avail_out = capacity;
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) return {};
  return {reinterpret_cast<const char*>(output), stream.total_out};
}

void GzipReader::start() {
  use_own_memory(stream_);
  if (inflateInit2(&stream_, window_with_gzip_header) != Z_OK) return;
  text_ = static_cast<Bytef*>(allocate_pages(largest_member));
  await_member();
}

std::string_view GzipReader::take_member(std::string_view& bytes) {
  set_input(stream_, bytes);
  const int status = inflate(&stream_, Z_NO_FLUSH);
  bytes.remove_prefix(bytes.size() - stream_.avail_in);
  if (status == Z_OK) return {};
  if (status != Z_STREAM_END) bytes = {};
  const std::string_view text(reinterpret_cast<const char*>(text_), stream_.total_out);
  await_member();
  return text;
}

void GzipReader::await_member() {
  inflateReset(&stream_);
  stream_.next_out = text_;
  stream_.avail_out = largest_member;
}

}  // namespace dft::guard
