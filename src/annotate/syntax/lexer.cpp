#include "annotate/syntax/lexer.h"

#include <array>
#include <cstring>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

constexpr std::array<bool, 256> name_bytes = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 256; ++c) {
    table[c] =
        (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' || c >= 0x80;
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
  bool ends_line(std::size_t at) const { return peek(at) == '\n' || (peek(at) == '\r' && peek(at + 1) != '\n'); }

  // Past the line continuation at `at`, if there is one. Compilers allow blanks after the backslash.
  std::size_t skip_splice(std::size_t at) const {
    if (peek(at) != '\\') return at;
    std::size_t end = at + 1;
    while (!ends_line(end) && (peek(end) == ' ' || peek(end) == '\t' || peek(end) == '\r')) ++end;
    return ends_line(end) ? end + 1 : at;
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
    } else if (c == '/' && (peek(at_ + 1) == '/' || peek(at_ + 1) == '*')) {
      comment();
    } else if (c == '\\' && skip_splice(at_) != at_) {
      at_ = skip_splice(at_);
    } else if (c == '#' && line_is_blank_) {
      out_.directives.push_back({{}, {}, static_cast<Offset>(at_++), 0, static_cast<Index>(tokens_.size())});
      in_directive_ = true;
      line_is_blank_ = false;
    } else {
      const auto [kind, size] = punctuator(c, peek(at_ + 1));
      emit(kind, at_ + size);
    }
  }

  void end_line() {
    if (in_directive_) out_.directives.back().end = static_cast<Offset>(std::min(at_ + 1, text_.size()));
    in_directive_ = false;
    line_is_blank_ = true;
  }

  void emit(Tok kind, std::size_t end) { emit(kind, end, text_.substr(at_, end - at_)); }
  void emit(Tok kind, std::size_t end, std::string_view spelling) {
    if (!in_directive_) {
      const Token token(kind, spelling, at_);
      tokens_.push_back(token);
    } else if (Directive& directive = out_.directives.back(); directive.name.empty()) {
      directive.name = spelling;
      directive.operands.reserve(4);
    } else {
      directive.operands.emplace_back(kind, spelling, at_);
    }
    at_ = std::min(end, text_.size());
    line_is_blank_ = false;
  }

  std::size_t end_of_name(std::size_t at) const {
    while (at < text_.size() && is_name_byte(text_[at])) ++at;
    return at;
  }

  void word() {
    std::size_t end = end_of_name(at_);
    std::string_view spelling = text_.substr(at_, end - at_);
    if (peek(end) == '"' && is_one_of(spelling, {"R", "LR", "uR", "UR", "u8R"})) return raw_string(end);
    if (peek(end) == '\\' && is_name_byte(peek(skip_splice(end)))) {
      std::string& joined = out_.joined_names.emplace_front(spelling);
      for (std::size_t part = skip_splice(end); is_name_byte(peek(part)); part = skip_splice(end)) {
        end = end_of_name(part);
        joined += text_.substr(part, end - part);
      }
      spelling = joined;
    }
    emit(kind_of_word(spelling), end, spelling);
  }

  void number() {
    std::size_t end = at_;
    while (is_name_byte(peek(end)) || peek(end) == '.' || (peek(end) == '\'' && is_name_byte(peek(end + 1)))) ++end;
    emit(Tok::number, end);
  }

  // A quote that its line does not close ends there: prose in `#if 0` and `#error` has such apostrophes.
  void quoted(std::size_t quote) {
    std::size_t end = quote + 1;
    for (bool escaped = false; end < text_.size() && !ends_line(end);) {
      if (skip_splice(end) != end) {
        end = skip_splice(end);
        continue;
      }
      const char c = text_[end++];
      if (c == text_[quote] && !escaped) break;
      escaped = c == '\\' && !escaped;
    }
    emit(text_[quote] == '"' ? Tok::string : Tok::character, end);
  }

  void raw_string(std::size_t quote) {
    constexpr std::size_t longest_delimiter = 16;
    const std::size_t size = text_.substr(quote + 1, longest_delimiter + 1).find_first_of("() \"\\\n");
    if (size == std::string_view::npos || peek(quote + 1 + size) != '(') return quoted(quote);
    const std::string closing = ")" + std::string(text_.substr(quote + 1, size)) + '"';
    emit(Tok::string, std::min(text_.find(closing, quote), text_.size()) + closing.size());
  }

  // Slashes are far rarer in comments than stars.
  std::size_t end_of_block_comment() const {
    std::size_t slash = text_.find('/', at_ + 3);
    while (slash != std::string_view::npos && text_[slash - 1] != '*') slash = text_.find('/', slash + 1);
    return slash == std::string_view::npos ? text_.size() : slash + 1;
  }

  std::size_t end_of_line_comment() const {
    std::size_t end = at_ + 2;
    while (true) {
      while (end < text_.size() && !line_bytes[static_cast<unsigned char>(text_[end])]) ++end;
      if (end == text_.size() || ends_line(end)) return end;
      end = std::max(end + 1, skip_splice(end));
    }
  }

  void comment() {
    const std::size_t end = text_[at_ + 1] == '*' ? end_of_block_comment() : end_of_line_comment();
    const std::string_view body = text_.substr(at_, end - at_);
    if (has_tool_comments_ && contains(body, tool_name)) out_.tool_comments.push_back({body, static_cast<Offset>(at_)});
    at_ = end;
  }

  std::string_view text_;
  bool has_tool_comments_ = memmem(text_.data(), text_.size(), tool_name.data(), tool_name.size()) != nullptr;
  std::size_t at_ = 0;
  bool line_is_blank_ = true;
  bool in_directive_ = false;
  Lexed out_;
  std::vector<Token> tokens_;
};

}  // namespace

[[gnu::flatten]] std::pair<Lexed, std::vector<Token>> lex(std::string_view text) { return Lexer(text).run(); }

}  // namespace dft::annotate
