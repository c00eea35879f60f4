// One record of a DFTracer trace, in a form that is the same for every release's format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace dft::trace {

using Nanoseconds = std::uint64_t;

inline constexpr Nanoseconds microsecond = 1'000;
inline constexpr Nanoseconds millisecond = 1'000'000;
inline constexpr Nanoseconds second = 1'000'000'000;

enum class Phase : std::uint8_t {
  // One call, written when it ended, or many calls that the guard folded.
  complete,
  // Many calls that DFTracer merged. They have lost their caller and their place in time.
  aggregated,
  counter,
  metadata,
  unknown,
};

// The part of the software stack that a record comes from.
enum class Layer : std::uint8_t {
  tracer,       // DFTracer's or the guard's own records, which are no calls.
  application,  // Annotated functions and regions.
  openmp,
  libc,     // The C library's calls on files.
  process,  // The C library's calls that start, end or wait for a process.
  mpi_io,
  hdf5,
  mpi,
  other,  // Such as work on a GPU.
};

constexpr bool is_io(Layer layer) {
  return layer == Layer::libc || layer == Layer::mpi_io || layer == Layer::hdf5;
}

// A scalar member of a record's "args".
struct Tag {
  enum class Kind : std::uint8_t { text, integer, large_integer, real };

  std::string_view key;
  Kind kind = Kind::text;
  std::string_view text{};
  std::int64_t integer = 0;  // For large_integer, the bits of an unsigned number.
  double real = 0;

  std::string to_string() const;
};

// The texts and tags belong to the reader, and last until the handler of the event returns.
struct Event {
  Phase phase = Phase::unknown;
  Layer layer = Layer::other;
  // Whether the record has these members tells which release wrote it.
  bool has_id = false;
  bool has_type = false;
  // The guard wrote this one record for many calls.
  bool folded = false;
  std::string_view name;
  std::string_view category;
  std::int64_t pid = 0;
  std::int64_t tid = 0;
  Nanoseconds start = 0;
  Nanoseconds duration = 0;  // Of all its calls together.
  Nanoseconds until = 0;     // When its last call ended.
  std::uint64_t calls = 1;
  const Tag* first_tag = nullptr;
  std::size_t tag_count = 0;

  // Whether it stands for calls that the traced program made.
  bool is_call() const {
    return layer != Layer::tracer && (phase == Phase::complete || phase == Phase::aggregated);
  }

  // An event is a range of its tags.
  const Tag* begin() const { return first_tag; }
  const Tag* end() const { return first_tag + tag_count; }

  const Tag* tag(std::string_view key) const {
    for (const Tag& candidate : *this) {
      if (candidate.key == key) return &candidate;
    }
    return nullptr;
  }

  // Empty if the tag is absent or is not text.
  std::string_view text(std::string_view key) const {
    const Tag* found = tag(key);
    return found != nullptr ? found->text : std::string_view();
  }

  std::optional<std::int64_t> integer(std::string_view key) const {
    const Tag* found = tag(key);
    if (found == nullptr || found->kind != Tag::Kind::integer) return std::nullopt;
    return found->integer;
  }

  // The tag as text whatever its kind, or empty. Hashes are numbers in 1.0.8 and text later.
  std::string as_text(std::string_view key) const;

  // The sum of a tag over all the record's calls, or 0 if that is negative or unknown.
  std::uint64_t total(std::string_view key) const;
};

}  // namespace dft::trace
