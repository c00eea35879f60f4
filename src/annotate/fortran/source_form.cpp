#include "annotate/fortran/source_form.h"

#include <algorithm>
#include <cctype>

#include "annotate/syntax/text.h"
#include "annotate/syntax/words.h"
#include "support/text.h"

namespace dft::annotate::fortran {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view blanks = " \t";
// These are the columns of fixed form, counted from 0. The columns before the continuation mark
// hold a label.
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

// In the column of the continuation mark, a `#` continues a line of fixed form.
bool begins_directive(std::string_view line) {
  const std::size_t first = line.find_first_not_of(blanks);
  return first != npos && first != continuation_column && line[first] == '#';
}

// The `name` of `#include "name"` or `#include <name>`. It is empty for any other line.
std::string_view name_included_by(std::string_view line) {
  constexpr std::string_view keyword = "include";
  if (!begins_directive(line)) return {};
  const std::string_view directive = trimmed(line.substr(line.find('#') + 1));
  if (!starts_with(directive, keyword)) return {};
  const std::string_view operand = trimmed(directive.substr(keyword.size()));
  const std::size_t close = operand.find_first_of("\">", 1);
  if (!starts_with_any(operand, {"\"", "<"}) || close == npos) return {};
  return operand.substr(1, close - 1);
}

// Splits the text into lines. Those of the preprocessor come back empty, except for an #include.
std::vector<std::string_view> lines_of(std::string_view text) {
  if (starts_with(text, byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::vector<std::string_view> lines;
  bool continues_directive = false;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (ends_with(line, "\r")) line.remove_suffix(1);
    const bool is_directive = continues_directive || begins_directive(line);
    continues_directive = is_directive && ends_with(line, "\\");
    const bool is_kept = !is_directive || !name_included_by(line).empty();
    lines.push_back(is_kept ? line : std::string_view());
  }
  return lines;
}

bool is_fixed_form_comment(std::string_view line) { return line.find_first_of("cCdD*!") == 0; }

// A statement that begins in the columns of a label, or one that ends in `&`
bool needs_free_form(std::string_view line) {
  if (is_fixed_form_comment(line)) return false;
  const std::size_t first = line.find_first_not_of(' ');
  if (first < continuation_column && is_letter(line[first])) return true;
  const std::string_view code =
      trimmed(line.substr(0, std::min(line.find('!'), sequence_number_column)));
  return code.size() > 1 && ends_with(code, "&");
}

// `C comment`, `* comment`, or an `&` in the column of the continuation mark
bool suggests_fixed_form(std::string_view line) {
  if (starts_with_any(line, {"C ", "*"})) return true;
  return line.find_first_not_of(' ') == continuation_column && line[continuation_column] == '&';
}

bool is_fixed_form(const std::vector<std::string_view>& lines, const std::filesystem::path& path) {
  if (std::any_of(lines.begin(), lines.end(), needs_free_form)) return false;
  return has_fixed_form_extension(path) ||
         std::any_of(lines.begin(), lines.end(), suggests_fixed_form);
}

// Where the code begins on a line of fixed form that continues the one before; npos on any other.
std::size_t continued_code_column(std::string_view line) {
  // A tab stands for the label's columns, and a digit after it for the continuation mark.
  const std::size_t tab = line.substr(0, continuation_column + 1).find('\t');
  const std::size_t column = tab == npos ? continuation_column : tab + 1;
  if (column >= line.size() || line[column] == '0') return npos;
  const bool is_mark = tab == npos ? line[column] != ' ' : is_digit(line[column]);
  return is_mark ? column + 1 : npos;
}

// The size of the string, operator, name, number or single mark that the code begins with.
std::size_t word_size(std::string_view code) {
  if (code.front() == '"' || code.front() == '\'') {
    const std::size_t closing_quote = code.find(code.front(), 1);
    return closing_quote == npos ? code.size() : closing_quote + 1;
  }
  if (starts_with_any(code, {"::", "==", "=>", "<=", ">=", "/="})) return 2;
  if (!is_word_part(code.front())) return 1;
  return std::find_if_not(code.begin(), code.end(), is_word_part) - code.begin();
}

SourceStatement split_into_words(std::string_view code, std::size_t line) {
  SourceStatement statement;
  statement.line = line;
  for (std::string_view rest = trimmed(code); !rest.empty();) {
    const std::string_view word = rest.substr(0, word_size(rest));
    if (statement.words.empty() && is_digit(word.front())) {
      statement.label = word;
    } else {
      statement.words.push_back(is_letter(word.front()) ? to_lower(word) : std::string(word));
    }
    rest = trimmed(rest.substr(word.size()));
  }
  return statement;
}

// `!$omp declare target` or `!$acc routine seq`
bool is_offload_directive(std::string_view line) {
  const std::string_view text = trimmed(line);
  if (text.size() < 2 || text[1] != '$') return false;
  const std::string directive = to_lower(text.substr(2));
  return (starts_with(directive, "omp") && contains(directive, "declare target")) ||
         (starts_with(directive, "acc") && contains(directive, " routine"));
}

// Takes the lines of a file in order, each with its number, and joins them into statements.
class StatementJoiner {
 public:
  void add_free_line(std::string_view line, std::size_t number) {
    const std::string_view text = trimmed(line);
    if (text.empty() || text.front() == '!') return;
    if (!is_continued_) begin_statement(number);
    add_code(is_continued_ && text.front() == '&' ? text.substr(1) : line, number);
    const std::size_t last = code_.find_last_not_of(blanks);
    is_continued_ = last != npos && code_[last] == '&';
    if (is_continued_) code_.erase(last);
  }

  void add_fixed_line(std::string_view line, std::size_t number) {
    const std::size_t first = line.find_first_not_of(blanks);
    if (first == npos || is_fixed_form_comment(line)) return;
    if (line[first] == '!' && first != continuation_column) return;
    // Compilers can be told to read wider lines, so only what looks like a card's sequence number
    // is cut off.
    if (line.size() == card_width && is_digit(line.back())) {
      line = line.substr(0, sequence_number_column);
    }
    const std::size_t code_column = continued_code_column(line);
    if (code_column == npos) {
      begin_statement(number);
      add_code(line, number);
    } else {
      add_code(line.substr(code_column), number);
    }
  }

  void add_offload_directive(std::size_t number) {
    begin_statement(number);
    statements_.push_back({number, {}, {std::string(offload_directive)}});
  }

  void add_include(std::string_view name, std::size_t number) {
    if (is_continued_) return;
    begin_statement(number);
    statements_.push_back({number, {}, {"include", '"' + std::string(name) + '"'}});
  }

  std::vector<SourceStatement> finish() && {
    begin_statement(0);
    return std::move(statements_);
  }

 private:
  void add_code(std::string_view text, std::size_t number) {
    for (const char letter : text) {
      if (quote_ == 0 && letter == '!') return;
      if (quote_ == 0 && letter == ';') {
        begin_statement(number);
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

  // Ends the statement so far, and begins one on the line of that number.
  void begin_statement(std::size_t number) {
    SourceStatement statement = split_into_words(code_, line_);
    if (!statement.words.empty()) statements_.push_back(std::move(statement));
    code_.clear();
    quote_ = 0;
    line_ = number;
  }

  std::vector<SourceStatement> statements_;
  std::string code_;
  std::size_t line_ = 0;
  // The quote that opened the string in which `code_` ends, or 0.
  char quote_ = 0;
  bool is_continued_ = false;
};

}  // namespace

bool SourceStatement::is_name(WordIndex at) const {
  return at < size() && is_letter(words[at].front());
}

WordIndex SourceStatement::after(WordIndex at) const {
  int depth = 0;
  for (; at < size(); ++at) {
    if (is_one_of(words[at], {"(", "["})) ++depth;
    if (is_one_of(words[at], {")", "]"})) --depth;
    if (depth <= 0) return at + 1;
  }
  return size();
}

WordIndex SourceStatement::find(std::string_view word, WordIndex first) const {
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
    const std::string_view included = name_included_by(lines[index]);
    if (!included.empty()) {
      joiner.add_include(included, index + 1);
    } else if (is_offload_directive(lines[index])) {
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
