#include "guard/trace/call_writer.h"

#include "dftracer/size_classes.h"

namespace dft::guard {
namespace {

void add_overhead_tag(Text& tags, double overhead) {
  if (overhead >= 1) add_tag(tags, tag::overhead, static_cast<Nanoseconds>(overhead));
}

}  // namespace

DFT_NOINLINE void CallWriter::write_call(const LibcCall& call, std::uint32_t depth) const {
  FixedText<384> tags;
  if (call.file != 0) add_hash_tag(tags, tag::file_hash, call.file);
  tags.add(call.label);
  if (call.fd != LibcCall::none) add_tag(tags, "fd", call.fd);
  if (call.count != LibcCall::none) add_tag(tags, tag::count, call.count);
  if (call.offset != LibcCall::none) add_tag(tags, tag::offset, call.offset);
  add_tag(tags, tag::result, call.result);
  if (call.error != 0) add_tag(tags, "errno", call.error);
  if (call.error == 0 && dftracer::moves_bytes(call.call->effect)) {
    add_tag(tags, tag::sequential, call.is_sequential ? 1 : 0);
  }
  Node node;
  node.call = call.call;
  write(node, depth, call.start, std::max(call.start, call.end), call.tags, tags);
}

void CallWriter::write_span(const Node& node, const SpanCall& call, std::uint32_t depth) const {
  FixedText<192> tags;
  add_overhead_tag(tags, call.overhead);
  if (call.unended) add_tag(tags, tag::unended, 1);
  if (call.inherited) add_tag(tags, tag::inherited, 1);
  write(node, depth, call.start, call.end, call.tags, tags);
}

void CallWriter::write_relayed(Event event, double overhead, std::uint32_t depth) const {
  FixedText<96> tags;
  add_tag(tags, tag::depth, depth);
  add_overhead_tag(tags, overhead);
  event.guard_tags = tags.view();
  event.thread = thread_;
  records::write_event(event);
}

// Callees come before their callers. This does not recurse, since a signal handler's stack can be
// small.
void CallWriter::write_folds_under(Node& top, std::uint32_t depth) const {
  Node* node = &top;
  while (node != &top || node->first_folded != nullptr) {
    if (node->first_folded != nullptr) {
      node = node->first_folded;
      ++depth;
      continue;
    }
    write_fold(*node, depth);
    node->fold = Fold();
    node->parent->first_folded = node->next_folded;
    node->next_folded = nullptr;
    node = node->parent;
    --depth;
  }
}

void CallWriter::write_fold(const Node& node, std::uint32_t depth) const {
  const Fold& fold = node.fold;
  FixedText<512> tags;
  if (node.call != nullptr) {
    if (node.key.file != 0) add_hash_tag(tags, tag::file_hash, node.key.file);
    tags.add(static_cast<const char*>(node.key.site));
    if (node.key.variant >= dftracer::size_classes) {
      add_tag(tags, tag::result, -1);
      add_tag(tags, "errno", node.key.variant - dftracer::size_classes);
    } else if (dftracer::moves_bytes(node.call->effect)) {
      add_tag(tags, tag::result, fold.bytes);
      add_tag(tags, "ret_min", fold.fewest_bytes);
      add_tag(tags, "ret_max", fold.most_bytes);
      add_tag(tags, tag::sequential, fold.sequential);
    }
  }
  const auto time = static_cast<Nanoseconds>(fold.time);
  add_tag(tags, tag::call_count, fold.calls);
  add_tag(tags, tag::until, std::max(fold.last_end, fold.first_start + time) / microsecond);
  add_tag(tags, "dft_max_ns", static_cast<Nanoseconds>(fold.longest));
  add_overhead_tag(tags, fold.overhead);
  write(node, depth, fold.first_start, fold.first_start + time, node.label, tags);
}

void CallWriter::write(const Node& node, std::uint32_t depth, Nanoseconds start, Nanoseconds end,
                       std::string_view tags, Text& guard_tags) const {
  if (thread_ == no_thread) return;
  add_tag(guard_tags, tag::depth, depth);
  add_tag(guard_tags, tag::nanoseconds, end - start);
  // Both ends are rounded the same way, so that a callee stays inside its caller.
  Event event{node.name, node.category,       node.type,
              thread_,   start / microsecond, end / microsecond - start / microsecond,
              tags,      guard_tags.view()};
  if (node.call != nullptr) {
    event.name = node.call->name;
    event.category = node.call->stdio ? category::stdio : category::posix;
    event.type = RecordType::libc;
  }
  records::write_event(event);
}

}  // namespace dft::guard
