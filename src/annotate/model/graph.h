// The project's call graph. Names are resolved without types or link lines, so it errs towards too
// many edges. Besides functions it has hubs (all definitions of a name; all functions stored in a
// field), which keep it linear.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "annotate/model/calls.h"

namespace dft::annotate {

struct CallEdge {
  enum class Kind : std::uint8_t { direct, through_field, possible };  // from most to least certain
  Index node = 0;
  Kind kind = Kind::direct;
  bool in_loop = false;
  bool is_guess = false;  // by a method's or a field's name alone
  bool is_rare = false;   // see Use
};

class CallGraph {
 public:
  CallGraph(Files& files, const Symbols& symbols);

  Index size() const { return static_cast<Index>(callees_.size()); }
  // Null for a hub.
  const Function* function(Index node) const {
    return node < functions_.size() ? functions_[node] : nullptr;
  }
  const std::vector<const Function*>& functions() const { return functions_; }
  const std::vector<CallEdge>& callees(Index node) const { return callees_[node]; }
  const std::vector<CallEdge>& callers(Index node) const { return callers_[node]; }
  std::vector<CallEdge> callees(const Calls& calls, const SourceFile& file) const;

  // Of the library functions that it calls itself.
  Traits own_traits(Index node) const { return own_traits_[node]; }
  // Of those that it reaches: I/O and longjmp also through fields, the rest through direct calls
  // only.
  Traits traits(Index node) const { return traits_[node]; }
  // Whether it does I/O or communicates as a rule, unlike a function that now and then flushes a
  // buffer.
  bool usually_transfers(Index node) const { return usually_transfers_[node]; }
  Traits traits(const Calls& calls, const SourceFile& file) const;

  const std::vector<Index>& signal_handlers() const { return signal_handlers_; }
  // Each handler, and the function that registers it.
  const std::vector<std::pair<Index, Index>>& exit_handlers() const { return exit_handlers_; }
  // What the initialisers and destructors of C++ globals call.
  const std::vector<Index>& static_objects() const { return static_objects_; }

  // Less certain than those above: what goes to a wrapper of atexit() or signal(), to a macro
  // outside any function, or to a thread that is detached.
  const std::vector<Index>& passed_to_registrars() const { return passed_to_registrars_; }
  const std::vector<Index>& used_by_global_macros() const { return used_by_global_macros_; }
  const std::vector<Index>& detached_threads() const { return detached_threads_; }

  // For each node, the node that it was first reached from: itself for a seed, no_index if it is
  // not reached.
  std::vector<Index> reach(const std::vector<Index>& seeds, CallEdge::Kind up_to,
                           bool backwards = false, bool follows_guesses = true) const;

 private:
  // Hub keys that no field can have: functions whose address is taken anywhere, and outside any
  // named field.
  static constexpr std::string_view taken_anywhere{};
  static constexpr std::string_view taken_loosely = " ";
  using HubKey =
      std::tuple<Index, std::string_view, std::uint16_t>;  // family, field, number of parameters

  Index free_hub(const Symbol& symbol) const { return name_hubs_[symbol.index]; }
  Index method_hub(const Symbol& symbol) const { return name_hubs_[symbol.index] + 1; }
  std::vector<Index> free_functions(const Symbol& symbol, const SourceFile& file) const;
  void add_methods(const Use& use, std::vector<CallEdge>& edges) const;
  static void add_constructors(const Use& use, std::vector<CallEdge>& edges);
  void add_name_hubs(const Symbols& symbols);
  Index hub(const HubKey& key);
  void record_addresses(const Calls& calls, const SourceFile& file, Index from);
  void add_variables(const SourceFile& file, std::vector<Calls>& variable_calls,
                     const Symbols& symbols);
  void add_object(const Variable& variable, Calls calls, const SourceFile& file,
                  const Symbols& symbols);
  void add_pointer_hubs();
  void spread_traits();
  void spread_usual_transfers();

  std::vector<const Function*> functions_;
  std::vector<std::vector<CallEdge>> callees_;
  std::vector<std::vector<CallEdge>> callers_;
  std::vector<Traits> own_traits_;
  std::vector<Traits> traits_;
  std::vector<bool> usually_transfers_;
  std::vector<Index> name_hubs_;  // by symbol
  std::map<HubKey, Index> hubs_;
  std::vector<std::tuple<Index, std::string_view, Index>>
      taken_;  // functions and name hubs, with their field and family
  std::vector<Index> signal_handlers_;
  std::vector<std::pair<Index, Index>> exit_handlers_;
  std::vector<Index> static_objects_;
  std::vector<Index> passed_to_registrars_;
  std::vector<Index> used_by_global_macros_;
  std::vector<Index> detached_threads_;
};

}  // namespace dft::annotate
