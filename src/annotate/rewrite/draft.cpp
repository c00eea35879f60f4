#include "annotate/rewrite/draft.h"

#include <algorithm>

#include "support/parallel.h"

namespace dft::annotate {

void Draft::advance(NewTexts texts, LineMaps lines) {
  if (std::none_of(texts.begin(), texts.end(), [](const auto& text) { return text.has_value(); }))
    return;
  Files files = std::move(*project_).release();
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    if (!texts[index]) return;
    if (!originals_[index]) originals_[index] = files[index]->text.bytes();
    const std::unique_ptr<SourceFile> old = std::move(files[index]);
    files[index] = parse_source(old->path, old->location, std::move(*texts[index]));
    files[index]->is_target = old->is_target;
    if (lines.empty()) return;
    if (!old->original_lines.empty()) {
      for (std::size_t& line : lines[index])
        line = old->original_lines[std::min(line, old->original_lines.size()) - 1];
    }
    files[index]->original_lines = std::move(lines[index]);
  });
  project_ = std::make_unique<Project>(std::move(files));
}

std::vector<Change> Draft::changes(NewTexts texts) const {
  const Files& files = project_->files();
  std::vector<Change> changes(files.size());
  texts.resize(files.size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    const SourceFile& file = *files[index];
    if (!file.is_target || (!texts[index] && !originals_[index])) return;
    changes[index] = {file.path, file.location,
                      originals_[index] ? *originals_[index] : std::string(file.text.bytes()),
                      texts[index] ? std::move(*texts[index]) : std::string(file.text.bytes())};
  });
  const auto is_idle = [](const Change& change) { return change.after == change.before; };
  changes.erase(std::remove_if(changes.begin(), changes.end(), is_idle), changes.end());
  return changes;
}

}  // namespace dft::annotate
