// The functions that a piece of code calls or mentions, looking through the project's macros.
#pragma once

#include <unordered_set>
#include <vector>

#include "annotate/project/symbols.h"

namespace dft::annotate {

struct NameUse {
  enum class Kind : std::uint8_t {
    call,
    method_call,   // of the class `owner`, or of an unknown one if that is empty
    construction,  // of an object of the class `symbol`, by a declaration or make_unique
    pointer_call,  // through `field`, or through a variable if that is empty
    mention,       // its address is taken, or a C++ object of it is made
    stored,        // its address goes into `field`
    signal_handler,
    exit_handler,
  };
  static constexpr std::uint16_t no_count = UINT16_MAX;

  Kind kind = Kind::call;
  bool in_loop = false;
  std::uint16_t arguments = 0;
  const Symbol* symbol = nullptr;
  std::string_view field{};
  std::string_view owner{};
  const Symbol* passed_to = nullptr;
  bool is_rare = false;  // under an `if` with no `else`, or after an `if` in a macro, as a flush or
                         // an error is
};

struct NameUses {
  std::vector<NameUse> uses;
  Traits traits = 0;  // of the library functions and DFTracer macros that it calls itself
};

class UseScanner {
 public:
  UseScanner(const Symbols& symbols, const SourceFile& file) : symbols_(symbols), file_(file) {}

  NameUses of_range(const Tokens& tokens, Range range);
  NameUses of_statement(const Body& body, StatementIndex statement);
  NameUses of_function(const Function& function);

 private:
  void scan_statement(const Body& body, StatementIndex statement);
  void scan(const Tokens& tokens, Range range);
  void add_call(const Tokens& tokens, TokenIndex name, const Symbol* symbol);
  bool add_cpp_call(const Tokens& tokens, TokenIndex name, const Symbol& symbol);
  void add_pointer_call(const Tokens& tokens, TokenIndex open, std::string_view field,
                        bool may_be_method = false);
  void add_mention(const Tokens& tokens, Range range, TokenIndex name, const Symbol& symbol);
  void expand(const Symbol& symbol);
  void add(NameUse use);
  NameUses take();

  const Symbols& symbols_;
  const SourceFile& file_;
  NameUses calls_;
  std::string_view owner_;
  bool in_loop_ = false;
  bool is_rare_ = false;
  std::size_t depth_ = 0;
  std::unordered_set<std::size_t> expanded_;
};

}  // namespace dft::annotate
