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
  const auto storage =
      std::make_shared<Storage>(Storage{std::move(tokens), std::vector<TokenIndex>(size_)});
  storage_ = storage;
  tokens_ = storage->tokens.data();
  to_partner_ = storage->to_partner.data();
  std::vector<TokenIndex> open;
  const auto unpaired = [this](TokenIndex at) { first_unpaired_ = std::min(first_unpaired_, at); };
  for (TokenIndex at = 0; at < size(); ++at) {
    const Token& token = tokens_[at];
    if (token.opens()) {
      open.push_back(at);
      if (open.size() > max_nesting) first_too_deep_ = std::min(first_too_deep_, at);
    } else if (token.closes()) {
      // Braces outrank the other brackets, so that one stray parenthesis spoils one function only.
      while (token.is(Tok::close_brace) && !open.empty() &&
             !tokens_[open.back()].is(Tok::open_brace)) {
        unpaired(open.back());
        open.pop_back();
      }
      if (open.empty() || !pairs_with(tokens_[open.back()], token)) {
        unpaired(at);
        continue;
      }
      storage->to_partner[at] = open.back() - at;
      storage->to_partner[open.back()] = at - open.back();
      open.pop_back();
    }
  }
  if (!open.empty()) unpaired(open.front());
}

Tokens Tokens::slice(Range range) const {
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
  for (TokenIndex at = range.first; at < range.last; ++at) {
    if ((*this)[at].is(word)) return at;
  }
  return no_index;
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
    if (at > range.first && (*this)[at - 1].end() != (*this)[at].begin()) text += ' ';
    text += (*this)[at].text();
  }
  return text;
}

}  // namespace dft::annotate
