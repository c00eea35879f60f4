#include "report/profile/wraps.h"

#include <algorithm>
#include <cctype>
#include <limits>

namespace dft::report {
namespace {

bool mentions(std::string_view key, std::initializer_list<std::string_view> words) {
  const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == b; };
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    return std::search(key.begin(), key.end(), word.begin(), word.end(), same_letter) != key.end();
  });
}

}  // namespace

std::optional<Wrap> WrapWatch::see(const trace::Event& event) {
  // Error codes and steps backwards are negative too, but small.
  constexpr std::int64_t far_below_zero = -(std::int64_t{1} << 24);
  const bool annotated = event.layer == trace::Layer::application;
  for (const trace::Tag& tag : event) {
    if (tag.kind != trace::Tag::Kind::integer) continue;
    if (!annotated) {
      if (tag.integer <= std::numeric_limits<std::int32_t>::max()) continue;
      if (tag.key == "offset") offset_ = {tag.integer, event.start};
      if (tag.key == "count") count_ = {tag.integer, event.start};
      continue;
    }
    const auto is_cut_from = [&](const Large& large) {
      return large.value != 0 && large.when >= event.start &&
             static_cast<std::int32_t>(large.value) == tag.integer;
    };
    const bool negative = tag.integer < far_below_zero;
    if (!negative && !is_cut_from(offset_) && !is_cut_from(count_)) continue;
    const bool is_offset = mentions(tag.key, {"off", "pos"});
    if (!is_offset && !mentions(tag.key, {"size", "len", "bytes", "count"})) continue;
    if (const Large& large = is_offset ? offset_ : count_; is_cut_from(large)) {
      return Wrap{tag.key, tag.integer, large.value};
    }
    if (negative) return Wrap{tag.key, tag.integer, std::nullopt};
  }
  return std::nullopt;
}

}  // namespace dft::report
