#include "annotate/comp.h"

#include <algorithm>

#include "annotate/model/work.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {

bool is_backend_lifecycle(const Project& project, const Function& function) {
  const std::vector<std::string> words = split_name(function.name);
  if (words.size() < 2 ||
      !is_one_of(words.back(), {"init", "initialize", "final", "finalize", "fini"}))
    return false;
  // POSIX_Initialize belongs to a backend if POSIX_Open, beside it, does I/O.
  const std::string_view prefix =
      std::string_view(function.name).substr(0, to_lower(function.name).rfind(words.back()));
  constexpr std::ptrdiff_t farthest = 200;
  const Function* first = function.file->functions.data();
  const Function* last = first + function.file->functions.size();
  return std::any_of(&function - std::min(farthest, &function - first),
                     &function + std::min(farthest, last - &function),
                     [&](const Function& sibling) {
                       return starts_with(sibling.name, prefix) &&
                              (project.graph().own_traits(sibling.node) & any_io) != 0;
                     });
}

std::string_view infer_comp(const Project& project, const Function& function) {
  const Traits own = project.graph().own_traits(function.node);
  const Traits reached = project.graph().traits(function.node);
  const std::string_view name = function.name;
  if (has_vendor_prefix(name) || is_backend_lifecycle(project, function)) return "io";
  if ((own & does_remote_io) != 0) return "comm";
  if ((own & moves_memory) != 0 && name_has_word(name, {"mmap"}) &&
      name_has_word(name, {"xfer", "copy", "file"}))
    return "mem";
  if ((own & communicates) != 0 &&
      name_has_word(name, {"mpi", "send", "recv", "receive", "bcast", "broadcast", "reduce",
                           "gather", "scatter", "exchange", "barrier"}))
    return "comm";
  if ((own & does_io) != 0) return "io";
  if ((own & communicates) != 0 && (reached & any_io) == 0) return "comm";
  // A loop that refills or flushes a buffer now and then spends its own time computing.
  const bool loops_between_transfers = (reached & (any_io | communicates)) != 0 &&
                                       !project.graph().usually_transfers(function.node) &&
                                       bulk_of(function).has_loop;
  const bool computes =
      loops_between_transfers ||
      name_has_word(name, {"checksum", "crc", "hash", "sha", "compress", "decompress", "deflate",
                           "inflate", "encode", "decode", "encrypt", "decrypt"});
  if ((reached & does_io) != 0 && !computes) return "io";
  if ((reached & (does_remote_io | communicates)) != 0 && !computes) return "comm";
  const bool allocates =
      name_has_word(name, {"alloc", "malloc", "allocate", "free", "copy", "memcpy", "buffer", "map",
                           "mmap", "unmap", "grow", "resize", "destroy"});
  return allocates && !computes && (reached & moves_memory) != 0 ? "mem" : "cpu";
}

}  // namespace dft::annotate
