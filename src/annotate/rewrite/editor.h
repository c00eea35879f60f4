// Adds statements to a file in the file's own style, with braces where they become necessary.
//
// Requests are collected for each statement, and turned into text only by finish(), because one
// #if configuration may need braces where another does not. Indentation, line breaks and the place
// of an opening brace follow the code nearby. Nothing that is already there is laid out afresh.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "annotate/project/source_file.h"
#include "annotate/rewrite/edits.h"

namespace dft::annotate {

// Each string is one line of code, without its indentation and its line break.
using Lines = std::vector<std::string>;

// Holds a function's result while the lines before its return run.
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
  // These add the first or the last statements of the function's body.
  void at_start(const Variant& body, const Lines& lines);
  void at_end(const Variant& body, const Lines& lines);
  // `line` is the start of a line between two statements of the function's outer block.
  void at_line(const Variant& body, Offset line, const Lines& lines);
  // Adds text that has its own indentation, with "\n" for each line break.
  void add_block(Offset line, std::string_view block);

  bool empty() const { return edits_.empty() && sites_.empty() && closings_.empty(); }
  // Where the first and the last statement were added.
  Offset first_change() const { return first_change_; }
  Offset last_change() const { return last_change_; }
  // Returns the edited text. Call it once.
  std::string finish();
  // Valid after finish(); see Edits::original_lines().
  std::vector<std::size_t> original_lines() const { return edits_.original_lines(); }

 private:
  // A statement, and what is to be added around it.
  struct Site {
    const Variant* body = nullptr;
    StatementIndex statement = 0;
    bool needs_braces = false;
    Lines before;
    Lines after;
    // It is empty unless within_return() has been asked for.
    std::string result_type;

    Offset begin() const { return body->begin_of(statement); }
    Offset end() const { return body->end_of(statement); }
  };

  Site& site_of(const Variant& body, StatementIndex statement);
  void note_change(Offset offset);
  void split_return(Site& site);
  void split_exit(Site& site);
  void render_plain(const Site& site);
  void render_braced(const Site& site);
  void render_braced_on_lines(const Site& site, bool shares_line);
  // The line break is that of the line at `near`.
  std::string as_lines(const Lines& lines, std::string_view indentation, Offset near) const;

  const SourceFile& file_;
  const Text& text_;
  Edits edits_;
  // The key is the offset at which the statement begins.
  std::map<Offset, Site> sites_;
  // The texts from at_end(), which must follow whatever else is added at their offset.
  std::vector<std::pair<Offset, std::string>> closings_;
  Offset first_change_ = UINT32_MAX;
  Offset last_change_ = 0;
  bool breaks_before_braces_ = false;
};

}  // namespace dft::annotate
