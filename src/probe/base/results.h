// What the results of all the probe's commands are made of: stages that pass or fail, and
// diagnostics whose evidence is often the output of a child process.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "probe/base/words.h"
#include "support/diagnostic.h"
#include "support/process.h"

namespace dft::probe {

using Diagnostics = std::vector<Diagnostic>;

// A check goes from locate to trace. An audit has link, load and calls.
enum class StageId : std::uint8_t { locate, include, link, load, run, trace, calls };

enum class Status : std::uint8_t { ok, failed, skipped };

struct StageResult {
  StageId id = StageId::locate;
  Status status = Status::skipped;
  // What the stage found, or why it was skipped.
  std::string detail;
};

std::string name_of(StageId stage);

// A stage fails if one of its diagnostics is an error.
Status status_of(const Diagnostics& diagnostics);

// Null if there is no error.
const Diagnostic* first_error(const Diagnostics& diagnostics);

// Returns "$ command", and then at most a dozen lines of its output. In a longer output they start
// at the first line that reports an error.
Words command_evidence(const Command& command, const ProcessResult& result);

// The diagnostic for a command that ran out of time. `what` is such as "the C compiler".
Diagnostic timed_out(const std::string& what, const Command& command, const ProcessResult& result);

}  // namespace dft::probe
