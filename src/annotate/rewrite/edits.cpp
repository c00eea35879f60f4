#include "annotate/rewrite/edits.h"

#include <algorithm>
#include <tuple>

namespace dft::annotate {

void Edits::replace(Offset begin, Offset end, std::string replacement) {
  edits_.push_back({begin, end, std::move(replacement)});
}

void Edits::erase(Offset begin, Offset end) {
  if (text_.starts_line(begin) && is_blank(text_.between(end, text_.line_end(end)))) {
    replace(text_.line_begin(begin), text_.next_line(end), "");
  } else if (!text_.starts_line(begin) && text_.between(begin - 1, begin) == " ") {
    replace(begin - 1, end, "");
  } else {
    replace(begin, text_.between(end, end + 1) == " " ? end + 1 : end, "");
  }
}

template <typename Keep, typename Add>
void Edits::for_each_piece(Keep keep, Add add) const {
  std::vector<const Edit*> ordered;
  ordered.reserve(edits_.size());
  for (const Edit& edit : edits_) ordered.push_back(&edit);
  std::stable_sort(ordered.begin(), ordered.end(), [](const Edit* left, const Edit* right) {
    return std::pair(left->begin, left->end != left->begin) <
           std::pair(right->begin, right->end != right->begin);
  });
  Offset copied = 0;
  for (const Edit* edit : ordered) {
    if (edit->begin >= copied) {
      keep(copied, edit->begin);
      add(edit->replacement, edit->begin);
      copied = edit->end;
    } else if (edit->replacement.empty()) {  // two erasures that both claim the space between them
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
  for_each_piece(
      [&](Offset begin, Offset end) {
        for (std::size_t line = text_.line_of(begin), last = text_.line_of(end); line < last;)
          lines.push_back(++line);
      },
      [&](const std::string& replacement, Offset at) {
        lines.insert(lines.end(), std::count(replacement.begin(), replacement.end(), line_end),
                     text_.line_of(at));
      });
  return lines;
}

}  // namespace dft::annotate
