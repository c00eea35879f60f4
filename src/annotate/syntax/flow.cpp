#include "annotate/syntax/flow.h"

#include <unordered_map>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool is_always_true(const Tokens& tokens, Range condition) {
  const TokenIndex semicolon = tokens.find_outside_brackets(condition, Tok::semicolon);
  if (semicolon != no_index) return tokens[semicolon + 1].is(Tok::semicolon);
  return condition.size() == 1 && is_one_of(tokens[condition.first].text(), {"1", "true", "TRUE"});
}

bool is_always_false(const Tokens& tokens, Range condition) {
  return condition.size() == 1 &&
         is_one_of(tokens[condition.first].text(), {"0", "false", "FALSE"});
}

}  // namespace

Flow::Flow(const Body& body)
    : end_(body.size()), any_label_(end_ + 1), first_edge_(end_ + 2, no_index), has_default_(end_) {
  edges_.reserve(2 * first_edge_.size());
  link(body, 0, {end_, no_index, no_index, no_index});
  link_gotos(body);
}

void Flow::connect(StatementIndex from, StatementIndex to) {
  if (from == no_index || to == no_index) return;
  edges_.push_back({to, first_edge_[from]});
  first_edge_[from] = static_cast<EdgeIndex>(edges_.size() - 1);
}

void Flow::link_hidden_jumps(const Effect& effect, StatementIndex node, const Targets& targets) {
  if (effect.may_enter_case) connect(targets.selection, node);
  if (effect.may_goto) connect(node, any_label_);
  if (effect.may_break) connect(node, targets.on_break);
  if (effect.may_continue) connect(node, targets.on_continue);
  outer_break_ |= effect.may_break && targets.on_break == no_index;
  outer_continue_ |= effect.may_continue && targets.on_continue == no_index;
}

void Flow::link(const Body& body, StatementIndex node, Targets targets) {
  const Statement& statement = body[node];
  const StatementIndex child = statement.child;
  Effect effect = statement.effect;
  effect.may_break |= statement.kind == Stmt::break_;
  effect.may_continue |= statement.kind == Stmt::continue_;
  link_hidden_jumps(effect, node, targets);

  const auto link_alternatives = [&](Targets inner) {
    for (StatementIndex each = child; each != no_index; each = body[each].next) {
      connect(node, each);
      link(body, each, inner);
    }
  };
  switch (statement.kind) {
    case Stmt::block:
      connect(node, child == no_index ? targets.next : child);
      for (StatementIndex each = child; each != no_index; each = body[each].next) {
        Targets inner = targets;
        if (body[each].next != no_index) inner.next = body[each].next;
        link(body, each, inner);
      }
      break;
    case Stmt::branch:
      link_alternatives(targets);
      if (body[child].next == no_index) connect(node, targets.next);
      break;
    case Stmt::try_block:
      link_alternatives(targets);
      break;
    case Stmt::macro_head:
      // Whether it is a loop is unknown. A way round it is safe; a way back would make one END look
      // like two.
      link_alternatives({targets.next, targets.next, targets.next, targets.selection});
      connect(node, targets.next);
      if (body.tokens.contains(statement.tokens, "break")) connect(node, targets.on_break);
      break;
    case Stmt::loop:
      link_alternatives({node, targets.next, node, targets.selection});
      if (!is_always_true(body.tokens, statement.expression)) connect(node, targets.next);
      break;
    case Stmt::do_loop: {
      const StatementIndex test = body[child].next;
      connect(node, child);
      link(body, child, {test, targets.next, test, targets.selection});
      if (!is_always_false(body.tokens, body[test].expression)) connect(test, child);
      if (!is_always_true(body.tokens, body[test].expression)) connect(test, targets.next);
      break;
    }
    case Stmt::selection:
      link(body, child, {targets.next, targets.next, targets.on_continue, node});
      if (!has_default_[node]) connect(node, targets.next);
      break;
    case Stmt::default_label:
      if (targets.selection != no_index) has_default_[targets.selection] = true;
      [[fallthrough]];
    case Stmt::case_label:
      connect(targets.selection, node);
      [[fallthrough]];
    case Stmt::label:
      child == no_index ? connect(node, targets.next) : link_alternatives(targets);
      break;
    case Stmt::expression:
    case Stmt::annotation:
      if (!effect.never_continues) connect(node, targets.next);
      break;
    default:
      break;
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
