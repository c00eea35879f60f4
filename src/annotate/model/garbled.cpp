#include "annotate/model/garbled.h"

#include <algorithm>
#include <set>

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
  const auto is_lost = [](const Token& command) {
    return starts_with_any(command.text(), {"F_OFD_", "F_GET_", "F_SET_"}) ||
           is_one_of(command.text(), {"F_SETPIPE_SZ", "F_SETLEASE", "F_NOTIFY", "F_SETSIG", "F_ADD_SEALS",
                                      "F_GETOWN_EX", "F_SETOWN_EX"});
  };
  return parts.size() == 3 && std::any_of(&tokens[parts[1].first], &tokens[parts[1].last], is_lost)
             ? "drops the argument of this command"
             : "";
}

// The names that the function has used as variables so far, as a pointer to a mock would be.
using Variables = std::set<std::string_view>;

// Not a method, a declaration, or something of the project's own.
bool calls_libc(const Variant& body, Index callee, const Symbols& symbols, const Variables& variables) {
  const Tokens& tokens = body.tokens;
  const Token& before = tokens[callee - 1];
  const bool is_qualified = before.is(Tok::scope);
  if (before.selects_member() || before.is(Tok::name) || (is_qualified && tokens[callee - 2].is(Tok::name)))
    return false;
  if (!is_qualified && variables.count(tokens[callee].text()) > 0) return false;
  const Symbol* symbol = symbols.find(tokens[callee].text());
  if (symbol == nullptr) return true;
  const bool may_be_method = !is_qualified && !body.owner.empty();
  const auto is_meant = [&](const Function* function) { return may_be_method || function->owner.empty(); };
  return symbol->macros.empty() && !symbol->is_variable && !(may_be_method && symbol->is_declared) &&
         std::none_of(symbol->functions.begin(), symbol->functions.end(), is_meant);
}

}  // namespace

std::vector<GarbledCall> garbled_calls(const SourceFile& file, const Symbols& symbols) {
  std::vector<GarbledCall> calls;
  if (!file.may_garble_calls) return calls;
  for (const Function& function : file.functions) {
    for (const Variant& body : function.variants) {
      Variables variables;
      for (Index at = body.head.parameters; at < body.tokens.size(); ++at) {
        const std::string_view word = body.tokens[at].text();
        if (!may_be_garbled(word)) continue;
        if (!body.tokens.is_call(at) && !body.tokens[at - 1].selects_member()) variables.insert(word);
        const std::string_view loss = body.tokens.is_call(at) ? loss_of_call(body.tokens, at) : "";
        if (!loss.empty() && calls_libc(body, at, symbols, variables)) calls.push_back({body.tokens[at], loss});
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
