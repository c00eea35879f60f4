// Tokens of unpreprocessed C and C++, and runs of them with their brackets paired.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace dft::annotate {

// The position of a byte in a file.
using Offset = std::uint32_t;
// The position of a token in a run of Tokens.
using TokenIndex = std::uint32_t;
// The position of a statement in a Body, which is also its node in the control-flow graph.
using StatementIndex = std::uint32_t;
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

// A token points into the text that it was read from. Tokens are most of a project's memory, so
// each is packed into 16 bytes.
class Token {
 public:
  constexpr Token() : Token(Tok::none, "", 0) {}
  constexpr Token(Tok kind, std::string_view text, Offset offset)
      : spelling_(text.data()),
        kind_(static_cast<std::uint8_t>(kind)),
        is_split_(0),
        offset_(offset),
        size_(text.size()) {}
  // Makes a token that a line continuation splits, and whose text is thus shorter than its extent.
  // `spelling` is that text. It must outlive the token, because `end` is stored behind it.
  static Token split(Tok kind, std::string& spelling, Offset begin, Offset end);

  Tok kind() const { return static_cast<Tok>(kind_); }
  std::string_view text() const { return {spelling_, static_cast<std::size_t>(size_)}; }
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
  bool is_brace() const { return is(Tok::open_brace) || is(Tok::close_brace); }
  // Whether it is one of the kw_ keywords.
  bool is_control() const { return kind() >= Tok::kw_if; }
  bool selects_member() const { return is(Tok::dot) || is(Tok::arrow); }

 private:
  const char* spelling_;
  std::uint64_t kind_ : 8;
  std::uint64_t is_split_ : 1;
  std::uint64_t offset_ : 27;
  std::uint64_t size_ : 28;
};

// The tokens from `first` up to, but without, `last`.
struct Range {
  TokenIndex first = 0;
  TokenIndex last = 0;

  TokenIndex size() const { return last - first; }
  bool empty() const { return first >= last; }
};

// A run of tokens with its brackets paired. It is cheap to copy and to slice, because the tokens
// themselves are shared.
class Tokens {
 public:
  Tokens() = default;
  explicit Tokens(std::vector<Token> tokens);

  // Any index is valid, even one that has wrapped below zero. Outside the run there are only
  // Tok::none tokens, so parsers may look around freely.
  const Token& operator[](TokenIndex at) const { return at < size_ ? tokens_[at] : nothing; }
  TokenIndex size() const { return size_; }
  const Token* begin() const { return tokens_; }
  const Token* end() const { return tokens_ + size_; }
  // The bracket that pairs with the one at `at`; `at` itself for any other token, or if there is
  // none.
  TokenIndex partner(TokenIndex at) const { return at < size_ ? at + to_partner_[at] : at; }
  // The next token, or the one after the group that `at` opens.
  TokenIndex after(TokenIndex at) const { return ((*this)[at].opens() ? partner(at) : at) + 1; }
  // The tokens between a bracket and its partner.
  Range inside(TokenIndex open) const { return {open + 1, std::max(partner(open), open + 1)}; }
  // Matches `name(`.
  bool is_call(TokenIndex at) const {
    return (*this)[at].is(Tok::name) && (*this)[at + 1].is(Tok::open_paren);
  }
  // Past `name(...)`, or past `name` if it has no arguments.
  TokenIndex after_call(TokenIndex name) const {
    return is_call(name) ? after(name + 1) : name + 1;
  }

  // The first bracket without a partner, or no_index.
  TokenIndex first_unpaired() const { return first_unpaired_; }
  // The first bracket that is nested more than max_nesting deep, or no_index.
  TokenIndex first_too_deep() const { return first_too_deep_; }

  // The range must not cut through a pair of brackets.
  Tokens slice(Range range) const;
  // Like slice(), but it does not keep the other tokens alive.
  Tokens copy(Range range) const { return Tokens({tokens_ + range.first, tokens_ + range.last}); }
  std::vector<Range> split_at_commas(Range range) const;
  // Both give the first match, or no_index.
  TokenIndex find(Range range, std::string_view word) const;
  TokenIndex find_outside_brackets(Range range, Tok kind) const;
  bool contains(Range range, std::string_view word) const { return find(range, word) != no_index; }
  // The tokens' text, with one space wherever the source has a gap.
  std::string spell(Range range) const;

 private:
  struct Storage {
    std::vector<Token> tokens;
    // Distances and not indices, so that they hold in a slice too.
    std::vector<std::int32_t> to_partner;
  };

  void pair_brackets(Storage& storage);

  static const Token nothing;
  std::shared_ptr<const Storage> storage_;
  const Token* tokens_ = nullptr;
  const std::int32_t* to_partner_ = nullptr;
  TokenIndex size_ = 0;
  TokenIndex first_unpaired_ = no_index;
  TokenIndex first_too_deep_ = no_index;
};

}  // namespace dft::annotate
