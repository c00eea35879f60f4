// One source file, parsed by itself: its text, and the definitions and declarations of all its
// configurations. It never changes after parsing, and knows nothing of any other file. Statements
// are not here, because they depend on the project's macros: see project/source_file.h.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "annotate/syntax/conditionals.h"
#include "annotate/syntax/signature.h"
#include "annotate/syntax/statements.h"
#include "annotate/syntax/text.h"
#include "support/diagnostic.h"

namespace dft::annotate {

// What a function is called, and where it stands in its file.
struct FunctionIdentity {
  std::string name;
  std::string_view owner;  // its class or namespace
  bool in_class = false;
  Offset name_offset = 0;
  Offset open_brace = 0;
  Offset close_brace = 0;

  bool is_main() const { return name == "main" && owner.empty(); }
  bool is_constructor() const { return name == owner; }
  // Whether release 0.1.0's `apply` wrote it.
  bool is_helper() const { return starts_with(name, helper_prefix); }
  std::string qualified_name() const;
};

// A function's head and body, as one configuration has them.
struct VariantTokens {
  Tokens tokens;
  Head head;
  TokenIndex open_brace = 0;
  TokenIndex final_call = no_index;  // the `name`, if the body ends in `name(...); }`
  std::string_view owner;
  bool old_style = false;    // it has K&R parameters
  bool has_threads = false;  // it has an OpenMP or OpenACC pragma

  Range body_tokens() const { return tokens.inside(open_brace); }
};

// The definitions of all configurations that share one opening brace.
struct ParsedFunction : FunctionIdentity {
  std::vector<VariantTokens> variants;  // most functions have one
  std::optional<Problem> problem;       // why its extent is uncertain
  Specifiers specifiers;                // of all its variants
};

struct Macro {
  std::string_view name;
  bool takes_arguments = false;
  Tokens body;
  Offset begin = 0;
  Attributes attributes = 0;  // that it gives a function
};

struct IncludeDirective {
  std::string_view path;
  bool is_quoted = false;
  const Directive* directive = nullptr;

  bool is_dftracer() const { return path == "dftracer/dftracer.h"; }
};

struct Prototype {
  std::string_view name;
  Specifiers specifiers;
  std::string_view owner;  // the class of a method
};

struct TypeAlias {
  std::string_view name;
  TypeName type;
};

// Something outside any function that can make objects, call functions or take their addresses.
struct Variable {
  enum class Kind {
    global,     // `Logger log("x");`
    macro_use,  // `REGISTER(handler)`
    member,     // `Logger log_;` in a class
    bases,      // the `public Base` of `class Derived : public Base`
  };

  Tokens tokens;
  Kind kind = Kind::global;
  std::string_view owner;   // the class of a member, or of the bases
  std::string_view name{};  // of a global
  bool is_array = false;    // of a global
};

struct DeclaredName {
  std::string_view name;
  Offset offset = 0;
  bool is_global = false;  // in no class and no namespace
};

// Its members point into each other, so it must never be moved or copied.
struct ParsedFile {
  std::string path;                // as shown to the user
  std::filesystem::path location;  // absolute
  bool is_header = false;
  bool is_cpp = false;
  Text text;
  std::optional<Diagnostic> refusal;  // why it could not be parsed; it then has no functions

  Lexed lexed;
  std::optional<Conditionals> conditionals;
  Offset first_token = 0;                  // where its code begins
  std::vector<Offset> annotation_offsets;  // of every DFTracer macro in its live code
  std::vector<ParsedFunction> functions;   // by position
  std::vector<Macro> macros;
  std::vector<IncludeDirective> includes;
  std::vector<Prototype> prototypes;
  std::vector<TypeAlias> aliases;
  std::vector<Variable> variables;
  std::vector<Declarator> members;
  std::vector<DeclaredName> names;
  std::vector<std::pair<Offset, Offset>> enclosed;  // see is_enclosed()

  Place place(Offset offset) const { return {path, text.line_of(offset), text.column_of(offset)}; }
  // Whether the byte is within a declaration, a function, a namespace or an extern "C" block.
  bool is_enclosed(Offset offset) const;
  bool mentions_dftracer() const;
};

// Whether the extension is that of a C or C++ source file or header.
bool is_source_name(const std::filesystem::path& path);
// Also the rarer names, such as those of C++ modules, which are annotated only at compile time.
bool is_compiled_name(const std::filesystem::path& path);
bool is_header_name(const std::filesystem::path& path);

// Never throws for bad content: see `refusal`.
std::shared_ptr<const ParsedFile> parse_source(std::string path, std::filesystem::path location,
                                               std::string content);

// An empty file that stands in for one that could not be read.
std::shared_ptr<const ParsedFile> unread_source(std::string path, std::filesystem::path location,
                                                Diagnostic reason);

}  // namespace dft::annotate
