// Lines of evidence that many diagnostics share.
#pragma once

#include <optional>
#include <vector>

#include "probe/binary/elf_file.h"
#include "support/diagnostic.h"
#include "support/process.h"

namespace dft::probe {

using Diagnostics = std::vector<Diagnostic>;

// "$ command", then at most a dozen lines of its output, from the first that reports an error.
Words command_evidence(const Command& command, const ProcessResult& result);

// A step that ran out of time; `what` is such as "the C compiler".
Diagnostic timed_out(const std::string& what, const Command& command, const ProcessResult& result);

// The diagnostic for a library that is unreadable, cut, not ELF, or not for `machine`; nothing for
// a sound one.
std::optional<Diagnostic> unusable_library(const ElfFile& library, const std::string& machine);

}  // namespace dft::probe
