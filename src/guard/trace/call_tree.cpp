// The calling context tree behind a CallStack: its nodes, and the records that are written from
// them.
#include <new>

#include "dftracer/size_classes.h"
#include "guard/base/interpose.h"
#include "guard/trace/call_stack.h"

namespace dft::guard {
namespace {

constexpr std::size_t smallest_arena = 32 * 1024;
constexpr std::size_t largest_arena = 2 * 1024 * 1024;

// Longer texts are cut. With these limits, the nodes of the deepest stack fill less than the
// largest arena.
constexpr std::size_t longest_name = 1024;
constexpr std::size_t longest_category = 64;
constexpr std::size_t longest_label = 400;

// The tags that say which function a span is, rather than what one call did.
constexpr std::string_view label_keys[] = {
    ",\"comp\":", ",\"class\":", ",\"source\":", ",\"dft_region\":", ",\"dft_thread\":"};

}  // namespace

DFT_RARE CallStack::Node* CallStack::add_call_node(const LibcCall& call, std::uint32_t variant) {
  Node model;
  model.key = {call.call, call.label, call.file, variant};
  model.call = call.call;
  return add_node(model);
}

DFT_RARE CallStack::Node* CallStack::add_span_node(const SpanKind& kind) {
  Node model;
  model.key = {kind.name, kind.site, kind.region, kind.instance};
  model.name = kind.name;
  model.category = kind.category;
  // The kit's header makes C++ spans through the C interface.
  model.type = std::string_view(kind.category) == "CPP_APP" ? RecordType::cpp_app : kind.type;
  return add_node(model);
}

CallStack::Node* CallStack::add_node(const Node& model) {
  // Each open span may still ask for room for its label.
  const std::size_t needed =
      sizeof(Node) + longest_name + longest_category + (depth_ + 2) * (longest_label + 16);
  if (arena_size_ + needed > arena_capacity_) {
    const Nanoseconds time = now();
    write_folds();
    if (!rebuild_tree(std::min(2 * (arena_size_ + needed), largest_arena))) return nullptr;
    charge_since(time);
  }
  return copy_node(model, frames_[depth_]->node);
}

CallStack::Node* CallStack::copy_node(const Node& model, Node* parent) {
  arena_size_ = (arena_size_ + alignof(Node) - 1) / alignof(Node) * alignof(Node);
  Node* node = new (arena_ + arena_size_) Node;
  arena_size_ += sizeof(Node);
  node->parent = parent;
  node->key = model.key;
  node->call = model.call;
  if (model.call == nullptr) {
    node->name = keep(before(model.name, longest_name));
    node->name_may_change = !is_constant(model.key.what);
    node->category = keep(before(model.category, longest_category));
    node->type = model.type;
    node->label = {keep(model.label), model.label.size()};
    node->timed_calls = std::min<std::int64_t>(model.timed_calls, model.label.empty() ? 1 : 2);
    node->context = hash_of(node->name, parent->context * 31 + model.key.file +
                                            reinterpret_cast<std::uintptr_t>(model.key.site));
  }
  Node*& bucket = buckets_[bucket_of(parent, node->key)];
  node->next_in_bucket = bucket;
  bucket = node;
  return node;
}

const char* CallStack::keep(std::string_view text) {
  Text copy(arena_ + arena_size_, text.size() + 1);
  arena_size_ += text.size() + 1;
  return copy.add(text).c_str();
}

// Starts a tree that has only the open spans. Folds that were not written are dropped.
bool CallStack::rebuild_tree(std::size_t capacity) {
  capacity = std::max(capacity, smallest_arena);
  char* const old_arena = arena_;
  const std::size_t old_capacity = arena_capacity_;
  auto* const new_arena = static_cast<char*>(records::allocate_or_stop(capacity));
  if (new_arena == nullptr) return false;
  arena_ = new_arena;
  arena_capacity_ = capacity;
  arena_size_ = 0;
  std::fill(std::begin(buckets_), std::end(buckets_), nullptr);
  root_ = Node();
  for (std::uint32_t depth = 1; depth <= depth_; ++depth) {
    frames_[depth]->node = copy_node(*frames_[depth]->node, frames_[depth - 1]->node);
  }
  release_pages(old_arena, old_capacity);
  return true;
}

void CallStack::keep_label(Node& node, std::string_view tags) {
  if (arena_size_ + longest_label > arena_capacity_) return;
  FixedText<longest_label> label;
  for (const std::string_view key : label_keys) {
    const std::string_view tag = find_tag(tags, key);
    if (tag.size() <= label.room()) label.add(tag);
  }
  node.label = {keep(label.view()), label.size()};
}

DFT_RARE void CallStack::write_folds_before(Nanoseconds time) {
  time_open_spans(time);
  // A span that must be written has had the folds beside it written already.
  std::uint32_t depth = depth_;
  while (!frames_[depth]->must_write) --depth;
  for (; depth <= depth_; ++depth) {
    write_folds_under(frames_[depth]->node, depth);
    frames_[depth]->must_write = true;
  }
}

// Callees come before their callers. This does not recurse, since a signal handler's stack can be
// small.
void CallStack::write_folds_under(Node* top, std::uint32_t depth) {
  Node* node = top;
  while (node != top || node->first_folded != nullptr) {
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

void CallStack::write_open_spans(Nanoseconds end) {
  for (std::uint32_t depth = depth_; depth != 0; --depth) {
    write_span(*frames_[depth], depth, std::max(end, frames_[depth]->start), true);
  }
}

void CallStack::write_fold(const Node& node, std::uint32_t depth) {
  const Fold& fold = node.fold;
  FixedText<512> tags;
  if (node.call != nullptr) {
    if (node.key.file != 0) add_hash_tag(tags, "fhash", node.key.file);
    tags.add(static_cast<const char*>(node.key.site));
    if (node.key.variant >= dftracer::size_classes) {
      add_tag(tags, "ret", -1);
      add_tag(tags, "errno", node.key.variant - dftracer::size_classes);
    } else if (dftracer::moves_bytes(node.call->effect)) {
      add_tag(tags, "ret", fold.bytes);
      add_tag(tags, "ret_min", fold.fewest_bytes);
      add_tag(tags, "ret_max", fold.most_bytes);
      add_tag(tags, "dft_seq", fold.sequential);
    }
  }
  const auto time = static_cast<Nanoseconds>(fold.time);
  add_tag(tags, "dft_cnt", fold.calls);
  add_tag(tags, "dft_until", std::max(fold.last_end, fold.first_start + time) / microsecond);
  add_tag(tags, "dft_max_ns", static_cast<Nanoseconds>(fold.longest));
  if (fold.overhead >= 1) add_tag(tags, "dft_overhead_ns", static_cast<Nanoseconds>(fold.overhead));
  write(node, depth, fold.first_start, fold.first_start + time, node.label, tags);
}

DFT_RARE void CallStack::write_call(const LibcCall& call) {
  FixedText<384> tags;
  if (call.file != 0) add_hash_tag(tags, "fhash", call.file);
  tags.add(call.label);
  if (call.fd != LibcCall::none) add_tag(tags, "fd", call.fd);
  if (call.count != LibcCall::none) add_tag(tags, "count", call.count);
  if (call.offset != LibcCall::none) add_tag(tags, "offset", call.offset);
  add_tag(tags, "ret", call.result);
  if (call.error != 0) add_tag(tags, "errno", call.error);
  if (call.error == 0 && dftracer::moves_bytes(call.call->effect))
    add_tag(tags, "dft_seq", call.is_sequential ? 1 : 0);
  Node node;
  node.call = call.call;
  write(node, depth_ + 1, call.start, std::max(call.start, call.end), call.tags, tags);
}

void CallStack::write_span(const Frame& frame, std::uint32_t depth, Nanoseconds end, bool unended) {
  FixedText<192> tags;
  const double overhead = overhead_ - frame.overhead_at_start;
  if (overhead >= 1) add_tag(tags, "dft_overhead_ns", static_cast<Nanoseconds>(overhead));
  if (unended) add_tag(tags, "dft_unended", 1);
  if (frame.inherited) add_tag(tags, "dft_inherited", 1);
  write(*frame.node, depth, frame.start, end, frame.folding ? frame.node->label : frame.tags.view(),
        tags);
}

void CallStack::write(const Node& node, std::uint32_t depth, Nanoseconds start, Nanoseconds end,
                      std::string_view tags, Text& guard_tags) {
  if (silent_) return;
  add_tag(guard_tags, "dft_depth", depth);
  add_tag(guard_tags, "dft_ns", end - start);
  // Both ends are rounded the same way, so that a callee stays inside its caller.
  Event event{node.name, node.category,       node.type,
              thread_,   start / microsecond, end / microsecond - start / microsecond,
              tags,      guard_tags.view()};
  if (node.call != nullptr) {
    event.name = node.call->name;
    event.category = node.call->stdio ? "STDIO" : "POSIX";
    event.type = RecordType::libc;
  }
  records::write_event(event);
}

}  // namespace dft::guard
