#include "trace/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "support/diagnostic.h"
#include "support/parallel.h"
#include "trace/batch.h"
#include "trace/text_source.h"
#include "trace/vocabulary.h"

namespace dft::trace {
namespace {

// Cuts a text into runs of whole lines.
class LineCutter {
 public:
  explicit LineCutter(TextSource& source) : source_(source) {}

  bool done() const { return done_; }

  // Writes at most Batch::capacity bytes. Of an overlong line it keeps only enough to show that it
  // is one.
  std::size_t fill(char* text) {
    std::size_t size = carried_.copy(text, carried_.size());
    std::size_t whole = 0;
    while (!done_ && (whole == 0 || size < Batch::usual_size)) {
      if (whole == 0) size = std::min(size, line_limit + 1);
      const std::size_t count = source_.read(text + size, Batch::usual_size);
      const std::size_t newline = std::string_view(text + size, count).rfind('\n');
      if (newline != std::string_view::npos) whole = size + newline + 1;
      size += count;
      done_ = count == 0;
    }
    if (done_) return size;
    carried_.assign(text + whole, size - whole);
    return whole;
  }

 private:
  TextSource& source_;
  std::string carried_;
  bool done_ = false;
};

// Takes the batches in the file's order, which the time unit and the line numbers depend on.
class Receiver {
 public:
  Receiver(const std::filesystem::path& file, const std::function<void(const Event&)>& handle)
      : file_(file), handle_(handle) {}

  void receive(ParsedLines& parsed) {
    for (Event& event : parsed.events) {
      complete(event);
      handle_(event);
    }
    if (health_.broken.count == 0) {
      health_.broken = parsed.broken;
      if (parsed.broken.count != 0) health_.broken.first_line += lines_;
    } else {
      health_.broken.count += parsed.broken.count;
    }
    health_.ends_mid_line = parsed.ends_mid_line;
    lines_ += parsed.line_count;
    has_records_ = has_records_ || !parsed.events.empty();
    // After a crash, a file system may give zeros for what it had not yet written.
    if (!has_records_ && health_.broken.count != 0 && health_.broken.first_text[0] != '\0')
      refuse();
  }

  FileHealth& health() { return health_; }

 private:
  void complete(Event& event) {
    if (event.phase == Phase::metadata && event.name == "CM" &&
        event.text("name") == "time_metric") {
      tick_ = tick_of(event.text("value"));
    }
    if (const auto count = event.integer("dft_cnt")) {
      event.calls = static_cast<std::uint64_t>(std::max<std::int64_t>(*count, 1));
      event.folded = event.tag("dft_until") != nullptr;
      // Releases up to 2.1.0 write aggregated records as counters.
      event.phase = event.folded ? Phase::complete : Phase::aggregated;
    }
    if (event.phase == Phase::aggregated) event.duration = event.total("dur");
    event.start *= tick_;
    event.duration =
        event.tag("dft_ns") != nullptr ? event.total("dft_ns") : event.duration * tick_;
    event.until = event.start + event.duration;
    if (event.folded) event.until = std::max(event.until, event.total("dft_until") * tick_);
  }

  [[noreturn]] void refuse() const {
    const BrokenLines& broken = health_.broken;
    throw InputError({Severity::error,
                      "not-a-trace",
                      fmt::format("{} is not a DFTracer trace", file_.string()),
                      {fmt::format("line {} is {}: {:.60}", broken.first_line, broken.first_reason,
                                   broken.first_text)},
                      "name the .pfw or .pfw.gz files that DFTracer wrote, or their folder"});
  }

  const std::filesystem::path& file_;
  const std::function<void(const Event&)>& handle_;
  FileHealth health_;
  Nanoseconds tick_ = tick_of("US");
  std::uint64_t lines_ = 0;
  bool has_records_ = false;
};

// Each thread takes the next batch, parses it while the others do likewise, and hands it over when
// its turn comes.
class Relay {
 public:
  Relay(TextSource& source, Receiver& receiver, const ReadOptions& options)
      : source_(source), cutter_(source), receiver_(receiver), options_(options) {}

  // False after the last batch.
  bool step(Batch& batch) {
    try {
      std::unique_lock input(input_mutex_);
      if (cutter_.done()) return false;
      const std::size_t size = cutter_.fill(batch.text());
      const std::uint64_t ticket = tickets_++;
      const bool more = !cutter_.done();
      if (options_.progress) options_.progress(source_.position() - reported_);
      reported_ = source_.position();
      input.unlock();

      batch.parse(size);
      return hand_over(batch, ticket) && more;
    } catch (...) {
      const std::lock_guard output(output_mutex_);
      failed_ = true;
      turn_changed_.notify_all();
      throw;
    }
  }

 private:
  bool hand_over(Batch& batch, std::uint64_t ticket) {
    std::unique_lock output(output_mutex_);
    turn_changed_.wait(output, [&] { return turn_ == ticket || failed_; });
    if (failed_) return false;
    receiver_.receive(batch.parsed());
    ++turn_;
    output.unlock();
    turn_changed_.notify_all();
    return true;
  }

  std::mutex input_mutex_;
  TextSource& source_;
  LineCutter cutter_;
  std::uint64_t tickets_ = 0;
  std::uint64_t reported_ = 0;

  std::mutex output_mutex_;
  std::condition_variable turn_changed_;
  Receiver& receiver_;
  std::uint64_t turn_ = 0;
  bool failed_ = false;

  const ReadOptions& options_;
};

}  // namespace

FileHealth read_events(const std::filesystem::path& file,
                       const std::function<void(const Event&)>& handle,
                       const ReadOptions& options) {
  // Inflating and handling are serial, and cannot keep more threads busy.
  constexpr std::size_t most_threads = 6;
  const auto source = TextSource::open(file);
  Receiver receiver(file, handle);
  Relay relay(*source, receiver, options);
  // A small file starts no thread.
  if (Batch first; relay.step(first)) {
    parallel_for(std::clamp<std::size_t>(options.threads, 1, most_threads),
                 [&](std::size_t, std::size_t) {
                   for (Batch batch; relay.step(batch);) continue;
                 });
  }
  receiver.health().damaged_gzip = source->damaged();
  return std::move(receiver.health());
}

}  // namespace dft::trace
