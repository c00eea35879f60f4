#include "annotate/syntax/token.h"

#include <algorithm>

namespace dft::annotate {
namespace {

bool pairs_with(const Token& open, const Token& close) {
  constexpr int distance = static_cast<int>(Tok::close_paren) - static_cast<int>(Tok::open_paren);
  return static_cast<int>(close.kind()) - static_cast<int>(open.kind()) == distance;
}

}  // namespace

const Token Tokens::nothing;

Token Token::split(Tok kind, std::string& spelling, Offset begin, Offset end) {
  const std::size_t size = spelling.size();
  spelling.resize(size + sizeof end);
  std::memcpy(&spelling[size], &end, sizeof end);
  Token token(kind, {spelling.data(), size}, begin);
  token.is_split_ = 1;
  return token;
}

Tokens::Tokens(std::vector<Token> tokens) : size_(static_cast<TokenIndex>(tokens.size())) {
  if (tokens.empty()) return;
  auto storage = std::make_shared<Storage>();
  storage->tokens = std::move(tokens);
  storage->to_partner.resize(size_);
  pair_brackets(*storage);
  tokens_ = storage->tokens.data();
  to_partner_ = storage->to_partner.data();
  storage_ = std::move(storage);
}

void Tokens::pair_brackets(Storage& storage) {
  const Token* const first = storage.tokens.data();
  const auto index_of = [first](const Token* token) {
    return static_cast<TokenIndex>(token - first);
  };
  const auto note_unpaired = [&](const Token* bracket) {
    first_unpaired_ = std::min(first_unpaired_, index_of(bracket));
  };
  constexpr std::size_t usual_depth = 16;
  std::vector<const Token*> open;
  open.reserve(usual_depth);
  for (const Token& token : storage.tokens) {
    if (!token.opens() && !token.closes()) continue;
    if (token.opens()) {
      open.push_back(&token);
      if (open.size() > max_nesting) first_too_deep_ = std::min(first_too_deep_, index_of(&token));
      continue;
    }
    // Braces outrank the other brackets, so that a stray parenthesis harms one function only.
    while (token.is(Tok::close_brace) && !open.empty() && !open.back()->is(Tok::open_brace)) {
      note_unpaired(open.back());
      open.pop_back();
    }
    if (open.empty() || !pairs_with(*open.back(), token)) {
      note_unpaired(&token);
      continue;
    }
    const auto distance = static_cast<std::int32_t>(&token - open.back());
    storage.to_partner[index_of(open.back())] = distance;
    storage.to_partner[index_of(&token)] = -distance;
    open.pop_back();
  }
  if (!open.empty()) note_unpaired(open.front());
}

Tokens Tokens::slice(Range range) const {
  // The part must find out which of its own brackets are unpaired.
  if (first_unpaired_ != no_index) return copy(range);
  Tokens part = *this;
  part.tokens_ += range.first;
  part.to_partner_ += range.first;
  part.size_ = range.size();
  return part;
}

std::vector<Range> Tokens::split_at_commas(Range range) const {
  std::vector<Range> parts;
  while (!range.empty()) {
    const TokenIndex comma = std::min(find_outside_brackets(range, Tok::comma), range.last);
    parts.push_back({range.first, comma});
    range.first = comma + 1;
  }
  return parts;
}

TokenIndex Tokens::find(Range range, std::string_view word) const {
  range.last = std::min(range.last, size_);
  if (range.empty()) return no_index;
  const Token* const last = tokens_ + range.last;
  const Token* const found = std::find_if(tokens_ + range.first, last,
                                          [word](const Token& token) { return token.is(word); });
  return found == last ? no_index : static_cast<TokenIndex>(found - tokens_);
}

TokenIndex Tokens::find_outside_brackets(Range range, Tok kind) const {
  for (TokenIndex at = range.first; at < range.last; at = after(at)) {
    if ((*this)[at].is(kind)) return at;
  }
  return no_index;
}

std::string Tokens::spell(Range range) const {
  std::string text;
  for (TokenIndex at = range.first; at < range.last; ++at) {
    const bool follows_gap = at > range.first && (*this)[at - 1].end() != (*this)[at].begin();
    if (follows_gap) text += ' ';
    text += (*this)[at].text();
  }
  return text;
}

}  // namespace dft::annotate
