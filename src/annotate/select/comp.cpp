#include "annotate/select/comp.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "annotate/analysis/workload.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool names_mapped_transfer(std::string_view name) {
  return name_has_word(name, {"mmap"}) && name_has_word(name, {"xfer", "copy", "file"});
}

bool names_communication(std::string_view name) {
  return name_has_word(name, {"mpi", "send", "recv", "receive", "bcast", "broadcast", "reduce",
                              "gather", "scatter", "exchange", "barrier"});
}

bool names_computation(std::string_view name) {
  return name_has_word(name, {"checksum", "crc", "hash", "sha", "compress", "decompress", "deflate",
                              "inflate", "encode", "decode", "encrypt", "decrypt"});
}

bool names_memory_work(std::string_view name) {
  return name_has_word(name, {"alloc", "malloc", "allocate", "free", "copy", "memcpy", "buffer",
                              "map", "mmap", "unmap", "grow", "resize", "destroy"});
}

// A loop that refills or flushes a buffer now and then spends its own time computing.
bool loops_between_transfers(const CallGraph& graph, const Function& function) {
  return graph.reaches(function.node, any_io | communicates) &&
         !graph.usually_transfers(function.node) && size_of_function(function).has_loop;
}

std::optional<std::string_view> comp_by_own_calls(const CallGraph& graph,
                                                  const Function& function) {
  const NodeIndex node = function.node;
  // A wrapper that has both MPI_File_open and fopen, for builds with and without MPI, is file I/O.
  if (graph.calls(node, does_remote_io)) return graph.calls(node, does_io) ? "io" : "comm";
  if (graph.calls(node, moves_memory) && names_mapped_transfer(function.name)) return "mem";
  if (graph.calls(node, communicates) && names_communication(function.name)) return "comm";
  if (graph.calls(node, does_io)) return "io";
  if (graph.calls(node, communicates) && !graph.reaches(node, any_io)) return "comm";
  return std::nullopt;
}

std::string_view comp_by_reached_calls(const CallGraph& graph, const Function& function) {
  if (loops_between_transfers(graph, function) || names_computation(function.name)) return "cpu";
  const NodeIndex node = function.node;
  if (graph.reaches(node, does_io)) return "io";
  if (graph.reaches(node, does_remote_io | communicates)) return "comm";
  if (graph.reaches(node, moves_memory) && names_memory_work(function.name)) return "mem";
  return "cpu";
}

}  // namespace

std::string_view infer_comp(const Project& project, const Function& function) {
  if (has_vendor_prefix(function.name) || is_backend_lifecycle(project, function)) return "io";
  if (const auto comp = comp_by_own_calls(project.graph(), function)) return *comp;
  return comp_by_reached_calls(project.graph(), function);
}

// POSIX_Initialize belongs to a backend if POSIX_Open, beside it, does I/O.
bool is_backend_lifecycle(const Project& project, const Function& function) {
  const std::vector<std::string> words = split_name(function.name);
  if (words.size() < 2) return false;
  if (!is_one_of(words.back(), {"init", "initialize", "final", "finalize", "fini"})) return false;
  const std::string_view prefix =
      std::string_view(function.name).substr(0, to_lower(function.name).rfind(words.back()));

  // This bound keeps the time linear in a file with very many functions.
  constexpr std::size_t farthest = 200;
  const std::vector<Function>& siblings = function.file->functions;
  const auto position = static_cast<std::size_t>(&function - siblings.data());
  const std::size_t end = std::min(position + farthest, siblings.size());
  for (std::size_t at = position - std::min(position, farthest); at < end; ++at) {
    const Function& sibling = siblings[at];
    if (starts_with(sibling.name, prefix) && project.graph().calls(sibling.node, any_io)) {
      return true;
    }
  }
  return false;
}

}  // namespace dft::annotate
