#include "report/profile/silent_files.h"

#include <utility>

#include "support/text.h"

namespace dft::report {

void SilentFiles::see_name(const trace::Event& record) {
  latest_hash_ = record.spelled("value");
  latest_name_ = record.text("name");
}

void SilentFiles::see_call(const trace::Event& event, bool transfers) {
  constexpr std::size_t most_files = 1000;
  if (starts_with(event.name, "fopen")) {
    const std::string hash = event.spelled("fhash");
    if (hash.empty() || files_.size() == most_files) return;
    if (files_.try_emplace(hash, File{hash == latest_hash_ ? latest_name_ : "(a file named earlier)"}).second)
      ++unused_;
  } else if (unused_ != 0 && (transfers || event.name == "fclose")) {
    const auto file = files_.find(event.spelled("fhash"));
    if (file == files_.end()) return;
    file->second.closed |= !transfers;
    if (transfers && !std::exchange(file->second.used, true)) --unused_;
  }
}

std::set<std::string> SilentFiles::names() const {
  std::set<std::string> names;
  for (const auto& [hash, file] : files_) {
    if (file.closed && !file.used) names.insert(file.name);
  }
  return names;
}

}  // namespace dft::report
