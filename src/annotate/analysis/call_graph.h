// The project's call graph, and what each function can do through the functions that it reaches.
//
// Its nodes are the functions and some hubs. A hub stands for a set of functions, such as all the
// definitions of a name or all that are stored in one field. A call has one edge to the hub, rather
// than one to each function, which keeps the graph linear in the size of the project.
//
// Names are resolved without types or link lines, so the graph errs towards too many edges. It
// leaves out the calls that a library makes back into the program, but for the handlers below.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "annotate/analysis/name_uses.h"

namespace dft::annotate {

// Files that can belong to one program share a link group, so that a call through a pointer does
// not reach into an unrelated program. Includes join files, and so do calls with one possible
// callee.
using LinkGroup = FileIndex;

struct CallEdge {
  // From the most certain to the least.
  enum class Kind : std::uint8_t {
    direct,         // by name
    through_field,  // to a function that is stored in a field of the same name
    possible,       // to a function that is only mentioned, or that a pointer may point to
  };

  NodeIndex node = 0;  // at the other end
  Kind kind = Kind::direct;
  bool in_loop = false;
  bool is_guess = false;  // by a method's or a field's name alone
  bool is_rare = false;   // see NameUse
};

// The result of a search of the graph. For each node, it has the node that it was first reached
// from. That is the node itself for a seed, and no_index for a node that was not reached.
using SearchTree = std::vector<NodeIndex>;

// A function or a hub that is used by a global object or by a macro at file scope.
struct GlobalUse {
  NodeIndex node = 0;
  const Variable* variable = nullptr;
  const SourceFile* file = nullptr;
};

class CallGraph {
 public:
  CallGraph(const Files& files, const Symbols& symbols);

  NodeIndex size() const { return static_cast<NodeIndex>(callees_.size()); }
  // Null for a hub.
  const Function* function(NodeIndex node) const {
    return node < functions_.size() ? functions_[node] : nullptr;
  }
  const std::vector<const Function*>& functions() const { return functions_; }
  const std::vector<CallEdge>& callees(NodeIndex node) const { return callees_[node]; }
  const std::vector<CallEdge>& callers(NodeIndex node) const { return callers_[node]; }
  std::vector<CallEdge> callees(const NameUses& calls, const SourceFile& file) const;

  LinkGroup link_group_of(const SourceFile& file) const { return link_groups_[file.position]; }

  // The traits of the library functions that it calls itself.
  Traits own_traits(NodeIndex node) const { return own_traits_[node]; }
  // The traits of all that it reaches. I/O, messages and longjmp pass through fields too, and the
  // rest only through direct calls.
  Traits traits(NodeIndex node) const { return traits_[node]; }
  // Whether it does I/O or communicates as a rule, unlike a function that now and then flushes a
  // buffer.
  bool usually_transfers(NodeIndex node) const { return usually_transfers_[node]; }
  // The same as traits(node), for a piece of code.
  Traits traits(const NameUses& calls, const SourceFile& file) const;
  // Whether it calls, or else reaches, a library function with any of the traits.
  bool calls(NodeIndex node, Traits any) const { return (own_traits_[node] & any) != 0; }
  bool reaches(NodeIndex node, Traits any) const { return (traits_[node] & any) != 0; }

  const std::vector<NodeIndex>& signal_handlers() const { return signal_handlers_; }
  const std::vector<NodeIndex>& exit_handlers() const { return exit_handlers_; }
  // What the initialisers and destructors of C++ globals call.
  const std::vector<GlobalUse>& static_objects() const { return static_objects_; }

  // Less certain than those above: what goes to a wrapper of atexit() or signal(), to a macro
  // outside any function, or to a thread that is detached.
  const std::vector<NodeIndex>& passed_to_registrars() const { return passed_to_registrars_; }
  const std::vector<GlobalUse>& used_by_global_macros() const { return used_by_global_macros_; }
  const std::vector<NodeIndex>& detached_threads() const { return detached_threads_; }

  // Breadth-first searches, along the edges that are at least as certain as `up_to`.
  SearchTree search_callees(const std::vector<NodeIndex>& seeds, CallEdge::Kind up_to) const;
  SearchTree search_callers(const std::vector<NodeIndex>& seeds, CallEdge::Kind up_to) const;
  // The same, along the direct calls that are no guesses.
  SearchTree search_certain_callees(const std::vector<NodeIndex>& seeds) const;

 private:
  // A hub for calls through pointers has a link group, a field and a number of parameters.
  using HubKey = std::tuple<LinkGroup, std::string_view, std::uint16_t>;
  // These stand in a HubKey in place of a field, and no field can be so named.
  static constexpr std::string_view taken_anywhere{};
  static constexpr std::string_view taken_outside_fields = " ";
  // A function or a name's hub, the field that its address goes into, if any, and the link group.
  using TakenAddress = std::tuple<NodeIndex, std::string_view, LinkGroup>;

  // Each name has two hubs, one for its free functions and one for its methods.
  NodeIndex free_hub(const Symbol& symbol) const { return name_hubs_[symbol.index]; }
  NodeIndex method_hub(const Symbol& symbol) const { return name_hubs_[symbol.index] + 1; }
  std::vector<NodeIndex> free_functions(const Symbol& symbol, const SourceFile& file) const;
  void add_methods(const NameUse& use, std::vector<CallEdge>& edges) const;
  static void add_constructors(const NameUse& use, std::vector<CallEdge>& edges);
  void add_pointer_targets(const NameUse& use, const SourceFile& file,
                           std::vector<CallEdge>& edges) const;
  void add_targets(const NameUse& use, const SourceFile& file, std::vector<CallEdge>& edges) const;

  // The steps of the constructor.
  void add_name_hubs(const Symbols& symbols);
  void record_addresses(const NameUses& calls, const SourceFile& file);
  void add_variables(const SourceFile& file, std::vector<NameUses>& variable_calls,
                     const Symbols& symbols);
  void add_object(const Variable& variable, NameUses calls, const SourceFile& file,
                  const Symbols& symbols);
  void add_pointer_hubs();
  void add_to_pointer_hub(const HubKey& key, NodeIndex target);
  void add_callers();
  void spread_traits();
  void spread_usual_transfers();

  std::vector<const Function*> functions_;
  std::vector<std::vector<CallEdge>> callees_;
  std::vector<std::vector<CallEdge>> callers_;
  std::vector<LinkGroup> link_groups_;  // by file
  std::vector<Traits> own_traits_;
  std::vector<Traits> traits_;
  std::vector<bool> usually_transfers_;
  std::vector<NodeIndex> name_hubs_;  // by symbol
  std::map<HubKey, NodeIndex> pointer_hubs_;
  std::vector<TakenAddress> taken_addresses_;
  std::vector<NodeIndex> signal_handlers_;
  std::vector<NodeIndex> exit_handlers_;
  std::vector<GlobalUse> static_objects_;
  std::vector<NodeIndex> passed_to_registrars_;
  std::vector<GlobalUse> used_by_global_macros_;
  std::vector<NodeIndex> detached_threads_;
};

}  // namespace dft::annotate
