#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

bool is_declared_outside(const BodyCheck& check, std::string_view name) {
  if (is_one_of(name, {"errno", "optarg", "optind", "optopt", "daylight", "timezone", "tzname",
                       "program_invocation_name", "program_invocation_short_name", "nullptr",
                       "true", "false"}) ||
      starts_with(name, "__"))
    return true;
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
    const TokenIndex use =
        body[at].kind == Stmt::annotation ? no_index : body.tokens.find(body[at].expression, name);
    if (use == no_index || body.tokens[use - 1].selects_member()) continue;
    const auto local = find_local(body, at + 1 < body.size() ? at + 1 : at, name);
    return !local || local->statement != at || (at < tag && is_inside(body, tag, body[at].parent));
  }
  return false;
}

// A header that is neither the project's nor standard, may declare anything.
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

void check_tag_unknown_variable(BodyCheck& check) {
  const Tokens& tokens = check.body.tokens;
  check.for_each_tag([&](const AnnotatedSpan&, const AnnotationCall& annotation, Range value) {
    const Token& first = tokens[value.first];
    if (!first.is(Tok::name) || (value.size() > 1 && !tokens[value.first + 1].selects_member()) ||
        first.is("this"))
      return;
    if (is_used_by_code(check.body, annotation.statement, first.text()) ||
        is_declared_outside(check, first.text()))
      return;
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
