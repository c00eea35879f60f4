#include "guard/trace/call_tree.h"

#include <new>

#include "guard/base/interpose.h"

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
constexpr ConstantText label_starts[] = {start_of_tag(tag::comp), start_of_tag(tag::class_name),
                                         start_of_tag(tag::source), start_of_tag(tag::region),
                                         start_of_tag(tag::thread)};

// Room for one more node, and for the label that each open span may still be given.
std::size_t room_needed(std::size_t open_spans) {
  return sizeof(Node) + longest_name + longest_category + (open_spans + 2) * (longest_label + 16);
}

}  // namespace

bool CallTree::has_room(std::size_t open_spans) const {
  return used_ + room_needed(open_spans) <= arena_.capacity;
}

std::size_t CallTree::larger_capacity(std::size_t open_spans) const {
  return std::min(2 * (used_ + room_needed(open_spans)), largest_arena);
}

Node* CallTree::add(const Node& model, Node* parent) {
  used_ = (used_ + alignof(Node) - 1) / alignof(Node) * alignof(Node);
  Node* node = new (arena_.memory + used_) Node;
  used_ += sizeof(Node);
  node->parent = parent;
  node->key = model.key;
  node->call = model.call;
  if (model.call == nullptr) {
    node->name = keep(before(model.name, longest_name));
    node->name_may_change = !is_constant(model.key.what);
    node->category = keep(before(model.category, longest_category));
    node->type = model.type;
    node->label = {keep(model.label), model.label.size()};
    // A span takes its label from its first call. A copy that has none yet must still do so.
    node->timed_calls = std::min<std::int64_t>(model.timed_calls, model.label.empty() ? 1 : 2);
    const auto site = reinterpret_cast<std::uintptr_t>(model.key.site);
    node->context = hash_of(node->name, parent->context * 31 + model.key.file + site);
  }
  Node*& bucket = buckets_[bucket_of(parent, node->key)];
  node->next_in_bucket = bucket;
  bucket = node;
  return node;
}

void CallTree::set_label(Node& node, std::string_view tags) {
  if (used_ + longest_label > arena_.capacity) return;
  FixedText<longest_label> label;
  for (const ConstantText& start : label_starts) {
    const std::string_view tag = find_tag(tags, start.view());
    if (tag.size() <= label.room()) label.add(tag);
  }
  node.label = {keep(label.view()), label.size()};
}

bool CallTree::restart(std::size_t capacity, Arena& old) {
  capacity = std::max(capacity, smallest_arena);
  auto* const memory = static_cast<char*>(records::allocate_or_stop(capacity));
  if (memory == nullptr) return false;
  old = arena_;
  arena_ = {memory, capacity};
  used_ = 0;
  std::fill(std::begin(buckets_), std::end(buckets_), nullptr);
  root_ = Node();
  return true;
}

const char* CallTree::keep(std::string_view text) {
  Text copy(arena_.memory + used_, text.size() + 1);
  used_ += text.size() + 1;
  return copy.add(text).c_str();
}

}  // namespace dft::guard
