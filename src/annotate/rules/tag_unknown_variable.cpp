// A tag whose value names nothing in scope does not compile.
//
//   void save(const char *name) {
//     START();
//     UPDATE_STR("path", path);
#include "annotate/analysis/call_patterns.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// Whether the language, the compiler or the C library declares the name.
bool is_predefined(std::string_view name) {
  return is_one_of(name, {"errno", "optarg", "optind", "optopt", "daylight", "timezone", "tzname",
                          "program_invocation_name", "program_invocation_short_name", "nullptr",
                          "true", "false"}) ||
         starts_with(name, "__");
}

bool is_declared_outside(const BodyCheck& check, std::string_view name) {
  if (is_predefined(name)) return true;
  const Symbol* symbol = check.project.symbols().find(name);
  if (looks_like_macro(name) || (symbol != nullptr && !symbol->macros.empty())) return true;
  for (const SourceFile* file : include_closure(check.outer.file)) {
    const auto has_name = [name](const DeclaredName& declared) { return declared.name == name; };
    if (std::any_of(file->parsed->names.begin(), file->parsed->names.end(), has_name)) return true;
  }
  return false;
}

// Code that uses a name without declaring it shows that a header which we cannot see declares it.
bool is_used_by_code(const Variant& body, StatementIndex tag, std::string_view name) {
  if (body.tokens.contains({0, body.open_brace}, name)) return true;
  for (StatementIndex at = 1; at < body.size(); ++at) {
    if (body[at].kind == Stmt::annotation) continue;
    const TokenIndex use = body.tokens.find(body[at].expression, name);
    if (use == no_index || is_member(body.tokens, use)) continue;
    // If the first use is a declaration, the tag has to be in its scope.
    const auto local = find_local(body, std::min(at + 1, body.size() - 1), name);
    const bool is_declaration = local && local->statement == at;
    return !is_declaration || (at < tag && is_inside(body, tag, body[at].parent));
  }
  return false;
}

// A header that is neither the project's nor standard may declare anything.
bool may_be_declared_unseen(const BodyCheck& check) {
  const auto is_foreign = [](const Include& include) {
    return include.file == nullptr && !include.is_dftracer() &&
           (include.is_quoted || contains(include.path, ".")) &&
           !starts_with_any(include.path, {"std", "sys/", "string", "unistd.", "fcntl.", "errno.",
                                           "time.", "limits.", "assert.", "math.", "mpi."});
  };
  const auto closure = include_closure(check.outer.file);
  return std::any_of(closure.begin(), closure.end(), [&](const SourceFile* file) {
    return std::any_of(file->includes.begin(), file->includes.end(), is_foreign);
  });
}

// `name`, `name.member` or `name->member`
bool starts_with_variable(const Tokens& tokens, Range value) {
  const Token& first = tokens[value.first];
  if (!first.is(Tok::name) || first.is("this")) return false;
  return value.size() <= 1 || tokens[value.first + 1].selects_member();
}

void check_tag_unknown_variable(BodyCheck& check) {
  const Tokens& tokens = check.body.tokens;
  check.for_each_tag([&](const AnnotatedSpan&, const AnnotationCall& annotation, Range value) {
    if (!starts_with_variable(tokens, value)) return;
    const Token& first = tokens[value.first];
    if (is_used_by_code(check.body, annotation.statement, first.text()) ||
        is_declared_outside(check, first.text())) {
      return;
    }
    check.report_as(may_be_declared_unseen(check) ? Severity::warning : Severity::error,
                    annotation.statement,
                    fmt::format("'{}' is no parameter or variable here", first.text()));
  });
}

}  // namespace

extern const Rule tag_unknown_variable{DiagnosticId::tag_unknown_variable,
                                       "A tag's value names a variable in scope",
                                       check_tag_unknown_variable};

}  // namespace dft::annotate::rules
