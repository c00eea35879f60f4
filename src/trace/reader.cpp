#include "trace/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>

#include "support/diagnostic.h"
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

  // Writes at most Batch::capacity bytes. Of an overlong line it keeps only enough to show that it is one.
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
    if (!has_records_ && health_.broken.count != 0 && health_.broken.first_text[0] != '\0') refuse();
  }

  FileHealth& health() { return health_; }

 private:
  void complete(Event& event) {
    if (event.phase == Phase::metadata && event.name == "CM" && event.text("name") == "time_metric") {
      tick_ = tick_of(event.text("value"));
    }
    // Releases up to 2.1.0 write aggregated records as counters.
    if (event.phase == Phase::counter && event.tag("dft_cnt") != nullptr) event.phase = Phase::aggregated;
    if (event.phase == Phase::aggregated) {
      event.calls = static_cast<std::uint64_t>(std::max<std::int64_t>(event.integer("dft_cnt").value_or(1), 1));
      event.duration = event.total("dur");
    }
    event.start *= tick_;
    event.duration *= tick_;
  }

  [[noreturn]] void refuse() const {
    const BrokenLines& broken = health_.broken;
    throw InputError({Severity::error,
                      "not-a-trace",
                      fmt::format("{} is not a DFTracer trace", file_.string()),
                      {fmt::format("line {} is {}: {:.60}", broken.first_line, broken.first_reason, broken.first_text)},
                      "name the .pfw or .pfw.gz files that DFTracer wrote, or their folder"});
  }

  const std::filesystem::path& file_;
  const std::function<void(const Event&)>& handle_;
  FileHealth health_;
  Nanoseconds tick_ = tick_of("US");
  std::uint64_t lines_ = 0;
  bool has_records_ = false;
};

struct Parsing {
  std::unique_ptr<Batch> batch;
  std::future<void> done;  // Destroyed first: it waits for the thread that uses the batch.
};

}  // namespace

FileHealth read_events(const std::filesystem::path& file, const std::function<void(const Event&)>& handle,
                       const ReadOptions& options) {
  const auto source = TextSource::open(file);
  LineCutter cutter(*source);
  Receiver receiver(file, handle);
  std::deque<Parsing> queue;
  const auto receive_oldest = [&] {
    Parsing oldest = std::move(queue.front());
    queue.pop_front();
    oldest.done.get();
    receiver.receive(oldest.batch->parsed());
    return std::move(oldest.batch);
  };

  // This thread inflates and handles; beyond a few parsers it cannot keep up.
  const std::size_t depth = options.threads > 1 ? 2 * std::min<std::size_t>(options.threads, 4) : 1;
  std::uint64_t reported = 0;
  while (!cutter.done()) {
    auto batch = queue.size() < depth ? std::make_unique<Batch>() : receive_oldest();
    const std::size_t size = cutter.fill(batch->text());
    const auto policy = depth > 1 && !cutter.done() ? std::launch::async : std::launch::deferred;
    auto done = std::async(policy, &Batch::parse, batch.get(), size);
    queue.push_back({std::move(batch), std::move(done)});
    if (options.progress) options.progress(source->position() - reported);
    reported = source->position();
  }
  while (!queue.empty()) receive_oldest();
  receiver.health().damaged_gzip = source->damaged();
  return std::move(receiver.health());
}

}  // namespace dft::trace
