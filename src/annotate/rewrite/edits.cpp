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

std::string Edits::apply() const {
  std::vector<const Edit*> ordered;
  std::size_t added = 0;
  for (const Edit& edit : edits_) {
    ordered.push_back(&edit);
    added += edit.replacement.size();
  }
  std::stable_sort(ordered.begin(), ordered.end(), [](const Edit* left, const Edit* right) {
    return std::pair(left->begin, left->end != left->begin) < std::pair(right->begin, right->end != right->begin);
  });
  std::string result;
  result.reserve(text_.size() + added);
  Offset copied = 0;
  for (const Edit* edit : ordered) {
    if (edit->begin >= copied) {
      result += text_.between(copied, edit->begin);
      result += edit->replacement;
      copied = edit->end;
    } else if (edit->replacement.empty()) {  // two erasures that both claim the space between them
      copied = std::max(copied, edit->end);
    }
  }
  result += text_.between(copied, text_.size());
  return result;
}

}  // namespace dft::annotate
