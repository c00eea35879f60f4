#include "annotate/rewrite/draft.h"

#include <algorithm>

#include "support/parallel.h"

namespace dft::annotate {

void Draft::advance(NewTexts texts, LineMaps lines) {
  if (std::none_of(texts.begin(), texts.end(), [](const auto& text) { return text.has_value(); })) return;
  Files files = std::move(*project_).release();
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (texts[index]) originals_.try_emplace(index, files[index]->text.bytes());
  }
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    if (texts[index]) files[index] = parse_source(files[index]->path, files[index]->location, std::move(*texts[index]));
  });
  for (auto& entry : lines) files[entry.first]->original_lines = std::move(entry.second);
  project_ = std::make_unique<Project>(std::move(files));
}

std::vector<Change> Draft::changes(NewTexts texts) const {
  const Files& files = project_->files();
  std::vector<Change> changes(files.size());
  texts.resize(files.size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    const SourceFile& file = *files[index];
    const auto original = originals_.find(index);
    if (!texts[index] && original == originals_.end()) return;
    changes[index] = {file.path, file.location,
                      original == originals_.end() ? std::string(file.text.bytes()) : original->second,
                      texts[index] ? std::move(*texts[index]) : std::string(file.text.bytes())};
  });
  const auto is_idle = [](const Change& change) { return change.after == change.before; };
  changes.erase(std::remove_if(changes.begin(), changes.end(), is_idle), changes.end());
  return changes;
}

}  // namespace dft::annotate
