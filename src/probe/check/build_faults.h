// The causes behind a compiler's or a linker's complaint.
#pragma once

#include "probe/check/build.h"

namespace dft::probe {

struct Step {
  Command command;
  ProcessResult result;
};

Diagnostic explain_compile(const BuildJob& job, const Step& step);
Diagnostics explain_link(const BuildJob& job, const Step& step, const ElfFile& object);

}  // namespace dft::probe
