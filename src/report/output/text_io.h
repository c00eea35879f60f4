// The sections of the text report that are about I/O. Each writes nothing if it has nothing to say.
#pragma once

#include "report/analysis/report.h"
#include "report/output/text_writer.h"

namespace dft::report {

void write_findings(const Report& report, TextWriter& out);
void write_files(const Report& report, TextWriter& out);
void write_request_sizes(const Report& report, TextWriter& out);
void write_phases(const Report& report, TextWriter& out);
void write_unannotated_io(const Report& report, TextWriter& out);
void write_comparison(const Report& report, const Comparison& comparison, TextWriter& out);

}  // namespace dft::report
