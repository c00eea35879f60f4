#include "annotate/rewrite/ways_out.h"

#include <algorithm>
#include <set>

#include "annotate/model/spans.h"
#include "annotate/rewrite/result_type.h"
#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {

namespace {

bool calls_anything(const Calls& calls) {
  const auto is_call = [](const Use& use) { return use.kind < Use::Kind::mention; };
  return calls.traits != 0 || std::any_of(calls.uses.begin(), calls.uses.end(), is_call);
}

// A macro without arguments can hide a call.
bool has_work(const Tokens& tokens, Range range, CallScanner& scanner) {
  return first_call(tokens, range) != no_index || calls_anything(scanner.of_range(tokens, range));
}

}  // namespace

bool ends_program(const Project& project, const Variant& body, Index statement,
                  CallScanner& scanner) {
  const Tokens& tokens = body.tokens;
  const Index callee =
      body[statement].effect.never_continues ? body.sole_call(statement) : no_index;
  if (!tokens.is_call(callee) || body.has_threads) return false;
  const SourceFile& file = *body.function->file;
  const Range arguments = tokens.inside(callee + 1);
  // In C++, to evaluate the argument apart would run destructors that exit() skips.
  const bool is_plain =
      !has_work(tokens, arguments, scanner) && !(file.is_cpp && tokens.contains(arguments, "("));
  if (tokens[callee].is("exit")) return is_plain || !file.is_cpp;
  // A wrapper may also jump or throw to a later END.
  const Effect& effect = body[statement].effect;
  if (effect.may_return || effect.may_goto || effect.may_break || effect.may_continue) return false;
  if (file.is_cpp && tokens.contains({0, callee}, "try")) return false;
  // Under any other name, what never returns may be the program's main loop.
  return is_plain &&
         name_has_word(tokens[callee].text(),
                       {"exit", "quit", "finish", "terminate", "shutdown"}) &&
         (project.graph().traits(scanner.of_statement(body, statement), file) &
          (exits | jumps_out)) == exits;
}

WayOut way_out_at(const Variant& body, Index statement, CallScanner& scanner) {
  if (statement == body.size()) return {&body, statement};
  if (body[statement].kind == Stmt::return_) {
    return {&body, statement, has_work(body.tokens, body[statement].expression, scanner)};
  }
  const Index callee = body.sole_call(statement);
  return {&body, statement,
          body.tokens[callee].is("exit") && !body.function->file->is_cpp &&
              has_work(body.tokens, body.tokens.inside(callee + 1), scanner)};
}

bool can_take_lines(const Project& project, const WayOut& way) {
  if (way.is_brace()) return true;
  if (!is_in_one_arm(*way.body, way.statement)) return false;
  if (!way.has_work || (*way.body)[way.statement].kind != Stmt::return_) return true;
  // In C++, a variable for the result would change which constructors run.
  const Function& function = *way.body->function;
  return !function.file->is_cpp && !result_type_of(function, project.symbols()).empty();
}

void add_to_ways_out(const Project& project, const Function& function,
                     const std::vector<WayOut>& ways, const Lines& lines, Editor& editor) {
  // Variants can differ on whether one statement has work.
  std::set<Offset> with_work;
  for (const WayOut& way : ways) {
    if (way.has_work) with_work.insert(way.offset());
  }
  const Variant* falls_off = nullptr;
  for (WayOut way : ways) {
    way.has_work = with_work.count(way.offset()) > 0;
    if (!can_take_lines(project, way)) continue;
    if (way.is_brace()) {
      falls_off = way.body;
    } else if (!way.has_work) {
      editor.before(*way.body, way.statement, lines);
    } else {
      const bool is_exit = (*way.body)[way.statement].kind != Stmt::return_;
      editor.within_return(*way.body, way.statement,
                           is_exit ? "int" : result_type_of(function, project.symbols()), lines);
    }
  }
  if (falls_off != nullptr) editor.at_end(*falls_off, lines);
}

}  // namespace dft::annotate
