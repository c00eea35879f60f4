// Tokens of unpreprocessed C and C++, and runs of them with their brackets paired.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace dft::annotate {

using Offset = std::uint32_t;          // of a byte in a file
using TokenIndex = std::uint32_t;      // in a run of Tokens
using StatementIndex = std::uint32_t;  // in a Body, and so in its control-flow graph
// Stands for "none" in every kind of index.
constexpr std::uint32_t no_index = UINT32_MAX;

constexpr std::size_t max_file_size = (1U << 25) - 1;
constexpr std::size_t max_nesting = 1000;

// clang-format off
enum class Tok : std::uint8_t {
  none, name, number, string, character, other,
  open_paren, open_bracket, open_brace, close_paren, close_bracket, close_brace,
  semicolon, colon, scope, comma, assign, less, greater, arrow, dot, star, ampersand, question,
  // Keywords that only a statement can begin with. Every other keyword is a name.
  kw_if, kw_else, kw_for, kw_while, kw_do, kw_switch, kw_case,
  kw_return, kw_goto, kw_break, kw_continue,
};
// clang-format on

class Token {
 public:
  Token() : Token(Tok::none, "", 0) {}
  Token(Tok kind, std::string_view text, Offset offset)
      : spelling_(text.data()),
        offset_(offset),
        size_(text.size()),
        kind_(static_cast<std::uint8_t>(kind)),
        is_split_(0) {}
  // One that a line continuation splits. To keep tokens small, its end is stored after `spelling`,
  // which must stay.
  static Token split(Tok kind, std::string& spelling, Offset begin, Offset end);

  Tok kind() const { return static_cast<Tok>(kind_); }
  std::string_view text() const { return {spelling_, size_}; }
  Offset begin() const { return offset_; }
  Offset end() const {
    Offset end = offset_ + size_;
    if (is_split_ != 0) std::memcpy(&end, spelling_ + size_, sizeof end);
    return end;
  }

  bool is(Tok other) const { return kind() == other; }
  bool is(std::string_view word) const { return same_word(text(), word); }
  bool opens() const { return kind() >= Tok::open_paren && kind() <= Tok::open_brace; }
  bool closes() const { return kind() >= Tok::close_paren && kind() <= Tok::close_brace; }
  bool is_control() const { return kind() >= Tok::kw_if; }
  bool selects_member() const { return is(Tok::dot) || is(Tok::arrow); }

 private:
  const char* spelling_;
  Offset offset_;
  std::uint32_t size_ : 25;
  std::uint32_t kind_ : 6;
  std::uint32_t is_split_ : 1;
};

// Token indices [first, last).
struct Range {
  TokenIndex first = 0;
  TokenIndex last = 0;

  TokenIndex size() const { return last - first; }
  bool empty() const { return first >= last; }
};

// Cheap to copy and to slice: the tokens themselves are shared.
class Tokens {
 public:
  Tokens() = default;
  explicit Tokens(std::vector<Token> tokens);

  // Any index is valid: outside the run there are only Tok::none tokens, so parsers may look around
  // freely.
  const Token& operator[](TokenIndex at) const { return at < size_ ? tokens_[at] : nothing; }
  TokenIndex size() const { return size_; }
  const Token* begin() const { return tokens_; }
  const Token* end() const { return tokens_ + size_; }
  // The bracket that pairs with the one at `at`; `at` itself for any other token, or if there is
  // none.
  TokenIndex partner(TokenIndex at) const { return at < size_ ? at + to_partner_[at] : at; }
  // The next token, or the one after the group that `at` opens.
  TokenIndex after(TokenIndex at) const { return ((*this)[at].opens() ? partner(at) : at) + 1; }
  Range inside(TokenIndex open) const {
    return {open + 1, partner(open) > open ? partner(open) : open + 1};
  }
  bool is_call(TokenIndex at) const {
    return (*this)[at].is(Tok::name) && (*this)[at + 1].is(Tok::open_paren);
  }

  TokenIndex first_unpaired() const { return first_unpaired_; }
  TokenIndex first_too_deep() const { return first_too_deep_; }

  // The range must not cut through a pair of brackets.
  Tokens slice(Range range) const;
  // The same, without keeping the rest alive.
  Tokens copy(Range range) const { return Tokens({tokens_ + range.first, tokens_ + range.last}); }
  std::vector<Range> split_at_commas(Range range) const;
  TokenIndex find(Range range, std::string_view word) const;
  TokenIndex find_outside_brackets(Range range, Tok kind) const;
  bool contains(Range range, std::string_view word) const { return find(range, word) != no_index; }
  // The tokens' text, with one space wherever the source has a gap.
  std::string spell(Range range) const;

 private:
  struct Storage {
    std::vector<Token> tokens;
    std::vector<TokenIndex> to_partner;  // modulo 2^32
  };

  static const Token nothing;
  std::shared_ptr<const Storage> storage_;
  const Token* tokens_ = nullptr;
  const TokenIndex* to_partner_ = nullptr;
  TokenIndex size_ = 0;
  TokenIndex first_unpaired_ = no_index;
  TokenIndex first_too_deep_ = no_index;
};

}  // namespace dft::annotate
