#include "annotate/rewrite/edits.h"

#include <algorithm>
#include <utility>

namespace dft::annotate {

void Edits::replace(Offset begin, Offset end, std::string replacement) {
  edits_.push_back({begin, end, std::move(replacement)});
}

void Edits::erase(Offset begin, Offset end) {
  const bool starts_line = text_.starts_line(begin);
  if (starts_line && is_blank(text_.between(end, text_.line_end(end)))) {
    replace(text_.line_begin(begin), text_.next_line(end), "");
  } else if (!starts_line && text_.between(begin - 1, begin) == " ") {
    replace(begin - 1, end, "");
  } else if (text_.between(end, end + 1) == " ") {
    replace(begin, end + 1, "");
  } else {
    replace(begin, end, "");
  }
}

template <typename Keep, typename Add>
void Edits::for_each_piece(Keep keep, Add add) const {
  std::vector<const Edit*> ordered;
  ordered.reserve(edits_.size());
  for (const Edit& edit : edits_) ordered.push_back(&edit);
  // At one offset, insertions come before a replacement.
  std::stable_sort(ordered.begin(), ordered.end(), [](const Edit* left, const Edit* right) {
    return std::pair(left->begin, !left->is_insertion()) <
           std::pair(right->begin, !right->is_insertion());
  });
  Offset copied = 0;
  for (const Edit* edit : ordered) {
    if (edit->begin >= copied) {
      keep(copied, edit->begin);
      add(edit->replacement, edit->begin);
      copied = edit->end;
    } else if (edit->replacement.empty()) {
      // Two erasures may both claim the space between them.
      copied = std::max(copied, edit->end);
    }
  }
  keep(copied, text_.size());
}

std::string Edits::apply() const {
  std::size_t size = text_.size();
  for (const Edit& edit : edits_) size += edit.replacement.size();
  std::string result;
  result.reserve(size);
  for_each_piece([&](Offset begin, Offset end) { result += text_.between(begin, end); },
                 [&](const std::string& replacement, Offset) { result += replacement; });
  return result;
}

std::vector<std::size_t> Edits::original_lines() const {
  std::vector<std::size_t> lines{1};
  const char line_end = text_.line_break(text_.start()).back();
  const auto keep = [&](Offset begin, Offset end) {
    const std::size_t last = text_.line_of(end);
    for (std::size_t line = text_.line_of(begin) + 1; line <= last; ++line) lines.push_back(line);
  };
  const auto add = [&](const std::string& replacement, Offset at) {
    const auto added_lines = std::count(replacement.begin(), replacement.end(), line_end);
    lines.insert(lines.end(), added_lines, text_.line_of(at));
  };
  for_each_piece(keep, add);
  return lines;
}

}  // namespace dft::annotate
