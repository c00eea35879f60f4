// Waits for the processes that outlive a command, since they may still be writing their traces.
// Examples are a script's `./app &`, and a writer that detaches itself.
#pragma once

#include <sys/types.h>

#include <functional>
#include <set>

#include "probe/base/words.h"

namespace dft::probe {

class Leftovers {
 public:
  // Make it before the command starts. From then on, orphans among our descendants become our own
  // children.
  Leftovers();

  // Waits until they have ended, and returns a line for each that has not. So that a stray daemon
  // cannot hold us, it gives up once all have been idle for 3 s, and after a minute unless a busy
  // one is linked with DFTracer and has stayed in our session. `announce` is called once, with such
  // lines, if the wait is long enough to notice.
  Words wait(const std::function<void(const Words&)>& announce) const;

 private:
  // A shell can leave us children that are not the command's, as for `2> >(tee log)`.
  std::set<pid_t> earlier_children_;
};

}  // namespace dft::probe
