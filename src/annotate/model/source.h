// One source file: its text, and the definitions and declarations found in all of its views.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "annotate/model/signature.h"
#include "annotate/syntax/statements.h"
#include "annotate/syntax/text.h"
#include "annotate/syntax/views.h"
#include "support/diagnostic.h"

namespace dft::annotate {

struct Function;
struct SourceFile;

// A function as one view shows it. Most functions have a single variant.
struct Variant : Body {
  const Function* function = nullptr;
  Head head;
  Index open_brace = 0;
  bool old_style = false;
  Index final_call = no_index;  // if the body ends in `; name(...); }`

  Range body_tokens() const { return tokens.inside(open_brace); }
  // From the parameters to the body, which holds a constructor's initialisers.
  Range initialisers() const { return {tokens.after(head.parameters), open_brace}; }
};

struct Function {
  const SourceFile* file = nullptr;
  std::string name;
  std::string_view owner;  // its class or namespace
  bool in_class = false;
  Offset name_offset = 0;
  Offset open_brace = 0;
  Offset close_brace = 0;
  std::vector<Variant> variants;
  std::optional<Problem> problem;  // why it is not understood
  Specifiers specifiers;           // of all its variants
  Attributes attributes = 0;       // with those that macros and prototypes add
  Index node = 0;                  // in the project's call graph

  bool has(Attribute attribute) const { return (attributes & attribute) != 0; }
  bool is_main() const { return name == "main" && owner.empty(); }
  bool is_constructor() const { return name == owner; }
  bool is_file_local() const;
  bool is_helper() const;  // written by release 0.1.0's `apply`
  bool has_mark(MarkKind kind) const;
  bool has_marks() const;
  // Whether it opens a span of its own or a named region.
  bool opens_spans() const { return has_mark(MarkKind::start) || has_mark(MarkKind::scoped_start); }
  bool is_annotated() const;
  std::string qualified_name() const;
};

struct Macro {
  const SourceFile* file = nullptr;
  std::string_view name;
  bool takes_arguments = false;
  Tokens body;
  Offset begin = 0;
  Attributes attributes = 0;  // that it gives a function
};

struct Include {
  std::string_view path;
  bool is_quoted = false;
  const Directive* directive = nullptr;
  const SourceFile* file = nullptr;  // if it is in the project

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
  enum class Kind { global, macro_use, member, bases };

  Tokens tokens;
  Kind kind = Kind::global;
  std::string_view owner;   // the class of a member, or of the bases
  std::string_view name{};  // of a global
};

struct DeclaredName {
  std::string_view name;
  Offset offset = 0;
  bool is_global = false;  // in no class and no namespace
};

struct SourceFile {
  std::string path;                // as shown to the user
  std::filesystem::path location;  // absolute
  bool is_target = true;           // otherwise it was read for context only
  bool is_header = false;
  bool is_included = false;  // by another file of the project
  bool is_cpp = false;
  Index position = 0;  // among the project's files
  Index family = 0;    // see families.h
  Text text;
  std::vector<std::size_t>
      original_lines;  // of each line of `text`, if that is a draft with INIT and FINI added
  std::optional<Diagnostic> refusal;  // then it has no functions

  Lexed lexed;
  std::optional<Views> views;
  Offset first_token = 0;
  std::vector<Offset> mark_offsets;  // of every DFTracer macro in its live code
  std::vector<Function> functions;   // by position
  std::vector<Macro> macros;
  std::vector<Include> includes;
  std::vector<Prototype> prototypes;
  std::vector<TypeAlias> aliases;
  std::vector<Variable> variables;
  std::vector<Declarator> members;
  std::vector<DeclaredName> names;
  std::vector<std::pair<Offset, Offset>> enclosed;  // top-level constructs, of all views

  Place place(Offset offset) const { return {path, text.line_of(offset), text.column_of(offset)}; }
  // For what is said to the user, which is about the file as they have it.
  std::size_t original_line(Offset offset) const {
    return original_lines.empty() ? text.line_of(offset) : original_lines[text.line_of(offset) - 1];
  }
  Place original_place(Offset offset) const {
    return {path, original_line(offset), text.column_of(offset)};
  }
  bool is_shared() const { return is_header || is_included; }
  // Whether the byte is within a declaration, a function, a namespace or an extern "C" block.
  bool is_enclosed(Offset offset) const;
  bool mentions_dftracer() const;
  // Its first include of DFTracer's header, or null.
  const Include* dftracer_include() const;
};

using Files = std::vector<std::unique_ptr<SourceFile>>;

bool is_source_name(const std::filesystem::path& path);
// Also the rarer names, such as those of C++ modules, which are annotated only at compile time.
bool is_compiled_name(const std::filesystem::path& path);
bool is_header_name(const std::filesystem::path& path);

// Finds everything but statements, which need the project's macros. Never throws for bad content:
// see `refusal`.
std::unique_ptr<SourceFile> parse_source(std::string path, std::filesystem::path location,
                                         std::string content);

}  // namespace dft::annotate
