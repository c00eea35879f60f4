// A calling context tree: one node for each function, or each kind of call on one file, under each
// chain of callers. A node holds what is known of its calls, and the fold that sums the latest
// ones.
//
// The nodes live in one arena, and are found through one hash table. Nothing is freed singly: when
// the arena is full, the tree's owner writes the folds and starts the tree again.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "dftracer/calls.h"
#include "guard/base/clock.h"
#include "guard/trace/records.h"

namespace dft::guard {

// The sums over many calls, which become one record. Times are in nanoseconds.
struct Fold {
  std::int64_t calls = 0;
  double time = 0;
  double overhead = 0;
  Nanoseconds first_start = 0;
  Nanoseconds last_end = 0;
  double longest = 0;
  std::int64_t bytes = 0;
  std::int64_t fewest_bytes = INT64_MAX;
  std::int64_t most_bytes = 0;
  std::int64_t sequential = 0;
};

// What tells a node from its siblings.
struct NodeKey {
  // clang-format off
                          // For a span:              For a call to the C library:
  const void* what;       //   its name                 its row in dftracer::calls
  const void* site;       //   where it starts          its constant tags
  std::uint64_t file;     //   its OpenMP region        its file
  std::uint32_t variant;  //   its OpenMP thread        its size class, or size_classes + errno
  // clang-format on

  bool operator==(const NodeKey& other) const {
    return what == other.what && site == other.site && file == other.file &&
           variant == other.variant;
  }
};

struct Node {
  Node* parent = nullptr;
  NodeKey key{};
  Node* next_in_bucket = nullptr;
  const char* name = "";
  bool name_may_change = false;  // The program may write another name at the same address.
  const char* category = "";
  RecordType type = RecordType::unknown;
  const dftracer::Call* call = nullptr;  // nullptr for a span.
  std::string_view label;                // The tags that its folded records have.
  std::uint64_t context = 0;             // A hash of the chain of callers.

  std::int64_t timed_calls = 0;
  Nanoseconds last_start = 0;
  double usual_own_time = 0;
  std::int32_t calls_to_skip = 0;  // Before the next one that is timed.
  std::int32_t calls_to_time = 0;  // Before any is skipped again.

  Fold fold;
  // The callees whose folds hold calls, oldest first.
  Node* first_folded = nullptr;
  Node* last_folded = nullptr;
  Node* next_folded = nullptr;
};

// All zero is its state before the first restart().
class CallTree {
 public:
  // The memory of a tree that has been started again.
  struct Arena {
    char* memory;
    std::size_t capacity;
  };

  Node* root() { return &root_; }

  Node* find(const Node* parent, const NodeKey& key) const {
    // A name that keeps changing under one address must not make the search long.
    constexpr int max_probes = 8;
    Node* node = buckets_[bucket_of(parent, key)];
    for (int probe = 0; node != nullptr && probe < max_probes; ++probe) {
      if (node->parent == parent && node->key == key && has_current_name(*node)) return node;
      node = node->next_in_bucket;
    }
    return nullptr;
  }

  // Whether a node can be added below `open_spans` spans. If not, restart with larger_capacity().
  bool has_room(std::size_t open_spans) const;
  std::size_t larger_capacity(std::size_t open_spans) const;

  // Adds a node with the model's key and texts, and an empty fold.
  Node* add(const Node& model, Node* parent);

  // Keeps those of a span's tags that say which function it is, for its folded records.
  void set_label(Node& node, std::string_view tags);

  // Empties the tree. The old nodes stay readable until the caller releases `old`. False if there
  // is no memory.
  bool restart(std::size_t capacity, Arena& old);

  const Arena& arena() const { return arena_; }

 private:
  static constexpr int bucket_bits = 12;

  static bool has_current_name(const Node& node) {
    return !node.name_may_change ||
           std::strcmp(static_cast<const char*>(node.key.what), node.name) == 0;
  }

  // Fibonacci hashing.
  static std::size_t bucket_of(const Node* parent, const NodeKey& key) {
    const auto word = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    const std::uint64_t sum =
        word(parent) * 5 + word(key.what) + word(key.site) * 3 + key.file + key.variant * 64;
    return sum * 0x9e3779b97f4a7c15 >> (64 - bucket_bits);
  }

  const char* keep(std::string_view text);

  Node root_;
  Node* buckets_[1 << bucket_bits];
  Arena arena_;
  std::size_t used_;
};

}  // namespace dft::guard
