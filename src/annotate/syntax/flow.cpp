#include "annotate/syntax/flow.h"

#include <unordered_map>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Matches `while (1)` and `for (first; ; step)`.
bool is_always_true(const Tokens& tokens, Range condition) {
  const TokenIndex semicolon = tokens.find_outside_brackets(condition, Tok::semicolon);
  if (semicolon != no_index) return tokens[semicolon + 1].is(Tok::semicolon);
  return condition.size() == 1 && is_one_of(tokens[condition.first].text(), {"1", "true", "TRUE"});
}

// Matches `while (0)`.
bool is_always_false(const Tokens& tokens, Range condition) {
  return condition.size() == 1 &&
         is_one_of(tokens[condition.first].text(), {"0", "false", "FALSE"});
}

}  // namespace

Flow::Flow(const Body& body)
    : end_(body.size()),
      any_label_(end_ + 1),
      first_edge_(any_label_ + 1, no_index),
      has_default_(end_) {
  edges_.reserve(2 * first_edge_.size());
  link(body, 0, {end_, no_index, no_index, no_index});
  link_gotos(body);
}

void Flow::connect(StatementIndex from, StatementIndex to) {
  if (from == no_index || to == no_index) return;
  edges_.push_back({to, first_edge_[from]});
  first_edge_[from] = static_cast<EdgeIndex>(edges_.size() - 1);
}

// Adds the edges from a statement, and from all the statements within it.
void Flow::link(const Body& body, StatementIndex node, Targets targets) {
  const Statement& statement = body[node];
  link_jumps(statement, node, targets);
  switch (statement.kind) {
    case Stmt::block:
      link_block(body, node, targets);
      break;
    case Stmt::branch: {
      link_alternatives(body, node, targets);
      const bool has_else = body[statement.child].next != no_index;
      if (!has_else) connect(node, targets.next);
      break;
    }
    case Stmt::try_block:
      link_alternatives(body, node, targets);
      break;
    case Stmt::macro_head:
      link_macro_head(body, node, targets);
      break;
    case Stmt::loop:
      link_alternatives(body, node, {node, targets.next, node, targets.enclosing_switch});
      if (!is_always_true(body.tokens, statement.expression)) connect(node, targets.next);
      break;
    case Stmt::do_loop:
      link_do_loop(body, node, targets);
      break;
    case Stmt::switch_:
      link(body, statement.child, {targets.next, targets.next, targets.on_continue, node});
      if (!has_default_[node]) connect(node, targets.next);
      break;
    case Stmt::default_label:
    case Stmt::case_label:
    case Stmt::label:
      link_label(body, node, targets);
      break;
    case Stmt::expression:
    case Stmt::annotation:
      if (!statement.effect.never_continues) connect(node, targets.next);
      break;
    default:
      break;
  }
}

// Links a break or a continue, and any jump that a macro hides in the statement's expression.
void Flow::link_jumps(const Statement& statement, StatementIndex node, Targets targets) {
  const Effect& effect = statement.effect;
  if (effect.may_enter_case) connect(targets.enclosing_switch, node);
  if (effect.may_goto) connect(node, any_label_);
  if (effect.may_break || statement.kind == Stmt::break_) {
    connect(node, targets.on_break);
    if (targets.on_break == no_index) outer_break_ = true;
  }
  if (effect.may_continue || statement.kind == Stmt::continue_) {
    connect(node, targets.on_continue);
    if (targets.on_continue == no_index) outer_continue_ = true;
  }
}

void Flow::link_block(const Body& body, StatementIndex node, Targets targets) {
  const StatementIndex first = body[node].child;
  connect(node, first == no_index ? targets.next : first);
  for (StatementIndex child = first; child != no_index; child = body[child].next) {
    Targets inner = targets;
    if (body[child].next != no_index) inner.next = body[child].next;
    link(body, child, inner);
  }
}

// Control goes from the node to any one of its children.
void Flow::link_alternatives(const Body& body, StatementIndex node, Targets targets) {
  for (StatementIndex child = body[node].child; child != no_index; child = body[child].next) {
    connect(node, child);
    link(body, child, targets);
  }
}

// `MACRO(x) statement` may or may not be a loop. An edge past the statement is safe either way, but
// there is no edge back, which would make one END look like two.
void Flow::link_macro_head(const Body& body, StatementIndex node, Targets targets) {
  link_alternatives(body, node,
                    {targets.next, targets.next, targets.next, targets.enclosing_switch});
  connect(node, targets.next);
  if (body.tokens.contains(body[node].tokens, "break")) connect(node, targets.on_break);
}

void Flow::link_do_loop(const Body& body, StatementIndex node, Targets targets) {
  const StatementIndex loop_body = body[node].child;
  const StatementIndex test = body[loop_body].next;
  connect(node, loop_body);
  link(body, loop_body, {test, targets.next, test, targets.enclosing_switch});
  if (!is_always_false(body.tokens, body[test].expression)) connect(test, loop_body);
  if (!is_always_true(body.tokens, body[test].expression)) connect(test, targets.next);
}

void Flow::link_label(const Body& body, StatementIndex node, Targets targets) {
  const Statement& label = body[node];
  if (label.kind != Stmt::label && targets.enclosing_switch != no_index) {
    connect(targets.enclosing_switch, node);
    if (label.kind == Stmt::default_label) has_default_[targets.enclosing_switch] = true;
  }
  if (label.child == no_index) {
    connect(node, targets.next);
  } else {
    link_alternatives(body, node, targets);
  }
}

void Flow::link_gotos(const Body& body) {
  std::unordered_map<std::string_view, StatementIndex> labels;
  for (StatementIndex node = 0; node < end_; ++node) {
    if (body[node].kind != Stmt::label) continue;
    labels.emplace(body.tokens[body[node].expression.first].text(), node);
    connect(any_label_, node);
  }
  for (StatementIndex node = 0; node < end_; ++node) {
    if (body[node].kind != Stmt::goto_) continue;
    const auto label = labels.find(body.tokens[body[node].expression.first].text());
    connect(node, label == labels.end() ? any_label_ : label->second);
  }
}

}  // namespace dft::annotate
