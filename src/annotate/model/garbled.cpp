#include "annotate/model/garbled.h"

#include <algorithm>

namespace dft::annotate {
namespace {

std::string_view loss_of_call(const Tokens& tokens, Index callee) {
  const std::string_view name = tokens[callee].text();
  const Range arguments = tokens.inside(callee + 1);
  if (is_one_of(name, {"execl", "execlp"})) return "garbles its arguments";
  if (is_one_of(name, {"open", "open64", "openat", "openat64"}))
    return tokens.contains(arguments, "O_TMPFILE") ? "drops the mode that goes with O_TMPFILE" : "";
  if (!is_one_of(name, {"fcntl", "fcntl64"})) return {};
  const std::vector<Range> parts = tokens.split_at_commas(arguments);
  const std::string_view command = parts.size() == 3 ? tokens[parts[1].first].text() : "";
  const bool is_lost = starts_with_any(command, {"F_OFD_", "F_GET_", "F_SET_"}) ||
                       is_one_of(command, {"F_SETPIPE_SZ", "F_SETLEASE", "F_NOTIFY", "F_SETSIG", "F_ADD_SEALS",
                                           "F_GETOWN_EX", "F_SETOWN_EX"});
  return is_lost ? "drops the argument of this command" : "";
}

// Not a method, a declaration, or something of the project's own.
bool calls_libc(const Tokens& tokens, Index callee, const Symbols& symbols) {
  const Token& before = tokens[callee - 1];
  if (before.selects_member() || before.is(Tok::name) || (before.is(Tok::scope) && tokens[callee - 2].is(Tok::name)))
    return false;
  const Symbol* symbol = symbols.find(tokens[callee].text());
  const auto is_free = [](const Function* function) { return function->owner.empty(); };
  return symbol == nullptr ||
         (symbol->macros.empty() && std::none_of(symbol->functions.begin(), symbol->functions.end(), is_free));
}

}  // namespace

std::vector<GarbledCall> garbled_calls(const SourceFile& file, const Symbols& symbols) {
  std::vector<GarbledCall> calls;
  if (!file.may_garble_calls) return calls;
  for (const Function& function : file.functions) {
    for (const Variant& body : function.variants) {
      for (Index at = body.open_brace; at < body.tokens.size(); ++at) {
        const std::string_view loss = body.tokens.is_call(at) ? loss_of_call(body.tokens, at) : "";
        if (!loss.empty() && calls_libc(body.tokens, at, symbols)) calls.push_back({body.tokens[at], loss});
      }
    }
  }
  std::sort(calls.begin(), calls.end(),
            [](auto& left, auto& right) { return left.callee.begin() < right.callee.begin(); });
  const auto is_same = [](auto& left, auto& right) { return left.callee.begin() == right.callee.begin(); };
  calls.erase(std::unique(calls.begin(), calls.end(), is_same), calls.end());
  return calls;
}

}  // namespace dft::annotate
