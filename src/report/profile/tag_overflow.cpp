#include "report/profile/tag_overflow.h"

#include <algorithm>
#include <cctype>
#include <limits>

#include "dftracer/format.h"
#include "support/text.h"

namespace dft::report {
namespace {

// The words are in lower case, and the key in any.
bool mentions(std::string_view key, WordList words) {
  const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == b; };
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    return std::search(key.begin(), key.end(), word.begin(), word.end(), same_letter) != key.end();
  });
}

}  // namespace

bool OverflowDetector::LargeArgument::was_truncated_to(std::int64_t recorded,
                                                       const trace::Event& span) const {
  return value != 0 && when >= span.start && static_cast<std::int32_t>(value) == recorded;
}

std::optional<TagOverflow> OverflowDetector::check(const trace::Event& event) {
  if (event.layer != trace::Layer::application) {
    remember_large_arguments(event);
    return std::nullopt;
  }
  for (const trace::Tag& tag : event) {
    if (tag.kind != trace::Tag::Kind::integer) continue;
    if (auto overflow = check_tag(tag, event)) return overflow;
  }
  return std::nullopt;
}

void OverflowDetector::remember_large_arguments(const trace::Event& call) {
  for (const trace::Tag& tag : call) {
    if (tag.kind != trace::Tag::Kind::integer) continue;
    if (tag.integer <= std::numeric_limits<std::int32_t>::max()) continue;
    if (tag.key == dftracer::tag::offset) offset_ = {tag.integer, call.start};
    if (tag.key == dftracer::tag::count) count_ = {tag.integer, call.start};
  }
}

std::optional<TagOverflow> OverflowDetector::check_tag(const trace::Tag& tag,
                                                       const trace::Event& span) const {
  // Error codes and steps backwards are negative too, but small.
  constexpr std::int64_t far_below_zero = -(std::int64_t{1} << 24);
  const bool is_far_negative = tag.integer < far_below_zero;
  // The value is tested first, since that is quicker than the key and rules out nearly every tag.
  if (!is_far_negative && !offset_.was_truncated_to(tag.integer, span) &&
      !count_.was_truncated_to(tag.integer, span)) {
    return std::nullopt;
  }
  const bool is_offset = mentions(tag.key, {"off", "pos"});
  if (!is_offset && !mentions(tag.key, {"size", "len", "bytes", "count"})) return std::nullopt;

  const LargeArgument& argument = is_offset ? offset_ : count_;
  if (argument.was_truncated_to(tag.integer, span)) {
    return TagOverflow{tag.key, tag.integer, argument.value};
  }
  if (is_far_negative) return TagOverflow{tag.key, tag.integer, std::nullopt};
  return std::nullopt;
}

}  // namespace dft::report
