#include "report/output/chrome.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <unordered_map>
#include <utility>

#include "dftracer/format.h"
#include "report/output/document.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/text.h"

namespace dft::report {
namespace {

// If the tag holds the hash of a name, the key under which to show that name. Otherwise nothing.
std::optional<std::string_view> key_for_hashed_name(std::string_view key) {
  constexpr std::string_view suffix = "_hash";
  if (key == dftracer::tag::file_hash) return "file";
  if (ends_with(key, suffix)) return key.substr(0, key.size() - suffix.size());
  return std::nullopt;
}

bool defines_a_hash(const trace::Event& event) {
  return event.phase == trace::Phase::metadata &&
         is_one_of(event.name, {dftracer::record::file_name, dftracer::record::string_name});
}

// Writes the JSON as text, since a document of millions of events would not fit in memory. Each
// process and each thread is a track, numbered from 1, because viewers expect ids that are unique
// and real ones repeat between hosts.
class ChromeWriter {
 public:
  ChromeWriter(const std::filesystem::path& file, Nanoseconds origin)
      : file_(file), stream_(file, std::ios::binary), origin_(origin) {
    put(R"({"displayTimeUnit":"ms","traceEvents":[)");
    flush();
  }

  void add_process(std::size_t track, const trace::Process& process) {
    std::string name = process.label();
    if (process.rank && process.pid) name += fmt::format(" ({}:{})", process.host, *process.pid);
    add_metadata("process_name", track, 0, "name", json_string(name));
    add_metadata("process_sort_index", track, 0, "sort_index", std::to_string(track));
  }

  void add_event(std::size_t track, const trace::Event& event) {
    constexpr std::size_t buffer_size = std::size_t{1} << 20;
    if (defines_a_hash(event)) {
      names_by_hash_.try_emplace(event.as_text(dftracer::tag::value),
                                 event.text(dftracer::tag::name));
    }
    if (!event.is_call() && event.phase != trace::Phase::counter) return;

    const std::size_t thread = thread_track(track, event.tid);
    begin_record();
    put(R"("name":)");
    put_string(event.name);
    put(R"(,"cat":)");
    put_string(event.category);
    fmt::format_to(fmt::appender(text_), FMT_COMPILE(R"(,"pid":{},"tid":{},"ts":)"), track, thread);
    put_microseconds(event.start - std::min(event.start, origin_));
    put_phase(event);
    put_tags(event);
    put("}");
    if (text_.size() > buffer_size) flush();
  }

  void finish() {
    put("\n]}\n");
    flush();
  }

 private:
  void put(std::string_view text) { text_.append(text); }

  void put_string(std::string_view text) {
    const auto needs_escape = [](unsigned char byte) {
      return byte < ' ' || byte == '"' || byte == '\\';
    };
    if (std::any_of(text.begin(), text.end(), needs_escape)) {
      put(json_string(text));
      return;
    }
    text_.push_back('"');
    put(text);
    text_.push_back('"');
  }

  void put_microseconds(Nanoseconds time) {
    fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}"), time / trace::microsecond);
    const Nanoseconds rest = time % trace::microsecond;
    if (rest != 0) fmt::format_to(fmt::appender(text_), ".{:03}", rest);
  }

  void put_phase(const trace::Event& event) {
    if (event.phase == trace::Phase::counter) {
      put(R"(,"ph":"C")");
    } else if (event.phase == trace::Phase::complete && !event.folded) {
      put(R"(,"ph":"X","dur":)");
      put_microseconds(event.duration);
    } else {
      // Many calls are no single stretch of time, and as one they would overlap their neighbours.
      // They become an instant on their thread.
      put(R"(,"ph":"i","s":"t")");
    }
  }

  void put_tags(const trace::Event& event) {
    put(R"(,"args":{)");
    std::string_view separator;
    for (const trace::Tag& tag : event) {
      // The track already says which host it is.
      if (tag.key == dftracer::tag::host_hash) continue;
      put(separator);
      put_tag(tag);
      separator = ",";
    }
    put("}");
  }

  void put_tag(const trace::Tag& tag) {
    if (const auto key = key_for_hashed_name(tag.key)) {
      const auto name = names_by_hash_.find(tag.to_string());
      if (name != names_by_hash_.end()) {
        put_key(*key);
        put_string(name->second);
        return;
      }
    }
    put_key(tag.key);
    if (tag.kind == trace::Tag::Kind::text) {
      put_string(tag.text);
    } else {
      put(tag.to_string());
    }
  }

  void put_key(std::string_view key) {
    put_string(key);
    text_.push_back(':');
  }

  // Names the track if it is new.
  std::size_t thread_track(std::size_t track, std::int64_t tid) {
    const auto [entry, added] = threads_.try_emplace({track, tid}, threads_.size() + 1);
    if (added) {
      add_metadata("thread_name", track, entry->second, "name", fmt::format(R"("thread {}")", tid));
    }
    return entry->second;
  }

  // `value` is JSON.
  void add_metadata(const char* name, std::size_t track, std::size_t thread, const char* key,
                    std::string_view value) {
    begin_record();
    put(fmt::format(R"("name":"{}","ph":"M","pid":{},"tid":{},)", name, track, thread));
    put(fmt::format(R"("args":{{"{}":{}}})", key, value));
    put("}");
  }

  void begin_record() {
    put(has_records_ ? ",\n{" : "\n{");
    has_records_ = true;
  }

  void flush() {
    stream_.write(text_.data(), static_cast<std::streamsize>(text_.size()));
    stream_.flush();
    if (!stream_) throw unwritable(file_);
    text_.clear();
  }

  const std::filesystem::path& file_;
  std::ofstream stream_;
  Nanoseconds origin_;
  fmt::memory_buffer text_;
  bool has_records_ = false;
  // A hash depends on the name alone, so one table serves all processes.
  std::unordered_map<std::string, std::string> names_by_hash_;
  std::map<std::pair<std::size_t, std::int64_t>, std::size_t> threads_;
};

// By a process's index in its file.
using Tracks = std::map<std::size_t, std::size_t>;

void add_events(const std::filesystem::path& trace_file, const Tracks& tracks,
                const trace::Progress& progress, ChromeWriter& writer) {
  const auto observe = [&](std::size_t process, const trace::Event& event) {
    // A merged file can also hold processes of other runs.
    const auto track = tracks.find(process);
    if (track != tracks.end()) writer.add_event(track->second, event);
  };
  trace::summarize_file(trace_file, {worker_count(), progress}, observe);
}

}  // namespace

void write_chrome_trace(const Report& report, const std::filesystem::path& file,
                        const trace::Progress& progress) {
  ChromeWriter writer(file, report.shown.start);
  std::map<std::filesystem::path, Tracks> tracks_by_file;
  std::size_t track = 0;
  for (const ProcessProfile& process : report.profile.processes) {
    ++track;
    tracks_by_file[process.summary.file][process.index_in_file] = track;
    writer.add_process(track, process.summary);
  }
  for (const auto& [trace_file, tracks] : tracks_by_file) {
    add_events(trace_file, tracks, progress, writer);
  }
  writer.finish();
}

}  // namespace dft::report
