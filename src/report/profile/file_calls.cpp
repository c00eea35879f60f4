#include "report/profile/file_calls.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <optional>

#include "dftracer/format.h"
#include "support/text.h"

namespace dft::report {
namespace {

using dftracer::Effect;
using dftracer::Size;

// The hash of a path is a number in the oldest releases, and later that number's 16 hexadecimal
// digits. Any other text gives nothing.
std::optional<std::uint64_t> number_in_hash(const trace::Tag& hash) {
  constexpr std::size_t digits = 16;
  constexpr int hexadecimal = 16;
  if (hash.kind != trace::Tag::Kind::text) return static_cast<std::uint64_t>(hash.integer);
  if (hash.text.size() != digits) return std::nullopt;
  std::uint64_t number = 0;
  const char* const end = hash.text.data() + digits;
  const std::from_chars_result parsed = std::from_chars(hash.text.data(), end, number, hexadecimal);
  if (parsed.ptr != end) return std::nullopt;
  return number;
}

// For aggregated calls of several sizes, this is the least. The guard's elements are bytes, and its
// folded records do not say so.
std::uint64_t element_size_of(const trace::Event& event) {
  std::optional<std::int64_t> size = event.integer("size_min");
  if (!size) size = event.integer(dftracer::tag::element_size);
  if (!size) return event.folded ? 1 : 0;
  return static_cast<std::uint64_t>(std::max<std::int64_t>(*size, 0));
}

// The event is that of a read, a write or a copy that succeeded.
std::uint64_t bytes_moved(const trace::Event& event, Size size) {
  switch (size) {
    case Size::result:
      return event.total(dftracer::tag::result);
    case Size::result_times_size:
      return event.total(dftracer::tag::result) * element_size_of(event);
    case Size::one_byte:
      // Without tags, no other call has bytes either.
      return event.tag_count != 0 ? event.calls : 0;
    case Size::text_read:
      return event.total("ret_len");
    case Size::text_written:
      return event.total("str_len");
  }
  return 0;
}

bool has_failed(const trace::Event& event) {
  return event.integer(dftracer::tag::result).value_or(0) < 0;
}

bool works_only_on_folders(const trace::Event& event) {
  // O_TMPFILE includes O_DIRECTORY, but opens a file.
  const std::int64_t flags = event.integer(dftracer::tag::open_flags).value_or(0);
  if (starts_with(event.name, "open") && (flags & O_TMPFILE) == O_DIRECTORY) return true;
  return is_one_of(event.name, {"opendir", "readdir", "closedir", "chdir", "mkdir", "mkdirat",
                                "mkdtemp", "rmdir"});
}

void note_type_of_path(const trace::Event& event, File& file) {
  if (!has_failed(event)) {
    file.exists = true;
    if (works_only_on_folders(event)) file.used_as_folder = true;
    return;
  }
  // DFTracer's own records do not say why a call failed.
  const std::int64_t error = event.integer(dftracer::tag::error).value_or(ENOENT);
  if (error != ENOENT && error != ENOTDIR) file.exists = true;
  // That is how a program makes sure of a folder.
  if (error == EEXIST && works_only_on_folders(event)) file.used_as_folder = true;
}

Operation metadata_operation(Effect effect) {
  switch (effect) {
    case Effect::open:
      return Operation::open;
    case Effect::close:
      return Operation::close;
    case Effect::stat:
      return Operation::stat;
    case Effect::sync:
      return Operation::sync;
    default:
      return Operation::other;
  }
}

// Whether the call read the file that its event names, rather than wrote it.
bool reads_its_file(const trace::Event& event, Effect effect) {
  if (effect != Effect::copy) return effect == Effect::read;
  const std::string_view direction = event.text(dftracer::tag::direction);
  if (!direction.empty()) return direction == dftracer::direction::read;
  // DFTracer's own record of a copy names the file of the call's first argument. That is the
  // source, except in sendfile.
  return !starts_with(event.name, "sendfile");
}

}  // namespace

FileCallReader::FileCallReader(FileTable& files) : files_(files) {
  // With a million files, the map's buckets would otherwise take 12 MB.
  constexpr float files_per_bucket = 3;
  files_by_number_.max_load_factor(files_per_bucket);
}

// The result is no_file for a new hash, and the caller may set it.
FileId& FileCallReader::file_with_hash(const trace::Tag& hash) {
  if (const auto number = number_in_hash(hash)) {
    return files_by_number_.try_emplace(*number, no_file).first->second;
  }
  return files_by_text_.try_emplace(std::string(hash.text), no_file).first->second;
}

void FileCallReader::add_file_name(const trace::Event& record) {
  const trace::Tag* hash = record.tag(dftracer::tag::value);
  if (hash == nullptr) return;
  FileId& file = file_with_hash(*hash);
  if (file == no_file) file = files_.add(record.text(dftracer::tag::name));
}

std::string FileCallReader::add_working_folder(const trace::Event& record) {
  const trace::Tag* hash = record.tag(dftracer::tag::working_folder_hash);
  const FileId folder = hash != nullptr ? file_with_hash(*hash) : no_file;
  if (folder == no_file) return "";
  files_[folder].used_as_folder = true;
  return files_[folder].path;
}

FileId FileCallReader::file_of(const trace::Event& event) {
  const trace::Tag* hash = event.tag(dftracer::tag::file_hash);
  if (hash == nullptr) return no_file;
  FileId& file = file_with_hash(*hash);
  // Without the guard, a forked child does not name again the files that it inherits.
  if (file == no_file) file = files_.add("(unnamed " + hash->to_string() + ")");
  return file;
}

// The table of calls is searched once for each label.
const dftracer::Call& FileCallReader::function_of(const trace::Event& event, LabelId label) {
  static constexpr dftracer::Call unlisted{"", Effect::metadata};
  if (label >= functions_by_label_.size()) functions_by_label_.resize(label + 1);
  const dftracer::Call*& function = functions_by_label_[label];
  if (function == nullptr) function = dftracer::find_traced_call(event.name);
  if (function == nullptr) function = &unlisted;
  return *function;
}

void FileCallReader::add_call(const trace::Event& event, CallRecord& record) {
  const dftracer::Call& function = function_of(event, record.label);
  record.file = file_of(event);
  if (dftracer::moves_bytes(function.effect) && !has_failed(event)) {
    add_transfer(event, function, record);
  } else {
    record.operation = metadata_operation(function.effect);
    if (record.file != no_file) note_type_of_path(event, files_[record.file]);
  }
}

void FileCallReader::add_transfer(const trace::Event& event, const dftracer::Call& function,
                                  CallRecord& record) {
  const std::uint64_t bytes = bytes_moved(event, function.size);
  const bool reads = reads_its_file(event, function.effect);
  // The guard writes one record for each side of a copy, and DFTracer one for both.
  const bool is_both_sides =
      function.effect == Effect::copy && event.tag(dftracer::tag::direction) == nullptr;
  if (reads || is_both_sides) record.bytes_read = bytes;
  if (!reads || is_both_sides) record.bytes_written = bytes;

  // Folded calls all lie in one bucket, so their mean, rounded up, does too.
  const std::uint64_t bytes_each = bytes / event.calls + (bytes % event.calls != 0 ? 1 : 0);
  if (bytes_each < small_request) {
    record.operation = reads ? Operation::small_read : Operation::small_write;
  } else {
    record.operation = reads ? Operation::read : Operation::write;
  }
  if (record.file == no_file) return;

  Requests& requests = reads ? files_[record.file].reads : files_[record.file].writes;
  requests.add(event.calls, bytes_each);
  const bool is_from_guard = record.depth != 0;
  if (is_from_guard) {
    requests.of_known_order += event.calls;
    requests.sequential += event.total(dftracer::tag::sequential);
  }
}

}  // namespace dft::report
