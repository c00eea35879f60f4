#include "annotate/compile/added_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "annotate/rewrite/edits.h"
#include "annotate/syntax/lexer.h"

namespace dft::annotate {
namespace {

// The markers are directives of our own, which never reach the compiler.
constexpr std::string_view begin_marker = "dftkit_begin";
constexpr std::string_view end_marker = "dftkit_end";

// Takes the directives of a text in order. It writes a #line after each block of added lines, and
// again after each #else or #endif at which the compiler may have skipped that #line.
class Renumberer {
 public:
  explicit Renumberer(const Text& text) : text_(text), edits_(text) {}

  void read(const Directive& directive) {
    if (directive.name == begin_marker) {
      begin_block(directive);
    } else if (directive.name == end_marker) {
      end_block(directive);
    } else if (block_depth_ == 0) {
      read_users_directive(directive);
    }
  }

  std::string finish() const { return edits_.apply(); }

 private:
  std::ptrdiff_t line_after(const Directive& directive) const {
    return static_cast<std::ptrdiff_t>(text_.line_of(directive.end - 1)) + 1;
  }

  std::string line_directive_after(const Directive& directive) const {
    return fmt::format("#line {}\n", line_after(directive) + shift_);
  }

  void begin_block(const Directive& marker) {
    if (block_depth_ == 0) block_line_ = line_after(marker) - 1;
    ++block_depth_;
    edits_.replace(marker.begin, marker.end, "");
  }

  void end_block(const Directive& marker) {
    --block_depth_;
    if (block_depth_ > 0) {
      edits_.replace(marker.begin, marker.end, "");
      return;
    }
    shift_ -= line_after(marker) - block_line_;
    shifted_depth_ = std::max(shifted_depth_, if_depth_);
    edits_.replace(marker.begin, marker.end, line_directive_after(marker));
  }

  void read_users_directive(const Directive& directive) {
    if (directive.name == "line" && !directive.operands.empty()) {
      // #line 70
      const std::string number(directive.operands.front().text());
      shift_ = std::strtol(number.c_str(), nullptr, 10) - line_after(directive);
    } else if (directive.opens_group()) {
      ++if_depth_;
    } else if (directive.continues_group() || directive.closes_group()) {
      const bool has_line_break = text_.line_begin(directive.end) == directive.end;
      if (if_depth_ <= shifted_depth_ && has_line_break) {
        edits_.insert(directive.end, line_directive_after(directive));
      }
    }
    if (directive.closes_group()) {
      --if_depth_;
      shifted_depth_ = std::min(shifted_depth_, if_depth_);
    }
  }

  const Text& text_;
  Edits edits_;
  // What must be added to the number of a line of this text to give its number in the original.
  std::ptrdiff_t shift_ = 0;
  // Blocks nest, since a later pass can add lines among those of an earlier one.
  int block_depth_ = 0;
  // The first line of the outermost open block.
  std::ptrdiff_t block_line_ = 0;
  int if_depth_ = 0;
  // The open #if groups down to this depth hold one of our #line directives.
  int shifted_depth_ = 0;
};

// Where each outermost block of added lines begins and ends, with its markers.
using AddedBlocks = std::vector<std::pair<Offset, Offset>>;

AddedBlocks added_blocks_in(const Lexed& lexed) {
  AddedBlocks blocks;
  int depth = 0;
  for (const Directive& directive : lexed.directives) {
    if (directive.name == begin_marker) {
      if (depth == 0) blocks.emplace_back(directive.begin, directive.end);
      ++depth;
    } else if (directive.name == end_marker && depth > 0) {
      --depth;
      blocks.back().second = directive.end;
    }
  }
  return blocks;
}

bool is_added(const AddedBlocks& blocks, Offset offset) {
  return std::any_of(blocks.begin(), blocks.end(), [offset](const auto& block) {
    return offset >= block.first && offset < block.second;
  });
}

// The `module;` that may open a module unit. The range is empty if the file begins otherwise.
Range global_module_fragment(const Tokens& tokens) {
  const bool has_fragment = tokens[0].is("module") && tokens[1].is(Tok::semicolon);
  return has_fragment ? Range{0, 2} : Range{};
}

// `module name` or `export module name`
bool is_module_declaration(const Tokens& tokens, TokenIndex first) {
  const TokenIndex keyword = tokens[first].is("export") ? first + 1 : first;
  return tokens[keyword].is("module") && tokens[keyword + 1].is(Tok::name);
}

bool has_users_include_before(Offset offset, const Lexed& lexed, const AddedBlocks& added) {
  return std::any_of(lexed.directives.begin(), lexed.directives.end(), [&](const Directive& each) {
    return each.name == "include" && each.begin < offset && !is_added(added, each.begin);
  });
}

}  // namespace

std::string as_added_lines(std::string_view block) {
  return fmt::format("#{}\n{}#{}\n", begin_marker, block, end_marker);
}

std::string renumber_lines(std::string edited) {
  const Text text(std::move(edited));
  const Lexed lexed = lex(text.bytes()).first;
  Renumberer renumberer(text);
  for (const Directive& directive : lexed.directives) renumberer.read(directive);
  return renumberer.finish();
}

std::optional<ModuleUnit> as_module_unit(const std::string& annotated,
                                         const std::string& header_path) {
  if (!contains(annotated, "module")) return std::nullopt;
  const Text text(annotated);
  const auto [lexed, all_tokens] = lex(text.bytes());
  const AddedBlocks added = added_blocks_in(lexed);
  std::vector<Token> users_tokens;
  for (const Token& token : all_tokens) {
    if (!is_added(added, token.begin())) users_tokens.push_back(token);
  }
  const Tokens tokens(std::move(users_tokens));

  const Range fragment = global_module_fragment(tokens);
  const TokenIndex declaration = fragment.last;
  if (!is_module_declaration(tokens, declaration)) return std::nullopt;
  // In older code, a header may have declared a type named `module`.
  if (has_users_include_before(tokens.begin()->begin(), lexed, added)) return std::nullopt;

  ModuleUnit unit;
  Edits edits(text);
  for (TokenIndex at = fragment.first; at < fragment.last; ++at) {
    edits.replace(tokens[at].begin(), tokens[at].end(), "");
  }
  edits.insert(std::max(text.start(), text.line_begin(tokens[declaration].begin())),
               as_added_lines(fmt::format("#include \"{}\"\n", header_path)));
  for (const auto& [begin, end] : added) {
    unit.header += text.between(begin, end);
    edits.replace(begin, end, "");
  }
  unit.header = renumber_lines(unit.header);
  unit.text = edits.apply();
  return unit;
}

}  // namespace dft::annotate
