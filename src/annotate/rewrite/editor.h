// Adds statements to a file in the file's own style, with braces where they become necessary.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "annotate/project/source_file.h"
#include "annotate/rewrite/edits.h"

namespace dft::annotate {

// Each is one line of code.
using Lines = std::vector<std::string>;

constexpr std::string_view result_variable = "dftkit_result";

class Editor {
 public:
  explicit Editor(const SourceFile& file) : file_(file), text_(file.text()), edits_(file.text()) {}

  // A request that several variants repeat for one statement counts once.
  void before(const Variant& body, StatementIndex statement, const Lines& lines);
  void after(const Variant& body, StatementIndex statement, const Lines& lines);
  // Evaluates a return's expression, then runs `lines`, then returns. `type` is that of the result,
  // or "void". It does the same for the argument of exit().
  void within_return(const Variant& body, StatementIndex statement, const std::string& type,
                     const Lines& lines);
  void at_start(const Variant& body, const Lines& lines);
  void at_end(const Variant& body, const Lines& lines);
  // `line` is the start of a line between two statements of the function's outer block.
  void at_line(const Variant& body, Offset line, const Lines& lines);
  // Text that has its own indentation, with "\n" for each line break.
  void add_block(Offset line, std::string_view block);

  bool empty() const { return edits_.empty() && sites_.empty() && closings_.empty(); }
  // Where the first and the last statement were added.
  Offset first_change() const { return first_change_; }
  Offset last_change() const { return last_change_; }
  std::string finish();
  // After finish(); see Edits.
  std::vector<std::size_t> original_lines() const { return edits_.original_lines(); }

 private:
  struct Site {
    const Variant* body = nullptr;
    StatementIndex statement = 0;
    bool needs_braces = false;
    Lines before;
    Lines after;
    std::string result_type;
  };

  Site& site_of(const Variant& body, StatementIndex statement);
  void note_change(Offset offset);
  void keep_result(Site& site);
  void keep_status(Site& site);
  void render_plain(const Site& site);
  void render_braced(const Site& site);
  std::string as_lines(const Lines& lines, std::string_view indentation, Offset near) const;

  const SourceFile& file_;
  const Text& text_;
  Edits edits_;
  std::map<Offset, Site> sites_;
  std::vector<std::pair<Offset, std::string>>
      closings_;  // they go after whatever else is added at their offset
  Offset first_change_ = UINT32_MAX;
  Offset last_change_ = 0;
  bool breaks_before_braces_ = false;
};

}  // namespace dft::annotate
