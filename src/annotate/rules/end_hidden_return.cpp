#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_end_hidden_return(BodyCheck& check) {
  for (const Span& span : check.spans) {
    for (Index at = 0; span.needs_end() && at < check.body.size(); ++at) {
      const Effect& effect = check.body[at].effect;
      if (!effect.may_return || !span.can_be(at, span_open)) continue;
      const std::string fix = span.region.empty() ? "; or run `dft-annotate check --fix`" : "";
      check.error(at, fmt::format("a macro here can return while {} is open", check.describe(span)),
                  effect.never_continues ? fmt::format("put {} before it", BodyCheck::end_macro(span))
                                         : "write the macro's test out, with END before its return" + fix);
    }
  }
}

}  // namespace

extern const Rule end_hidden_return{"end-hidden-return", "A return inside a macro closes the span too",
                                    check_end_hidden_return};

}  // namespace dft::annotate::rules
