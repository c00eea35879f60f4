#include "report/output/chrome.h"

#include <fmt/compile.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <unordered_map>
#include <utility>

#include "report/output/document.h"
#include "support/files.h"
#include "support/parallel.h"

namespace dft::report {
namespace {

class ChromeWriter {
 public:
  ChromeWriter(const std::filesystem::path& file, Nanoseconds origin)
      : file_(file), stream_(file, std::ios::binary), origin_(origin) {
    put("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[");
    flush();
  }

  void add_process(std::size_t track, const trace::Process& process) {
    const auto where =
        process.rank && process.pid ? fmt::format(" ({}:{})", process.host, *process.pid) : "";
    add_metadata("process_name", track, 0, "name", json_string(process.label() + where));
    add_metadata("process_sort_index", track, 0, "sort_index", std::to_string(track));
  }

  void add(std::size_t track, const trace::Event& event) {
    if (event.phase == trace::Phase::metadata && (event.name == "FH" || event.name == "SH")) {
      names_.try_emplace(event.as_text("value"), event.text("name"));
    }
    if (!event.is_call() && event.phase != trace::Phase::counter) return;
    const std::size_t thread = thread_track(track, event.tid);
    begin_record();
    put("\"name\":");
    put_string(event.name);
    put(",\"cat\":");
    put_string(event.category);
    fmt::format_to(fmt::appender(text_), FMT_COMPILE(",\"pid\":{},\"tid\":{},\"ts\":"), track,
                   thread);
    put_microseconds(event.start - std::min(event.start, origin_));
    // Folded calls are no single stretch of time, and as one would overlap their neighbours.
    if (event.phase == trace::Phase::complete && !event.folded) {
      put(",\"ph\":\"X\",\"dur\":");
      put_microseconds(event.duration);
    } else {
      put(event.phase == trace::Phase::counter ? ",\"ph\":\"C\"" : ",\"ph\":\"i\",\"s\":\"t\"");
    }
    put_tags(event);
    if (text_.size() > (1U << 20)) flush();
  }

  void finish() {
    put("\n]}\n");
    flush();
  }

 private:
  void put(std::string_view text) { text_.append(text); }

  void put_string(std::string_view text) {
    const auto plain = [](unsigned char byte) {
      return byte >= 0x20 && byte != '"' && byte != '\\';
    };
    if (!std::all_of(text.begin(), text.end(), plain)) return put(json_string(text));
    text_.push_back('"');
    put(text);
    text_.push_back('"');
  }

  void put_microseconds(Nanoseconds time) {
    fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}"), time / 1000);
    if (time % 1000 != 0) fmt::format_to(fmt::appender(text_), ".{:03}", time % 1000);
  }

  void put_tags(const trace::Event& event) {
    put(",\"args\":{");
    std::string_view separator;
    for (const trace::Tag& tag : event) {
      if (tag.key == "hhash") continue;
      put(std::exchange(separator, ","));
      const std::string_view suffix = "_hash";
      const std::size_t stem = tag.key.size() - std::min(tag.key.size(), suffix.size());
      const bool hashed = tag.key == "fhash" || tag.key.substr(stem) == suffix;
      const auto name = hashed ? names_.find(tag.to_string()) : names_.end();
      const bool resolved = name != names_.end();
      put_string(!resolved ? tag.key : tag.key == "fhash" ? "file" : tag.key.substr(0, stem));
      text_.push_back(':');
      if (resolved || tag.kind == trace::Tag::Kind::text) {
        put_string(resolved ? name->second : tag.text);
      } else {
        put(tag.to_string());
      }
    }
    put("}}");
  }

  // Thread ids repeat between hosts, and viewers expect them not to.
  std::size_t thread_track(std::size_t track, std::int64_t tid) {
    const auto [entry, added] = threads_.try_emplace({track, tid}, threads_.size() + 1);
    if (added)
      add_metadata("thread_name", track, entry->second, "name", fmt::format("\"thread {}\"", tid));
    return entry->second;
  }

  void add_metadata(const char* name, std::size_t track, std::size_t thread, const char* key,
                    std::string_view value) {
    begin_record();
    put(fmt::format(R"("name":"{}","ph":"M","pid":{},"tid":{},"args":{{"{}":{}}}}})", name, track,
                    thread, key, value));
  }

  void begin_record() { put(std::exchange(record_opening_, ",\n{")); }

  void flush() {
    if (!stream_ ||
        !stream_.write(text_.data(), static_cast<std::streamsize>(text_.size())).flush()) {
      throw unwritable(file_);
    }
    text_.clear();
  }

  const std::filesystem::path& file_;
  std::ofstream stream_;
  Nanoseconds origin_;
  fmt::memory_buffer text_;
  std::string_view record_opening_ = "\n{";
  std::unordered_map<std::string, std::string> names_;  // By hash, which depends on the name alone.
  std::map<std::pair<std::size_t, std::int64_t>, std::size_t> threads_;
};

}  // namespace

void write_chrome_trace(const Report& report, const std::filesystem::path& file,
                        const trace::Progress& progress) {
  ChromeWriter writer(file, report.shown.start);
  std::map<std::filesystem::path, std::map<std::size_t, std::size_t>> tracks_by_file;
  std::size_t track = 0;
  for (const Rank& rank : report.profile.ranks) {
    tracks_by_file[rank.process.file][rank.index_in_file] = ++track;
    writer.add_process(track, rank.process);
  }
  for (const auto& entry : tracks_by_file) {
    trace::summarize_file(entry.first, {worker_count(), progress},
                          [&](std::size_t process, const trace::Event& event) {
                            if (const auto found = entry.second.find(process);
                                found != entry.second.end())
                              writer.add(found->second, event);
                          });
  }
  writer.finish();
}

}  // namespace dft::report
