// The probe's results as text and as JSON. The text leaves out the diagnostics, which belong on
// standard error.
#pragma once

#include <string>

#include "probe/binary/audit.h"
#include "probe/check/check.h"
#include "probe/run/run.h"
#include "support/terminal.h"

namespace dft::probe {

std::string to_text(const Check& check, Style style = {});
std::string to_text(const Listing& listing, Style style = {});
std::string to_text(const Audit& audit, Style style = {});
// Shell commands that export the settings.
std::string to_text(const RunPlan& plan);
// The verdict's one line.
std::string to_text(const Run& run, Style style = {});

std::string to_json_text(const Location& location);
std::string to_json_text(const Check& check);
std::string to_json_text(const Listing& listing);
std::string to_json_text(const Audit& audit);
std::string to_json_text(const RunPlan& plan);
std::string to_json_text(const Run& run, const RunPlan& plan);

}  // namespace dft::probe
