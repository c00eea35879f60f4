#include "probe/run/folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "probe/base/words.h"
#include "support/diagnostic.h"
#include "trace/discover.h"

namespace dft::probe {
namespace {

namespace fs = std::filesystem;

InputError unwritable_folder(const fs::path& folder, int error) {
  return {
      DiagnosticId::unwritable_file,
      "cannot write traces to " + folder.string() + ": " + std::generic_category().message(error),
      "name a folder that you may write with --out"};
}

// Returns 0 or the errno.
int make_folder(const fs::path& folder) { return mkdir(folder.c_str(), 0777) == 0 ? 0 : errno; }

// dft-report reads the folders inside a folder too, so any of those could mix another run with this
// one.
bool may_hold_a_run(const fs::path& folder) {
  std::error_code ignored;
  return std::any_of(
      fs::directory_iterator(folder, ignored), fs::directory_iterator(), [&](const auto& entry) {
        const bool is_hidden = starts_with(entry.path().filename().string(), ".");
        return trace::has_trace_name(entry.path()) || trace::parse_error_marker(entry.path()) ||
               (!is_hidden && entry.is_directory(ignored));
      });
}

}  // namespace

TraceFolder::TraceFolder(const fs::path& wanted, Placement placement) : path_(wanted) {
  try {
    make_folders(wanted);
    if (placement == Placement::numbered) {
      make_numbered(wanted, 1);
      return;
    }
    claim_if_free(wanted);
    // What the folder already holds counts as the first run.
    if (claim_.empty()) make_numbered(wanted, 2);
  } catch (const InputError&) {
    release();
    throw;
  }
}

TraceFolder::~TraceFolder() {
  if (!kept_) release();
}

void TraceFolder::release() {
  if (!claim_.empty()) unlink(claim_.c_str());
  for (auto folder = made_.rbegin(); folder != made_.rend(); ++folder) rmdir(folder->c_str());
}

void TraceFolder::make_folders(const fs::path& folder) {
  fs::path part;
  for (const auto& name : folder) {
    part /= name;
    if (std::error_code ignored; fs::is_directory(part, ignored)) continue;
    const int error = make_folder(part);
    if (error == 0) made_.push_back(part);
    if (error != 0 && error != EEXIST) throw unwritable_folder(folder, error);
  }
}

// The folder is claimed before it is looked at, so that jobs that start together each get their
// own.
void TraceFolder::claim_if_free(const fs::path& folder) {
  const auto marker = folder / ".dft-run";
  const int descriptor = open(marker.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno != EEXIST) throw unwritable_folder(folder, errno);
  if (descriptor < 0) return;
  close(descriptor);
  if (may_hold_a_run(folder)) {
    unlink(marker.c_str());
  } else {
    claim_ = marker;
  }
}

void TraceFolder::make_numbered(const fs::path& parent, int first_number) {
  for (int number = first_number;; ++number) {
    path_ = parent / ("run-" + std::to_string(number));
    const int error = make_folder(path_);
    if (error == 0) break;
    if (error != EEXIST) throw unwritable_folder(parent, error);
  }
  made_.push_back(path_);
}

}  // namespace dft::probe
