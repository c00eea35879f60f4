#include "trace/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "support/diagnostic.h"
#include "support/parallel.h"
#include "trace/batch.h"
#include "trace/record.h"
#include "trace/text_source.h"

namespace dft::trace {
namespace {

// Cuts a text into runs of whole lines.
class LineCutter {
 public:
  explicit LineCutter(TextSource& source) : source_(source) {}

  bool done() const { return done_; }

  // Writes the next lines to `text`, and returns their size, which is at most Batch::capacity.
  std::size_t fill(char* text) {
    std::size_t size = partial_line_.copy(text, partial_line_.size());
    std::size_t end_of_lines = 0;
    while (!done_ && (end_of_lines == 0 || size < Batch::usual_size)) {
      // Of a line that is too long, keep only enough to show that it is.
      if (end_of_lines == 0) size = std::min(size, line_limit + 1);
      const std::size_t count = source_.read(text + size, Batch::usual_size);
      const std::size_t newline = std::string_view(text + size, count).rfind('\n');
      if (newline != std::string_view::npos) end_of_lines = size + newline + 1;
      size += count;
      done_ = count == 0;
    }
    if (done_) return size;
    partial_line_.assign(text + end_of_lines, size - end_of_lines);
    return end_of_lines;
  }

 private:
  TextSource& source_;
  std::string partial_line_;
  bool done_ = false;
};

// Gives the events of each batch to the handler, and sums up the file's health. The batches must
// come in the file's order, on which the time unit and the line numbers depend.
class BatchConsumer {
 public:
  BatchConsumer(const std::filesystem::path& file, const EventHandler& handle)
      : file_(file), handle_(handle) {}

  void consume(ParsedLines& parsed) {
    for (Event& event : parsed.events) {
      normalizer_.normalize(event);
      handle_(event);
    }
    add_broken_lines(parsed.broken);
    health_.ends_mid_line = parsed.ends_mid_line;
    earlier_lines_ += parsed.line_count;
    if (!parsed.events.empty()) has_records_ = true;
    if (is_no_trace()) throw InputError(not_a_trace());
  }

  const FileHealth& health() const { return health_; }

 private:
  void add_broken_lines(const BrokenLines& more) {
    if (more.count == 0) return;
    if (health_.broken.count != 0) {
      health_.broken.count += more.count;
      return;
    }
    health_.broken = more;
    health_.broken.first_line += earlier_lines_;
  }

  // A file of zeros is a damaged trace: after a crash, a file system may give zeros for what it
  // had not yet written.
  bool is_no_trace() const {
    return !has_records_ && health_.broken.count != 0 && health_.broken.first_text[0] != '\0';
  }

  Diagnostic not_a_trace() const {
    const BrokenLines& broken = health_.broken;
    const std::string evidence = fmt::format("line {} is {}: {:.60}", broken.first_line,
                                             broken.first_reason, broken.first_text);
    return {DiagnosticId::not_a_trace,
            fmt::format("{} is not a DFTracer trace", file_.string()),
            {evidence}};
  }

  const std::filesystem::path& file_;
  const EventHandler& handle_;
  EventNormalizer normalizer_;
  FileHealth health_;
  std::uint64_t earlier_lines_ = 0;
  bool has_records_ = false;
};

// Lets several threads read one file. Each thread takes the next batch, parses it while the others
// parse theirs, and gives it to the consumer once all earlier batches have been consumed.
class Pipeline {
 public:
  Pipeline(TextSource& source, BatchConsumer& consumer, const Progress& progress)
      : source_(source), cutter_(source), progress_(progress), consumer_(consumer) {}

  // Takes one batch through all three steps. Returns whether more may follow.
  bool process_next(Batch& batch) {
    try {
      std::unique_lock input(input_mutex_);
      if (cutter_.done()) return false;
      const std::size_t size = cutter_.fill(batch.text());
      const std::uint64_t number = batches_cut_++;
      const bool is_last = cutter_.done();
      report_progress();
      input.unlock();

      const bool consumed = consume_in_turn(batch.parse(size), number);
      return consumed && !is_last;
    } catch (...) {
      // The other threads would otherwise wait for this batch for ever.
      const std::lock_guard output(output_mutex_);
      failed_ = true;
      turn_changed_.notify_all();
      throw;
    }
  }

  void process_rest() {
    Batch batch;
    for (bool more = true; more;) more = process_next(batch);
  }

 private:
  void report_progress() {
    if (progress_) progress_(source_.position() - position_reported_);
    position_reported_ = source_.position();
  }

  // Returns false if another thread has failed.
  bool consume_in_turn(ParsedLines& parsed, std::uint64_t number) {
    std::unique_lock output(output_mutex_);
    turn_changed_.wait(output, [&] { return batches_consumed_ == number || failed_; });
    if (failed_) return false;
    consumer_.consume(parsed);
    ++batches_consumed_;
    output.unlock();
    turn_changed_.notify_all();
    return true;
  }

  std::mutex input_mutex_;
  TextSource& source_;
  LineCutter cutter_;
  const Progress& progress_;
  std::uint64_t batches_cut_ = 0;
  std::uint64_t position_reported_ = 0;

  std::mutex output_mutex_;
  std::condition_variable turn_changed_;
  BatchConsumer& consumer_;
  std::uint64_t batches_consumed_ = 0;
  bool failed_ = false;
};

// Returns whether more may follow. The batch's memory is free again before any thread starts.
bool process_first_batch(Pipeline& pipeline) {
  Batch batch;
  return pipeline.process_next(batch);
}

}  // namespace

FileHealth read_events(const std::filesystem::path& file, const EventHandler& handle,
                       const ReadOptions& options) {
  // Inflating and handling are serial, and cannot keep more threads busy.
  constexpr std::size_t most_threads = 6;
  const auto source = TextSource::open(file);
  BatchConsumer consumer(file, handle);
  Pipeline pipeline(*source, consumer, options.progress);

  // A file that fits one batch starts no thread.
  const bool has_more = process_first_batch(pipeline);
  if (has_more) {
    parallel_for(std::clamp<std::size_t>(options.threads, 1, most_threads),
                 [&pipeline](std::size_t, std::size_t) { pipeline.process_rest(); });
  }
  FileHealth health = consumer.health();
  health.damaged_gzip = source->damaged();
  return health;
}

}  // namespace dft::trace
