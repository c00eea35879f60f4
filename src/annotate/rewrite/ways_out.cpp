#include "annotate/rewrite/ways_out.h"

#include <algorithm>
#include <map>
#include <set>

#include "annotate/rewrite/result_type.h"
#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {

bool ends_program(const Project& project, const Variant& body, Index statement, CallScanner& scanner) {
  const Index callee = body[statement].effect.never_continues ? body.sole_call(statement) : no_index;
  if (!body.tokens.is_call(callee) || body.has_threads) return false;
  if (body.tokens[callee].is("exit")) return true;
  // Under any other name, what never returns may be the program's main loop.
  return name_has_word(body.tokens[callee].text(), {"exit", "quit", "finish", "terminate", "shutdown"}) &&
         first_call(body.tokens, body.tokens.inside(callee + 1)) == no_index &&
         (project.graph().traits(scanner.of_statement(body, statement), *body.function->file) & (exits | jumps_out)) ==
             exits;
}

WayOut way_out_at(const Variant& body, Index statement, CallScanner& scanner) {
  if (statement == body.size()) return {&body, statement};
  if (body[statement].kind != Stmt::return_) {
    return {&body, statement, first_call(body.tokens, body.tokens.inside(body.sole_call(statement) + 1)) != no_index};
  }
  if (first_call(body.tokens, body[statement].expression) != no_index) return {&body, statement, true};
  // A macro without arguments can hide a call.
  const Calls calls = scanner.of_statement(body, statement);
  const auto is_call = [](const Use& use) { return use.kind < Use::Kind::mention; };
  return {&body, statement, calls.traits != 0 || std::any_of(calls.uses.begin(), calls.uses.end(), is_call)};
}

bool add_to_ways_out(const Project& project, const Function& function, const std::vector<WayOut>& ways,
                     const Lines& lines, Editor& editor) {
  std::set<Offset> with_work;
  const Variant* falls_off = nullptr;
  for (const auto& [body, statement, has_work] : ways) {
    if (statement == body->size()) {
      falls_off = body;
      continue;
    }
    if (!editor.can_wrap(*body, statement)) return false;
    if (has_work && (*body)[statement].kind == Stmt::return_) with_work.insert(body->begin_of(statement));
  }
  const std::string type = with_work.empty() ? "" : result_type_of(function, project.symbols());
  if (!with_work.empty() && type.empty()) return false;

  for (const auto& [body, statement, has_work] : ways) {
    if (statement == body->size()) continue;
    if (with_work.count(body->begin_of(statement)) > 0) {
      editor.within_return(*body, statement, type, lines);
    } else {
      has_work ? editor.within_return(*body, statement, "int", lines) : editor.before(*body, statement, lines);
    }
  }
  if (falls_off != nullptr) editor.at_end(*falls_off, lines);
  return true;
}

}  // namespace dft::annotate
