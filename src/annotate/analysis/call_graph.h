// The project's call graph. Names are resolved without types or link lines, so it errs towards too
// many edges. Besides functions it has hubs (all definitions of a name; all functions stored in a
// field), which keep it linear.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "annotate/analysis/name_uses.h"

namespace dft::annotate {

// Files that can belong to one program share a link group, so that a call through a pointer does
// not reach into an unrelated program. Includes join files, and so do calls with one possible
// callee.
using LinkGroup = FileIndex;

struct CallEdge {
  enum class Kind : std::uint8_t { direct, through_field, possible };  // from most to least certain
  NodeIndex node = 0;
  Kind kind = Kind::direct;
  bool in_loop = false;
  bool is_guess = false;  // by a method's or a field's name alone
  bool is_rare = false;   // see NameUse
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

  // Of the library functions that it calls itself.
  Traits own_traits(NodeIndex node) const { return own_traits_[node]; }
  // Of those that it reaches: I/O and longjmp also through fields, the rest through direct calls
  // only.
  Traits traits(NodeIndex node) const { return traits_[node]; }
  // Whether it does I/O or communicates as a rule, unlike a function that now and then flushes a
  // buffer.
  bool usually_transfers(NodeIndex node) const { return usually_transfers_[node]; }
  Traits traits(const NameUses& calls, const SourceFile& file) const;

  const std::vector<NodeIndex>& signal_handlers() const { return signal_handlers_; }
  // Each handler, and the function that registers it.
  const std::vector<std::pair<NodeIndex, NodeIndex>>& exit_handlers() const {
    return exit_handlers_;
  }
  // What the initialisers and destructors of C++ globals call.
  const std::vector<NodeIndex>& static_objects() const { return static_objects_; }

  // Less certain than those above: what goes to a wrapper of atexit() or signal(), to a macro
  // outside any function, or to a thread that is detached.
  const std::vector<NodeIndex>& passed_to_registrars() const { return passed_to_registrars_; }
  const std::vector<NodeIndex>& used_by_global_macros() const { return used_by_global_macros_; }
  const std::vector<NodeIndex>& detached_threads() const { return detached_threads_; }

  // For each node, the node that it was first reached from: itself for a seed, no_index if it is
  // not reached.
  std::vector<NodeIndex> reach(const std::vector<NodeIndex>& seeds, CallEdge::Kind up_to,
                               bool backwards = false, bool follows_guesses = true) const;

 private:
  // Hub keys that no field can have: functions whose address is taken anywhere, and outside any
  // named field.
  static constexpr std::string_view taken_anywhere{};
  static constexpr std::string_view taken_loosely = " ";
  using HubKey = std::tuple<LinkGroup, std::string_view,
                            std::uint16_t>;  // link group, field, number of parameters

  NodeIndex free_hub(const Symbol& symbol) const { return name_hubs_[symbol.index]; }
  NodeIndex method_hub(const Symbol& symbol) const { return name_hubs_[symbol.index] + 1; }
  std::vector<NodeIndex> free_functions(const Symbol& symbol, const SourceFile& file) const;
  void add_methods(const NameUse& use, std::vector<CallEdge>& edges) const;
  static void add_constructors(const NameUse& use, std::vector<CallEdge>& edges);
  void add_name_hubs(const Symbols& symbols);
  NodeIndex hub(const HubKey& key);
  void record_addresses(const NameUses& calls, const SourceFile& file, NodeIndex from);
  void add_variables(const SourceFile& file, std::vector<NameUses>& variable_calls,
                     const Symbols& symbols);
  void add_object(const Variable& variable, NameUses calls, const SourceFile& file,
                  const Symbols& symbols);
  void add_pointer_hubs();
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
  std::map<HubKey, NodeIndex> hubs_;
  std::vector<std::tuple<NodeIndex, std::string_view, LinkGroup>>
      taken_;  // functions and name hubs, with their field and link group
  std::vector<NodeIndex> signal_handlers_;
  std::vector<std::pair<NodeIndex, NodeIndex>> exit_handlers_;
  std::vector<NodeIndex> static_objects_;
  std::vector<NodeIndex> passed_to_registrars_;
  std::vector<NodeIndex> used_by_global_macros_;
  std::vector<NodeIndex> detached_threads_;
};

}  // namespace dft::annotate
