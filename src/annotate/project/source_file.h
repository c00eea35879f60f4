// What a project knows of its files and their functions, beyond what parsing each file by itself
// gives. ProjectSources builds all of it, and hands it out as constants.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "annotate/syntax/parsed_file.h"

namespace dft::annotate {

// The position of a file among those of its project.
using FileIndex = std::uint32_t;
// A node of the call graph. The project's functions come first, in the order of their files.
using NodeIndex = std::uint32_t;

struct Function;
struct SourceFile;

// Calls of INIT and FINI that a file does not have, but is analysed as if it had.
struct AssumedCalls {
  std::vector<Offset> offsets;
  // The tokens, with those calls, of each variant that has any.
  std::map<const VariantTokens*, Tokens> tokens;
};

// A file as it goes into a project: parsed, and with its role in this run.
struct LoadedFile {
  std::shared_ptr<const ParsedFile> parsed;
  bool is_target = true;  // otherwise it was read for context only
  // If the text has been rewritten in memory, the user's number for each of its lines.
  std::vector<std::size_t> original_lines{};
  AssumedCalls assumed{};

  // Short for the parsed file's members that are used most.
  const std::string& path() const { return parsed->path; }
  const std::filesystem::path& location() const { return parsed->location; }
  const Text& text() const { return parsed->text; }
  const Conditionals& conditionals() const { return *parsed->conditionals; }
  bool is_cpp() const { return parsed->is_cpp; }
  bool is_header() const { return parsed->is_header; }
  Place place(Offset offset) const { return parsed->place(offset); }

  // Messages use these, because they speak of the file as the user has it.
  std::size_t original_line(Offset offset) const;
  Place original_place(Offset offset) const;
};

using LoadedFiles = std::vector<LoadedFile>;

// A function's statements in one configuration. Most functions have a single variant.
struct Variant : Body {
  const Function* function = nullptr;
  Head head;
  TokenIndex open_brace = 0;
  bool old_style = false;  // it has K&R parameters

  Range body_tokens() const { return tokens.inside(open_brace); }
  // From the parameters to the body, which holds a constructor's initialisers.
  Range initialisers() const { return {tokens.after(head.parameters), open_brace}; }
};

struct Function : FunctionIdentity {
  const SourceFile* file = nullptr;
  const ParsedFunction* parsed = nullptr;
  NodeIndex node = 0;
  Attributes attributes = 0;       // with those that macros and prototypes add
  std::vector<Variant> variants;   // one for each of the parsed function's
  std::optional<Problem> problem;  // why it is not understood

  bool has(Attribute attribute) const { return (attributes & attribute) != 0; }
  // Whether only its own file can call it by name.
  bool is_file_local() const;
  bool has_annotation(AnnotationKind kind) const;
  bool has_annotations() const;
  // Whether it opens a span of its own or a named region.
  bool opens_spans() const {
    return has_annotation(AnnotationKind::start) || has_annotation(AnnotationKind::scoped_start);
  }
  // Whether it opens a span of its own.
  bool is_annotated() const;
};

struct Include : IncludeDirective {
  const SourceFile* file = nullptr;  // if it is in the project
};

struct SourceFile : LoadedFile {
  FileIndex position = 0;    // among the project's files
  bool is_included = false;  // by another file of the project
  std::vector<Include> includes;
  std::vector<Function> functions;  // one for each of the parsed file's

  // Whether other files may see what it defines.
  bool is_shared() const { return parsed->is_header || is_included; }
  // Its first include of DFTracer's header, or null.
  const Include* dftracer_include() const;
};

using Files = std::vector<std::unique_ptr<SourceFile>>;

// The file, then every project file that it includes, directly or not.
std::vector<const SourceFile*> include_closure(const SourceFile& file);

// Hand-made annotations often all stand under one feature macro, as in `#ifdef USE_DFTRACER`.
using FeatureMacros = std::set<std::string>;

// The names that an #if tests around each of the offsets; none if there are no offsets.
FeatureMacros feature_macros_around(const SourceFile& file, const std::vector<Offset>& offsets);
// Those around every DFTracer macro of the project.
FeatureMacros feature_macros_around_annotations(const Files& files);

}  // namespace dft::annotate
