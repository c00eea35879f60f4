#include "annotate/syntax/lexer.h"

#include <array>
#include <cstring>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

constexpr std::array<bool, 256> name_bytes = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 256; ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               c == '_' || c == '$' || c >= 0x80;
  }
  return table;
}();

// Those that can end a line, or continue it.
constexpr std::array<bool, 256> line_bytes = [] {
  std::array<bool, 256> table{};
  table['\n'] = table['\r'] = table['\\'] = true;
  return table;
}();

constexpr std::string_view tool_name = "dft-annotate:";

bool is_name_byte(char c) { return name_bytes[static_cast<unsigned char>(c)]; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

Tok kind_of_word(std::string_view word) {
  const auto if_is = [word](std::string_view keyword, Tok kind, Tok otherwise = Tok::name) {
    return word == keyword ? kind : otherwise;
  };
  // clang-format off
  switch (word.front()) {
    case 'b': return if_is("break", Tok::kw_break);
    case 'c': return if_is("case", Tok::kw_case, if_is("continue", Tok::kw_continue));
    case 'd': return if_is("do", Tok::kw_do);
    case 'e': return if_is("else", Tok::kw_else);
    case 'f': return if_is("for", Tok::kw_for);
    case 'g': return if_is("goto", Tok::kw_goto);
    case 'i': return if_is("if", Tok::kw_if);
    case 'r': return if_is("return", Tok::kw_return);
    case 's': return if_is("switch", Tok::kw_switch);
    case 'w': return if_is("while", Tok::kw_while);
    default: return Tok::name;
  }
  // clang-format on
}

struct Punctuator {
  Tok kind;
  std::size_t size = 1;
};

// '>' always stands alone unless '=' follows, so that ">>" closes two template argument lists.
Punctuator punctuator(char c, char next) {
  const Punctuator pair{Tok::other, 2};
  // clang-format off
  switch (c) {
    case '(': return {Tok::open_paren};
    case ')': return {Tok::close_paren};
    case '[': return {Tok::open_bracket};
    case ']': return {Tok::close_bracket};
    case '{': return {Tok::open_brace};
    case '}': return {Tok::close_brace};
    case ';': return {Tok::semicolon};
    case ',': return {Tok::comma};
    case '?': return {Tok::question};
    case '.': return {Tok::dot};
    case ':': return next == ':' ? Punctuator{Tok::scope, 2} : Punctuator{Tok::colon};
    case '=': return next == '=' ? pair : Punctuator{Tok::assign};
    case '>': return next == '=' ? pair : Punctuator{Tok::greater};
    case '*': return next == '=' ? pair : Punctuator{Tok::star};
    case '<': return next == '=' || next == c ? pair : Punctuator{Tok::less};
    case '&': return next == '=' || next == c ? pair : Punctuator{Tok::ampersand};
    case '-': if (next == '>') return {Tok::arrow, 2}; [[fallthrough]];
    case '+': case '|': case '#': return next == '=' || next == c ? pair : Punctuator{Tok::other};
    default: return next == '=' ? pair : Punctuator{Tok::other};
  }
  // clang-format on
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  std::pair<Lexed, std::vector<Token>> run() {
    tokens_.reserve(text_.size() / 6);
    if (starts_with(text_, "\xEF\xBB\xBF")) at_ = 3;
    while (at_ < text_.size()) step();
    end_line();
    return {std::move(out_), std::move(tokens_)};
  }

 private:
  char peek(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
  bool ends_line(std::size_t at) const {
    return peek(at) == '\n' || (peek(at) == '\r' && peek(at + 1) != '\n');
  }

  // Past the line continuations at `at`, if there are any. Compilers allow blanks after the
  // backslash.
  std::size_t skip_splices(std::size_t at) const {
    while (peek(at) == '\\') {
      std::size_t end = at + 1;
      while (!ends_line(end) && (peek(end) == ' ' || peek(end) == '\t' || peek(end) == '\r')) ++end;
      if (!ends_line(end)) break;
      at = end + 1;
    }
    return at;
  }

  void step() {
    const char c = text_[at_];
    if (static_cast<unsigned char>(c) <= ' ') {
      if (ends_line(at_)) end_line();
      for (++at_; peek(at_) == ' ' || peek(at_) == '\t';) ++at_;
    } else if (is_name_byte(c)) {
      is_digit(c) ? number() : word();
    } else if (c == '"' || c == '\'') {
      quoted(at_);
    } else if (c == '\\' && skip_splices(at_) != at_) {
      at_ = skip_splices(at_);
    } else if (c == '#' && line_is_blank_) {
      out_.directives.push_back(
          {{}, {}, static_cast<Offset>(at_++), 0, static_cast<TokenIndex>(tokens_.size())});
      in_directive_ = true;
      line_is_blank_ = false;
    } else {
      const std::size_t second = skip_splices(at_ + 1);
      if (c == '/' && (peek(second) == '/' || peek(second) == '*')) return comment(second);
      const auto [kind, size] = punctuator(c, peek(second));
      size == 2 ? emit(kind, second + 1, second != at_ + 1) : emit(kind, at_ + 1);
    }
  }

  void end_line() {
    if (in_directive_)
      out_.directives.back().end = static_cast<Offset>(std::min(at_ + 1, text_.size()));
    in_directive_ = false;
    line_is_blank_ = true;
  }

  std::string joined(std::size_t end) const {
    std::string spelling;
    for (std::size_t at = at_; at < end; at = skip_splices(at + 1)) spelling += text_[at];
    return spelling;
  }

  [[gnu::noinline]] Token split_token(Tok kind, std::size_t end) {
    std::string& spelling = out_.split_spellings.emplace_front(joined(end));
    return Token::split(kind == Tok::name ? kind_of_word(spelling) : kind, spelling, at_, end);
  }

  void emit(Tok kind, std::size_t end, bool is_split = false) {
    const Token token =
        is_split ? split_token(kind, end) : Token(kind, text_.substr(at_, end - at_), at_);
    if (!in_directive_) {
      tokens_.push_back(token);
    } else if (Directive& directive = out_.directives.back(); directive.name.empty()) {
      directive.name = token.text();
      directive.operands.reserve(4);
    } else {
      directive.operands.push_back(token);
    }
    at_ = std::min(end, text_.size());
    line_is_blank_ = false;
  }

  // The end of the bytes from at_ that pass the test, and whether a line continuation stands among
  // them.
  template <typename Test>
  std::pair<std::size_t, bool> end_of_run(Test belongs) const {
    std::size_t end = at_;
    for (bool is_split = false;; is_split = true) {
      while (belongs(end)) ++end;
      const std::size_t next = skip_splices(end);
      if (next == end || !belongs(next)) return {end, is_split};
      end = next;
    }
  }

  void word() {
    std::size_t end = at_;
    while (end < text_.size() && is_name_byte(text_[end])) ++end;
    peek(end) == '"' || peek(end) == '\\' ? unusual_word()
                                          : emit(kind_of_word({&text_[at_], end - at_}), end);
  }

  // One that may be split, or open a raw string.
  [[gnu::noinline]] void unusual_word() {
    const auto [end, is_split] =
        end_of_run([this](std::size_t at) { return is_name_byte(peek(at)); });
    const std::size_t next = skip_splices(end);
    if (peek(next) == '"' && is_one_of(joined(end), {"R", "LR", "uR", "UR", "u8R"}))
      return raw_string(next);
    emit(is_split ? Tok::name : kind_of_word(text_.substr(at_, end - at_)), end, is_split);
  }

  void number() {
    const auto [end, is_split] = end_of_run([this](std::size_t at) {
      return is_name_byte(peek(at)) || peek(at) == '.' ||
             (peek(at) == '\'' && is_name_byte(peek(skip_splices(at + 1))));
    });
    emit(Tok::number, end, is_split);
  }

  // A quote that its line does not close ends there: prose in `#if 0` and `#error` has such
  // apostrophes.
  void quoted(std::size_t quote) {
    std::size_t end = quote + 1;
    bool is_split = false;
    for (bool escaped = false; end < text_.size() && !ends_line(end);) {
      if (skip_splices(end) != end) {
        end = skip_splices(end);
        is_split = true;
        continue;
      }
      const char c = text_[end++];
      if (c == text_[quote] && !escaped) break;
      escaped = c == '\\' && !escaped;
    }
    emit(text_[quote] == '"' ? Tok::string : Tok::character, end, is_split);
  }

  void raw_string(std::size_t quote) {
    constexpr std::size_t longest_delimiter = 16;
    const std::size_t size =
        text_.substr(quote + 1, longest_delimiter + 1).find_first_of("() \"\\\n");
    if (size == std::string_view::npos || peek(quote + 1 + size) != '(') return quoted(quote);
    const std::string closing = ")" + std::string(text_.substr(quote + 1, size)) + '"';
    emit(Tok::string, std::min(text_.find(closing, quote), text_.size()) + closing.size());
  }

  // Where the line continuations that end at `at` begin; `at` itself if there are none.
  std::size_t before_splices(std::size_t at) const {
    while (ends_line(at - 1)) {
      const std::size_t last = text_.find_last_not_of(" \t\r", at - 2);
      if (text_[last] != '\\') break;
      at = last;
    }
    return at;
  }

  // Slashes are far rarer in comments than stars.
  std::size_t end_of_block_comment(std::size_t inside) const {
    for (std::size_t slash = text_.find('/', inside); slash != std::string_view::npos;
         slash = text_.find('/', slash + 1)) {
      const std::size_t star = before_splices(slash) - 1;
      if (star >= inside && text_[star] == '*') return slash + 1;
    }
    return text_.size();
  }

  std::size_t end_of_line_comment(std::size_t end) const {
    while (true) {
      while (end < text_.size() && !line_bytes[static_cast<unsigned char>(text_[end])]) ++end;
      if (end == text_.size() || ends_line(end)) return end;
      end = std::max(end + 1, skip_splices(end));
    }
  }

  // `second` is the place of the opener's second character.
  void comment(std::size_t second) {
    const std::size_t end =
        text_[second] == '*' ? end_of_block_comment(second + 1) : end_of_line_comment(second + 1);
    const std::string_view body = text_.substr(at_, end - at_);
    if (has_tool_comments_ && contains(body, tool_name))
      out_.tool_comments.push_back({body, static_cast<Offset>(at_)});
    at_ = end;
  }

  std::string_view text_;
  bool has_tool_comments_ =
      memmem(text_.data(), text_.size(), tool_name.data(), tool_name.size()) != nullptr;
  std::size_t at_ = 0;
  bool line_is_blank_ = true;
  bool in_directive_ = false;
  Lexed out_;
  std::vector<Token> tokens_;
};

}  // namespace

[[gnu::flatten]] std::pair<Lexed, std::vector<Token>> lex(std::string_view text) {
  return Lexer(text).run();
}

}  // namespace dft::annotate
