// The probe's results as text and as JSON. The results say what passed and what failed, and these
// functions only lay that out. The text leaves out the diagnostics, which belong on standard error.
#pragma once

#include <string>

#include "probe/binary/audit.h"
#include "probe/check/check.h"
#include "probe/install/install.h"
#include "probe/run/run.h"
#include "probe/vendor/vendor.h"
#include "support/terminal.h"

namespace dft::probe {

std::string to_text(const Check& check, Style style);
std::string to_text(const Listing& listing, Style style);
std::string to_text(const Audit& audit, Style style);
std::string to_text(const installer::Installation& installation, Style style);
std::string to_text(const vendor::Vendoring& vendoring, Style style);
// The shell commands that export the plan's settings.
std::string to_text(const RunPlan& plan, Style style);
// This text does hold the diagnostics. All of it is for standard error, since standard output is
// the traced command's.
std::string to_text(const RunResult& run, const RunPlan& plan, Style style);

std::string to_json_text(const Location& location);
std::string to_json_text(const Check& check);
std::string to_json_text(const Listing& listing);
std::string to_json_text(const Audit& audit);
std::string to_json_text(const installer::Installation& installation);
std::string to_json_text(const vendor::Vendoring& vendoring);
std::string to_json_text(const RunPlan& plan);
std::string to_json_text(const RunResult& run, const RunPlan& plan);

}  // namespace dft::probe
