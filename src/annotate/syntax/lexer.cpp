#include "annotate/syntax/lexer.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "annotate/syntax/text.h"

namespace dft::annotate {
namespace {

// A test of one byte, as a table.
class ByteSet {
 public:
  template <typename Test>
  constexpr explicit ByteSet(Test test) {
    for (std::size_t byte = 0; byte < members_.size(); ++byte) members_[byte] = test(byte);
  }
  bool contains(char byte) const { return members_[static_cast<unsigned char>(byte)]; }

 private:
  std::array<bool, 256> members_{};
};

constexpr ByteSet name_bytes([](std::size_t c) {
  const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c >= 0x80;
  return is_letter || (c >= '0' && c <= '9') || c == '_' || c == '$';
});

// The bytes that can end or continue a line, or end a literal.
constexpr ByteSet delimiters([](std::size_t c) {
  return c == '\n' || c == '\r' || c == '\\' || c == '"' || c == '\'';
});

constexpr std::string_view tool_comment_mark = "dft-annotate:";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_space_or_control(char c) { return static_cast<unsigned char>(c) <= ' '; }

Tok kind_of_word(std::string_view word) {
  // clang-format off
  switch (word.front()) {
    case 'b': return word == "break" ? Tok::kw_break : Tok::name;
    case 'd': return word == "do" ? Tok::kw_do : Tok::name;
    case 'e': return word == "else" ? Tok::kw_else : Tok::name;
    case 'f': return word == "for" ? Tok::kw_for : Tok::name;
    case 'g': return word == "goto" ? Tok::kw_goto : Tok::name;
    case 'i': return word == "if" ? Tok::kw_if : Tok::name;
    case 'r': return word == "return" ? Tok::kw_return : Tok::name;
    case 's': return word == "switch" ? Tok::kw_switch : Tok::name;
    case 'w': return word == "while" ? Tok::kw_while : Tok::name;
    case 'c':
      if (word == "case") return Tok::kw_case;
      return word == "continue" ? Tok::kw_continue : Tok::name;
    default: return Tok::name;
  }
  // clang-format on
}

// The kind of each byte that is a whole token whatever follows it; Tok::none for the others.
constexpr std::array<Tok, 256> separators = [] {
  std::array<Tok, 256> kinds{};
  kinds['('] = Tok::open_paren;
  kinds[')'] = Tok::close_paren;
  kinds['['] = Tok::open_bracket;
  kinds[']'] = Tok::close_bracket;
  kinds['{'] = Tok::open_brace;
  kinds['}'] = Tok::close_brace;
  kinds[';'] = Tok::semicolon;
  kinds[','] = Tok::comma;
  kinds['?'] = Tok::question;
  kinds['.'] = Tok::dot;
  return kinds;
}();

// The kind of an operator of two bytes, or Tok::none if the two are not one. ">>" is not, so that
// it can close two template argument lists.
Tok kind_of_pair(char first, char second) {
  if (first == ':') return second == ':' ? Tok::scope : Tok::none;
  if (first == '-' && second == '>') return Tok::arrow;
  const bool is_doubled = second == first && contains("<&+-|#", {&first, 1});
  return is_doubled || second == '=' ? Tok::other : Tok::none;
}

Tok kind_of_operator(char c) {
  // clang-format off
  switch (c) {
    case ':': return Tok::colon;
    case '=': return Tok::assign;
    case '<': return Tok::less;
    case '>': return Tok::greater;
    case '*': return Tok::star;
    case '&': return Tok::ampersand;
    default: return Tok::other;
  }
  // clang-format on
}

// Each read_ function starts at at_, and leaves it past what it has read. A splice is a line
// continuation: a backslash and a line break, which may stand anywhere, even within a token.
class Lexer {
 public:
  explicit Lexer(std::string_view text)
      : text_(text),
        has_tool_comments_(memmem(text.data(), text.size(), tool_comment_mark.data(),
                                  tool_comment_mark.size()) != nullptr) {}

  std::pair<Lexed, std::vector<Token>> run() {
    constexpr std::size_t bytes_per_token = 4;
    tokens_.reserve(text_.size() / bytes_per_token);
    if (starts_with(text_, byte_order_mark)) at_ = byte_order_mark.size();
    while (at_ < text_.size()) read_next();
    end_line();
    return {std::move(out_), std::move(tokens_)};
  }

