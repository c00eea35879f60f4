#include "report/lost_callers.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/text.h"

namespace dft::report {
namespace {

// The annotated top-level function that was called once and took longest.
NodeId outermost_of(const CallTree& tree) {
  NodeId found = CallTree::root;
  const auto& nodes = tree.nodes();
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    if (node.parent != CallTree::root || node.totals.calls != 1 || tree.label(node).layer != Layer::application)
      continue;
    if (node.totals.inclusive > nodes[found].totals.inclusive) found = id;
  }
  return found;
}

bool lacks_caller(const CallTree& tree, const std::string& caller, const std::set<std::string>& callees) {
  bool has_orphan = false;
  for (const Node& node : tree.nodes()) {
    const std::string& name = tree.label(node).name;
    if (node.totals.calls != 0 && name == caller) return false;
    has_orphan = has_orphan || (node.totals.calls != 0 && node.parent == CallTree::root && callees.count(name) != 0);
  }
  return has_orphan;
}

}  // namespace

std::optional<Diagnostic> find_lost_callers(const std::vector<const Profile*>& profiles) {
  // By program, then by outermost function: what that function calls.
  std::map<std::string, std::map<std::string, std::set<std::string>>> callees;
  std::vector<const Profile*> peers;
  for (const Profile* profile : profiles) {
    if (profile->process.state != trace::State::whole || !profile->process.rank) continue;
    peers.push_back(profile);
    const CallTree& tree = profile->tree;
    const NodeId outermost = outermost_of(tree);
    if (outermost == CallTree::root) continue;
    auto& names = callees[profile->process.program][tree.label(tree.nodes()[outermost]).name];
    for (const Node& node : tree.nodes()) {
      if (node.parent == outermost && tree.label(node).layer == Layer::application) names.insert(tree.label(node).name);
    }
  }

  std::vector<std::string> lines;
  bool certain = false;  // Ranks may play different parts, but all pass through main.
  for (const Profile* peer : peers) {
    for (const auto& [caller, names] : callees[peer->process.program]) {
      if (!lacks_caller(peer->tree, caller, names)) continue;
      lines.push_back(
          fmt::format("{} has the callees of {}, but not {} itself", peer->process.label(), caller, caller));
      certain = certain || caller == "main";
      break;
    }
  }
  if (lines.empty()) return std::nullopt;
  return Diagnostic{
      certain ? Severity::error : Severity::warning, "lost-callers",
      fmt::format("{} ended inside annotated functions, whose spans are lost", counted(lines.size(), "rank")),
      first_few(lines), "look for MPI_Abort or exit() in that rank; the job probably failed"};
}

}  // namespace dft::report
