#include "annotate/fortran/source_form.h"

#include <algorithm>
#include <cctype>

#include "annotate/syntax/words.h"
#include "support/text.h"

namespace dft::annotate::fortran {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view blanks = " \t";
// In fixed form, counted from 0. The columns before the continuation mark hold a label.
constexpr std::size_t continuation_column = 5;
constexpr std::size_t sequence_number_column = 72;
constexpr std::size_t card_width = 80;

bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_word_part(char letter) {
  return is_letter(letter) || is_digit(letter) || letter == '_' || letter == '$';
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool has_fixed_form_extension(const std::filesystem::path& path) {
  return is_one_of(to_lower(path.extension().native()), {".f", ".for", ".ftn", ".fpp", ".f77"});
}

// Preprocessor lines come back empty.
std::vector<std::string_view> lines_of(std::string_view text) {
  if (starts_with(text, "\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  bool continues_directive = false;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (ends_with(line, "\r")) line.remove_suffix(1);
    const std::size_t first = line.find_first_not_of(blanks);
    const bool is_directive = continues_directive ||
                              (first != npos && first != continuation_column && line[first] == '#');
    continues_directive = is_directive && ends_with(line, "\\");
    lines.push_back(is_directive ? std::string_view() : line);
  }
  return lines;
}

bool is_fixed_form_comment(std::string_view line) { return line.find_first_of("cCdD*!") == 0; }

bool is_fixed_form(const std::vector<std::string_view>& lines, const std::filesystem::path& path) {
  bool seems_fixed = has_fixed_form_extension(path);
  for (const std::string_view line : lines) {
    if (is_fixed_form_comment(line)) {
      seems_fixed |= starts_with_any(line, {"C ", "*"});
      continue;
    }
    const std::size_t first = line.find_first_not_of(' ');
    const std::string_view code =
        trimmed(line.substr(0, std::min(line.find('!'), sequence_number_column)));
    if (first < continuation_column && is_letter(line[first])) return false;
    if (code.size() > 1 && ends_with(code, "&")) return false;
    seems_fixed |= first == continuation_column && line[first] == '&';
  }
  return seems_fixed;
}

// !$omp declare target, or !$acc routine seq
bool is_offload_directive(std::string_view line) {
  const std::string_view text = trimmed(line);
  if (text.size() < 2 || text[1] != '$') return false;
  const std::string directive = to_lower(text.substr(2));
  return (starts_with(directive, "omp") && contains(directive, "declare target")) ||
         (starts_with(directive, "acc") && contains(directive, " routine"));
}

class StatementJoiner {
 public:
  void add_free_line(std::string_view line, std::size_t number) {
    const std::string_view text = trimmed(line);
    if (text.empty() || text.front() == '!') return;
    if (!is_continued_) start(number);
    add_code(is_continued_ && text.front() == '&' ? text.substr(1) : line, number);
    const std::size_t last = code_.find_last_not_of(blanks);
    is_continued_ = last != npos && code_[last] == '&';
    if (is_continued_) code_.erase(last);
  }

  void add_fixed_line(std::string_view line, std::size_t number) {
    const std::size_t first = line.find_first_not_of(blanks);
    if (first == npos || is_fixed_form_comment(line) ||
        (line[first] == '!' && first != continuation_column))
      return;
    // Compilers can be told to read wider lines, so only what looks like a card's sequence number
    // is cut off.
    if (line.size() == card_width && is_digit(line.back()))
      line = line.substr(0, sequence_number_column);
    // A tab stands for the label's columns, and a digit after it for the continuation mark.
    const std::size_t tab = line.substr(0, continuation_column + 1).find('\t');
    const std::size_t mark = tab == npos ? continuation_column : tab + 1;
    const char letter = mark < line.size() ? line[mark] : ' ';
    const bool continues = letter != '0' && (tab == npos ? letter != ' ' : is_digit(letter));
    if (!continues) start(number);
    add_code(continues ? line.substr(mark + 1) : line, number);
  }

  void add_offload_directive(std::size_t number) {
    start(number);
    statements_.push_back({number, {}, {std::string(offload_directive)}});
  }

  std::vector<SourceStatement> finish() && {
    start(0);
    return std::move(statements_);
  }

 private:
  void add_code(std::string_view text, std::size_t number) {
    for (const char letter : text) {
      if (quote_ == 0 && letter == '!') return;
      if (quote_ == 0 && letter == ';') {
        start(number);
        continue;
      }
      code_.push_back(letter);
      if (letter == quote_) {
        quote_ = 0;
      } else if (quote_ == 0 && (letter == '"' || letter == '\'')) {
        quote_ = letter;
      }
    }
  }

  static std::size_t word_size(std::string_view code) {
    if (code.front() == '"' || code.front() == '\'')
      return std::min(code.find(code.front(), 1), code.size() - 1) + 1;
    if (starts_with_any(code, {"::", "==", "=>", "<=", ">=", "/="})) return 2;
    return std::max<std::size_t>(
        1, std::find_if_not(code.begin(), code.end(), is_word_part) - code.begin());
  }

  // Ends the statement so far.
  void start(std::size_t number) {
    SourceStatement statement{line_, {}, {}};
    for (std::string_view rest = trimmed(code_); !rest.empty();) {
      const std::string_view word = rest.substr(0, word_size(rest));
      if (statement.words.empty() && is_digit(word.front())) {
        statement.label = word;
      } else {
        statement.words.push_back(is_letter(word.front()) ? to_lower(word) : std::string(word));
      }
      rest = trimmed(rest.substr(word.size()));
    }
    if (!statement.words.empty()) statements_.push_back(std::move(statement));
    code_.clear();
    quote_ = 0;
    line_ = number;
  }

  std::vector<SourceStatement> statements_;
  std::string code_;
  std::size_t line_ = 0;
  char quote_ = 0;  // of the string that `code_` ends in
  bool is_continued_ = false;
};

}  // namespace

bool SourceStatement::is_name(std::size_t index) const {
  return index < size() && is_letter(words[index].front());
}

std::size_t SourceStatement::after(std::size_t index) const {
  int depth = 0;
  for (; index < size(); ++index) {
    if (is_one_of(words[index], {"(", "["})) ++depth;
    if (is_one_of(words[index], {")", "]"})) --depth;
    if (depth <= 0) return index + 1;
  }
  return size();
}

std::size_t SourceStatement::find(std::string_view word, std::size_t first) const {
  while (first < size() && words[first] != word) first = after(first);
  return std::min(first, size());
}

bool is_fortran_name(const std::filesystem::path& path) {
  return has_fixed_form_extension(path) ||
         is_one_of(to_lower(path.extension().native()), {".f90", ".f95", ".f03", ".f08", ".f18"});
}

std::vector<SourceStatement> statements_of(std::string_view text,
                                           const std::filesystem::path& path) {
  const std::vector<std::string_view> lines = lines_of(text);
  const bool is_fixed = is_fixed_form(lines, path);
  StatementJoiner joiner;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (is_offload_directive(lines[index])) {
      joiner.add_offload_directive(index + 1);
    } else if (is_fixed) {
      joiner.add_fixed_line(lines[index], index + 1);
    } else {
      joiner.add_free_line(lines[index], index + 1);
    }
  }
  return std::move(joiner).finish();
}

}  // namespace dft::annotate::fortran
