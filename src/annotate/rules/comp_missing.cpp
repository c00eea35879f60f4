#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_comp_missing(BodyCheck& check) {
  const Span* span = check.own_span();
  if (span == nullptr || comp_tag(check.body, *span) != nullptr) return;
  check.error(span->start->statement, fmt::format("{} has no comp tag", check.describe(*span)),
              R"(tag it "comp" with "io", "comm", "mem" or "cpu", directly after START)");
}

}  // namespace

extern const Rule comp_missing{"comp-missing", "Each annotated function has a comp tag",
                               check_comp_missing};

}  // namespace dft::annotate::rules