 private:
  // Where a token ends, and whether a splice stands within it.
  struct Extent {
    std::size_t end = 0;
    bool is_split = false;
  };

  char peek(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
  // The text from at_.
  std::string_view up_to(std::size_t end) const { return {text_.data() + at_, end - at_}; }
  bool ends_line(std::size_t at) const {
    return peek(at) == '\n' || (peek(at) == '\r' && peek(at + 1) != '\n');
  }

  std::size_t next_delimiter(std::size_t at) const {
    const auto is_delimiter = [](char c) { return delimiters.contains(c); };
    return std::find_if(text_.begin() + at, text_.end(), is_delimiter) - text_.begin();
  }

  // Past the splices at `at`, if there are any. Compilers allow blanks after the backslash.
  std::size_t after_splices(std::size_t at) const {
    while (peek(at) == '\\') {
      std::size_t end = at + 1;
      while (!ends_line(end) && (peek(end) == ' ' || peek(end) == '\t' || peek(end) == '\r')) ++end;
      if (!ends_line(end)) break;
      at = end + 1;
    }
    return at;
  }

  // Where the splices that end at `at` begin; `at` itself if there are none.
  std::size_t before_splices(std::size_t at) const {
    while (ends_line(at - 1)) {
      const std::size_t last = text_.find_last_not_of(" \t\r", at - 2);
      if (text_[last] != '\\') break;
      at = last;
    }
    return at;
  }

  std::string without_splices(std::size_t end) const {
    std::string spelling;
    for (std::size_t at = at_; at < end; at = after_splices(at + 1)) spelling += text_[at];
    return spelling;
  }

  // The bytes from at_ whose positions pass the test, read across splices.
  template <typename Test>
  Extent extent_of_run(Test belongs) const {
    Extent extent{at_};
    while (true) {
      while (belongs(extent.end)) ++extent.end;
      const std::size_t next = after_splices(extent.end);
      if (next == extent.end || !belongs(next)) return extent;
      extent.end = next;
      extent.is_split = true;
    }
  }

  void add_to_directive(Token token) {
    Directive& directive = out_.directives.back();
    if (directive.name.empty()) {
      constexpr std::size_t usual_operands = 4;
      directive.name = token.text();
      directive.operands.reserve(usual_operands);
    } else {
      directive.operands.push_back(token);
    }
  }

  void add(Token token, std::size_t end) {
    if (in_directive_) {
      add_to_directive(token);
    } else {
      tokens_.push_back(token);
    }
    at_ = end;
    line_is_blank_ = false;
  }

  // Both add the token that begins at at_.
  void emit(Tok kind, std::size_t end) { add(Token(kind, up_to(end), at_), end); }
  void emit(Tok kind, Extent extent) {
    if (!extent.is_split) return emit(kind, extent.end);
    std::string& spelling = out_.split_spellings.emplace_front(without_splices(extent.end));
    add(Token::split(kind, spelling, at_, extent.end), extent.end);
  }

  void read_next() {
    const char c = text_[at_];
    const Tok separator = separators[static_cast<unsigned char>(c)];
    if (separator != Tok::none) return emit(separator, at_ + 1);
    if (is_space_or_control(c)) return read_space();
    if (is_digit(c)) return read_number();
    if (name_bytes.contains(c)) return read_word();
    if (c == '"' || c == '\'') return read_quoted(at_);
    if (c == '#' && line_is_blank_) return begin_directive();
    if (c == '\\' && after_splices(at_) != at_) {
      at_ = after_splices(at_);
      return;
    }
    read_operator_or_comment();
  }

  void read_space() {
    if (ends_line(at_)) end_line();
    std::size_t end = at_ + 1;
    while (end < text_.size() && (text_[end] == ' ' || text_[end] == '\t')) ++end;
    at_ = end;
  }

  void begin_directive() {
    Directive& directive = out_.directives.emplace_back();
    directive.begin = static_cast<Offset>(at_);
    directive.next_token = static_cast<TokenIndex>(tokens_.size());
    ++at_;
    in_directive_ = true;
    line_is_blank_ = false;
  }

  void end_line() {
    if (in_directive_) {
      out_.directives.back().end = static_cast<Offset>(std::min(at_ + 1, text_.size()));
    }
    in_directive_ = false;
    line_is_blank_ = true;
  }

  void read_operator_or_comment() {
    const char first = text_[at_];
    const std::size_t second = after_splices(at_ + 1);
    if (first == '/' && peek(second) == '/') return read_comment(end_of_line_comment(second + 1));
    if (first == '/' && peek(second) == '*') return read_comment(end_of_block_comment(second + 1));
    const Tok pair = kind_of_pair(first, peek(second));
    if (pair == Tok::none) return emit(kind_of_operator(first), at_ + 1);
    const bool is_split = second != at_ + 1;
    emit(pair, Extent{second + 1, is_split});
  }

  void read_word() {
    std::size_t end = at_ + 1;
    while (end < text_.size() && name_bytes.contains(text_[end])) ++end;
    if (peek(end) == '"' || peek(end) == '\\') return read_split_word_or_raw_string();
    emit(kind_of_word(up_to(end)), end);
  }

  void read_split_word_or_raw_string() {
    const Extent extent =
        extent_of_run([this](std::size_t at) { return name_bytes.contains(peek(at)); });
    const std::string word = without_splices(extent.end);
    const std::size_t next = after_splices(extent.end);
    if (peek(next) == '"' && is_one_of(word, {"R", "LR", "uR", "UR", "u8R"})) {
      return read_raw_string(next);
    }
    emit(kind_of_word(word), extent);
  }

  // Reads `0x1F`, `1.5f` and `1'000`. The sign of an exponent becomes a token of its own.
  void read_number() {
    const auto belongs = [this](std::size_t at) {
      const char c = peek(at);
      if (c == '\'') return name_bytes.contains(peek(after_splices(at + 1)));
      return name_bytes.contains(c) || c == '.';
    };
    emit(Tok::number, extent_of_run(belongs));
  }

  // A quote that its line does not close ends there, because prose in `#if 0` and `#error` has
  // such apostrophes.
  void read_quoted(std::size_t quote) {
    Extent extent{quote + 1};
    std::size_t& end = extent.end;
    bool is_escaped = false;
    while (end < text_.size() && !ends_line(end)) {
      const char c = text_[end];
      if (!delimiters.contains(c)) {
        end = next_delimiter(end);
        is_escaped = false;
      } else if (after_splices(end) != end) {
        end = after_splices(end);
        extent.is_split = true;
      } else {
        ++end;
        if (c == text_[quote] && !is_escaped) break;
        is_escaped = c == '\\' && !is_escaped;
      }
    }
    emit(text_[quote] == '"' ? Tok::string : Tok::character, extent);
  }

  // Reads `R"delimiter(...)delimiter"`.
  void read_raw_string(std::size_t quote) {
    constexpr std::size_t longest_delimiter = 16;
    const std::string_view opening = text_.substr(quote + 1, longest_delimiter + 1);
    const std::size_t open = opening.find_first_of("() \"\\\n");
    if (open == std::string_view::npos || opening[open] != '(') return read_quoted(quote);
    const std::string closing = ")" + std::string(opening.substr(0, open)) + '"';
    const std::size_t close = text_.find(closing, quote);
    emit(Tok::string, close == std::string_view::npos ? text_.size() : close + closing.size());
  }

  // It searches for the slash, which is far rarer in comments than the star.
  std::size_t end_of_block_comment(std::size_t inside) const {
    for (std::size_t slash = text_.find('/', inside); slash != std::string_view::npos;
         slash = text_.find('/', slash + 1)) {
      const std::size_t star = before_splices(slash) - 1;
      if (star >= inside && text_[star] == '*') return slash + 1;
    }
    return text_.size();
  }

  std::size_t end_of_line_comment(std::size_t inside) const {
    std::size_t end = next_delimiter(inside);
    while (end < text_.size() && !ends_line(end)) {
      end = next_delimiter(std::max(end + 1, after_splices(end)));
    }
    return end;
  }

  void read_comment(std::size_t end) {
    if (has_tool_comments_ && contains(up_to(end), tool_comment_mark)) {
      out_.tool_comments.push_back({up_to(end), static_cast<Offset>(at_)});
    }
    at_ = end;
  }

  std::string_view text_;
  bool has_tool_comments_;  // spares a search of each comment in most files
  std::size_t at_ = 0;
  bool line_is_blank_ = true;  // so far, so that a '#' begins a directive
  bool in_directive_ = false;
  Lexed out_;
  std::vector<Token> tokens_;
};

}  // namespace

std::pair<Lexed, std::vector<Token>> lex(std::string_view text) { return Lexer(text).run(); }

}  // namespace dft::annotate
