// Finds the functions that a piece of code calls or mentions, which are the edges of the call
// graph.
//
// It reads the tokens from left to right and looks each name up in the project's symbols. The body
// of a project's macro is read where the macro is used, without substituting its arguments.
//
// It has no types. So it leaves out calls that have no name in the text, such as those of operators
// and conversions, and it knows the class of an object only from a declaration in the same
// function.
#pragma once

#include <unordered_set>
#include <vector>

#include "annotate/project/symbols.h"

namespace dft::annotate {

struct NameUse {
  enum class Kind : std::uint8_t {
    call,
    method_call,     // of the class `owner`, or of an unknown one if that is empty
    construction,    // of an object of the class `symbol`, by a declaration or make_unique
    pointer_call,    // through `field`, or through a variable if that is empty
    mention,         // its address is taken, or a C++ object of it is made
    stored,          // its address goes into `field`
    signal_handler,  // its address goes to signal() or the like
    exit_handler,    // its address goes to atexit() or the like
  };
  static constexpr std::uint16_t no_count = UINT16_MAX;

  Kind kind = Kind::call;
  bool in_loop = false;
  std::uint16_t arguments = 0;     // how many a pointer_call has
  const Symbol* symbol = nullptr;  // null for a pointer_call
  std::string_view field{};
  std::string_view owner{};
  const Symbol* passed_to = nullptr;  // the function that takes a mention as its argument
  // The use is under an `if` with no `else`, or after an `if` in a macro. That is where a program
  // flushes a buffer or handles an error.
  bool is_rare = false;

  bool is_call_by_name() const { return kind == Kind::call || kind == Kind::method_call; }
  // Whether the use itself runs code, rather than only naming it.
  bool runs_code() const {
    return is_call_by_name() || kind == Kind::construction || kind == Kind::pointer_call;
  }
};

struct NameUses {
  std::vector<NameUse> uses;
  Traits traits = 0;  // of the library functions and DFTracer macros that it calls itself
};

// Scans code of one file. A scanner can be used for any number of scans, by one thread.
class UseScanner {
 public:
  UseScanner(const Symbols& symbols, const SourceFile& file) : symbols_(symbols), file_(file) {}

  NameUses of_range(const Tokens& tokens, Range range);
  NameUses of_statement(const Body& body, StatementIndex statement);
  NameUses of_function(const Function& function);

 private:
  void scan_variant(const Variant& variant);
  void scan_statement(const Body& body, StatementIndex statement);
  void scan(const Tokens& tokens, Range range);
  void scan_macro(const Macro& macro);
  void expand(const Symbol& symbol);
  void add_call(const Tokens& tokens, TokenIndex name, const Symbol* symbol);
  void add_member_call(const Tokens& tokens, TokenIndex name, const Symbol* symbol);
  void add_cpp_call(const Tokens& tokens, TokenIndex name, const Symbol& symbol);
  void add_call_of_expression(const Tokens& tokens, Range range, TokenIndex close);
  void add_pointer_call(std::uint16_t arguments, std::string_view field = {});
  void add_mention(const Tokens& tokens, Range range, TokenIndex name, const Symbol& symbol);
  void add_class_mention(const Tokens& tokens, Range range, TokenIndex name, const Symbol& symbol);
  void add(NameUse use);
  NameUses finish_scan();

  const Symbols& symbols_;
  const SourceFile& file_;
  NameUses found_;
  std::string_view owner_;  // the class or namespace of the function that is being scanned
  bool in_loop_ = false;
  bool is_rare_ = false;
  std::size_t macro_depth_ = 0;
  std::unordered_set<std::size_t> expanded_;  // see expansion_key()
};

}  // namespace dft::annotate
