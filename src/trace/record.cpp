#include "trace/record.h"

#include <algorithm>

#include "dftracer/format.h"
#include "support/text.h"

namespace dft::trace {
namespace {

using dftracer::RecordType;
using simdjson::dom::element;
using simdjson::dom::element_type;

// Whether a number from a record is this one of DFTracer's codes.
template <typename Code>
bool is_code(std::int64_t number, Code code) {
  return number == static_cast<std::int64_t>(code);
}

Phase phase_of_number(std::int64_t number) {
  if (is_code(number, dftracer::Phase::complete)) return Phase::complete;
  if (is_code(number, dftracer::Phase::counter)) return Phase::counter;
  if (is_code(number, dftracer::Phase::aggregated)) return Phase::aggregated;
  if (is_code(number, dftracer::Phase::metadata)) return Phase::metadata;
  return Phase::unknown;
}

Phase phase_of_letter(std::string_view letter) {
  if (letter == dftracer::phase_letter::complete) return Phase::complete;
  if (letter == dftracer::phase_letter::counter) return Phase::counter;
  if (letter == dftracer::phase_letter::aggregated) return Phase::aggregated;
  if (letter == dftracer::phase_letter::metadata) return Phase::metadata;
  return Phase::unknown;
}

// Releases up to 2.1.0 write a letter, and later ones a number.
Phase phase_of(element value) {
  if (value.is_int64()) return phase_of_number(value.get_int64().value_unsafe());
  if (value.is_string()) return phase_of_letter(value.get_string().value_unsafe());
  return Phase::unknown;
}

Layer layer_of_type(std::int64_t type, std::string_view category) {
  if (is_code(type, RecordType::c_app) || is_code(type, RecordType::cpp_app) ||
      is_code(type, RecordType::python) || is_code(type, RecordType::compiler_hook)) {
    return Layer::application;
  }
  if (is_code(type, RecordType::libc)) return Layer::libc;
  if (is_code(type, RecordType::hdf5)) return Layer::hdf5;
  if (!is_code(type, RecordType::mpi)) return Layer::other;
  return category == dftracer::category::mpi_io ? Layer::mpi_io : Layer::mpi;
}

// For the releases that write no type.
Layer layer_of_category(std::string_view category) {
  if (category == dftracer::category::posix) return Layer::libc;
  if (category == dftracer::category::stdio) return Layer::libc;
  if (category == dftracer::category::mpi_io) return Layer::mpi_io;
  if (category == dftracer::category::mpi) return Layer::mpi;
  if (category == dftracer::category::hdf5) return Layer::hdf5;
  // Python programs choose their own categories.
  return Layer::application;
}

// Whether the C library's function starts, replaces, ends or waits for a process.
bool is_process_call(std::string_view function) {
  return starts_with_any(function, {"fork", "exec", "wait", "exit"}) ||
         is_one_of(function, {"_exit", "posix_spawn", "popen", "pclose"});
}

Layer layer_of(const Event& event, std::int64_t type) {
  if (event.category == dftracer::category::tracer) return Layer::tracer;
  // DFTracer has no type for these two, which only the guard writes.
  if (event.category == dftracer::category::openmp) return Layer::openmp;
  if (event.category == dftracer::category::fortran_app) return Layer::application;

  const Layer layer =
      event.has_type ? layer_of_type(type, event.category) : layer_of_category(event.category);
  return layer == Layer::libc && is_process_call(event.name) ? Layer::process : layer;
}

// Members that are no scalars are left out.
void append_tags(element args, std::vector<Tag>& tags) {
  if (!args.is_object()) return;
  const simdjson::dom::object members = args.get_object().value_unsafe();
  for (const auto [key, value] : members) {
    switch (value.type()) {
      case element_type::STRING:
        tags.push_back({key, Tag::Kind::text, value.get_string().value_unsafe()});
        break;
      case element_type::INT64:
        tags.push_back({key, Tag::Kind::integer, {}, value.get_int64().value_unsafe()});
        break;
      case element_type::UINT64: {
        const auto bits = static_cast<std::int64_t>(value.get_uint64().value_unsafe());
        tags.push_back({key, Tag::Kind::large_integer, {}, bits});
        break;
      }
      case element_type::DOUBLE:
        tags.push_back({key, Tag::Kind::real, {}, 0, value.get_double().value_unsafe()});
        break;
      default:
        break;
    }
  }
}

Nanoseconds time_unit_named(std::string_view name) {
  if (name == dftracer::time_unit::nanoseconds) return 1;
  if (name == dftracer::time_unit::milliseconds) return millisecond;
  if (name == dftracer::time_unit::seconds) return second;
  return microsecond;
}

bool sets_time_unit(const Event& event) {
  return event.phase == Phase::metadata && event.name == dftracer::record::metadata &&
         event.text(dftracer::tag::name) == dftracer::fact::time_unit;
}

}  // namespace

// This runs for every record. Left to itself, gcc calls memcmp for each key and a function for each
// of simdjson's getters, and the whole report takes half as long again.
[[gnu::flatten]] bool decode_record(element value, Event& event, std::vector<Tag>& tags) {
  if (!value.is_object()) return false;
  const simdjson::dom::object members = value.get_object().value_unsafe();
  const std::size_t earlier_tags = tags.size();
  std::int64_t type = 0;
  bool has_name = false;
  bool has_pid = false;
  bool has_phase = false;
  for (const auto [key, member] : members) {
    auto error = simdjson::SUCCESS;
    if (key == "id") {
      event.has_id = true;
    } else if (key == "name") {
      error = member.get(event.name);
      has_name = true;
    } else if (key == "cat") {
      error = member.get(event.category);
    } else if (key == "type") {
      error = member.get(type);
    } else if (key == "pid") {
      error = member.get(event.pid);
      has_pid = true;
    } else if (key == "tid") {
      error = member.get(event.tid);
    } else if (key == "ts") {
      error = member.get(event.start);
    } else if (key == "dur") {
      error = member.get(event.duration);
    } else if (key == "ph") {
      event.phase = phase_of(member);
      has_phase = true;
    } else if (key == "args") {
      append_tags(member, tags);
    }
    if (error != simdjson::SUCCESS) return false;
  }
  event.has_type = !is_code(type, RecordType::unknown);
  event.layer = layer_of(event, type);
  event.tag_count = tags.size() - earlier_tags;
  return has_name && has_pid && has_phase;
}

void EventNormalizer::normalize(Event& event) {
  namespace tag = dftracer::tag;
  if (sets_time_unit(event)) time_unit_ = time_unit_named(event.text(tag::value));

  if (const auto count = event.integer(tag::call_count)) {
    event.calls = static_cast<std::uint64_t>(std::max<std::int64_t>(*count, 1));
    event.folded = event.tag(tag::until) != nullptr;
    // Releases up to 2.1.0 write aggregated records as counters.
    event.phase = event.folded ? Phase::complete : Phase::aggregated;
  }

  event.start *= time_unit_;
  if (event.tag(tag::nanoseconds) != nullptr) {
    event.duration = event.total(tag::nanoseconds);
  } else if (event.phase == Phase::aggregated) {
    event.duration = event.total("dur") * time_unit_;
  } else {
    event.duration *= time_unit_;
  }
  event.until = event.start + event.duration;
  if (event.folded) event.until = std::max(event.until, event.total(tag::until) * time_unit_);
}

}  // namespace dft::trace
