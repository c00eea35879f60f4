#include "trace/text_source.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "support/files.h"

namespace dft::trace {
namespace {

class PlainSource : public TextSource {
 public:
  explicit PlainSource(std::filesystem::path path)
      : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw unreadable(path_);
  }
  PlainSource(const PlainSource&) = delete;
  PlainSource& operator=(const PlainSource&) = delete;
  ~PlainSource() override { close(descriptor_); }

  bool starts_as_gzip() const {
    constexpr std::array<unsigned char, 2> gzip_magic{0x1f, 0x8b};
    std::array<unsigned char, 2> start{};
    const ssize_t count = pread(descriptor_, start.data(), start.size(), 0);
    return count > 0 && start == gzip_magic;
  }

  std::size_t read(char* into, std::size_t room) override {
    ssize_t count = 0;
    do {
      count = ::read(descriptor_, into, room);
    } while (count < 0 && errno == EINTR);
    if (count < 0) throw unreadable(path_);
    position_ += static_cast<std::uint64_t>(count);
    return static_cast<std::size_t>(count);
  }
  std::uint64_t position() const override { return position_; }
  bool damaged() const override { return false; }

 private:
  std::filesystem::path path_;
  int descriptor_;
  std::uint64_t position_ = 0;
};

// DFTracer writes one gzip member for each 16 MiB of text. libdeflate inflates such a member three
// times as fast as zlib, but only whole. zlib streams the others: a member that is cut, or a file
// that was gzipped in one piece.
class GzipSource : public TextSource {
 public:
  explicit GzipSource(std::unique_ptr<TextSource> file) : file_(std::move(file)) {
    if (!decompressor_) throw std::bad_alloc();
    constexpr int expect_gzip_header = 16;
    const int status = inflateInit2(&stream_, expect_gzip_header + MAX_WBITS);
    if (status != Z_OK) throw std::bad_alloc();
  }
  GzipSource(const GzipSource&) = delete;
  GzipSource& operator=(const GzipSource&) = delete;
  ~GzipSource() override { inflateEnd(&stream_); }

  std::size_t read(char* into, std::size_t room) override {
    while (member_left_.empty() && !damaged_) {
      if (input_left_.size() < input_size / 2) refill();
      if (streaming_) {
        const std::size_t count = stream(into, room);
        if (count != 0) return count;
      } else if (input_left_.empty()) {
        break;
      } else {
        start_member();
      }
    }
    const std::size_t count = member_left_.copy(into, room);
    member_left_.remove_prefix(count);
    return count;
  }
  std::uint64_t position() const override { return file_->position() - input_left_.size(); }
  bool damaged() const override { return damaged_; }

 private:
  // Room for one of DFTracer's members: packed, in half the input buffer, and inflated.
  static constexpr std::size_t input_size = std::size_t{6} << 20;
  static constexpr std::size_t member_size = std::size_t{17} << 20;

  void refill() {
    if (file_ended_) return;
    std::size_t filled = input_left_.size();
    if (filled != 0) std::memmove(input_.get(), input_left_.data(), filled);
    while (filled < input_size && !file_ended_) {
      const std::size_t count = file_->read(input_.get() + filled, input_size - filled);
      file_ended_ = count == 0;
      filled += count;
    }
    input_left_ = {input_.get(), filled};
  }

  // Inflates the next member whole if it can, and otherwise begins to stream it.
  void start_member() {
    std::size_t used = 0;
    std::size_t made = 0;
    const auto result =
        libdeflate_gzip_decompress_ex(decompressor_.get(), input_left_.data(), input_left_.size(),
                                      member_.get(), member_size, &used, &made);
    if (result == LIBDEFLATE_SUCCESS) {
      input_left_.remove_prefix(used);
      member_left_ = {member_.get(), made};
    } else {
      inflateReset(&stream_);
      streaming_ = true;
    }
  }

  std::size_t stream(char* into, std::size_t room) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input_left_.data()));
    stream_.avail_in = static_cast<uInt>(input_left_.size());
    stream_.next_out = reinterpret_cast<Bytef*>(into);
    stream_.avail_out = static_cast<uInt>(room);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    input_left_.remove_prefix(input_left_.size() - stream_.avail_in);
    streaming_ = status == Z_OK;
    damaged_ = status != Z_OK && status != Z_STREAM_END;
    return room - stream_.avail_out;
  }

  std::unique_ptr<TextSource> file_;
  std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor_{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  z_stream stream_{};
  // The buffers are not zeroed, so that a small file touches few of their pages.
  std::unique_ptr<char[]> input_{new char[input_size]};
  std::unique_ptr<char[]> member_{new char[member_size]};
  std::string_view input_left_;
  std::string_view member_left_;
  bool file_ended_ = false;
  bool streaming_ = false;
  bool damaged_ = false;
};

}  // namespace

std::unique_ptr<TextSource> TextSource::open(const std::filesystem::path& path) {
  auto file = std::make_unique<PlainSource>(path);
  if (file->starts_as_gzip()) return std::make_unique<GzipSource>(std::move(file));
  return file;
}

}  // namespace dft::trace
