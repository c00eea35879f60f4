// An integer that is read as a string crashes the program, and a pointer or a std::string in the
// wrong macro gives a useless tag or does not compile.
//
//   void save(int fd) {
//     START();
//     UPDATE_STR("fd", fd);
#include "annotate/analysis/variables.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// A number other than 0 is an int. A plain 0 may be a null pointer.
std::optional<TypeName> type_of_argument(const BodyCheck& check, StatementIndex statement,
                                         Range argument) {
  const Token& first = check.body.tokens[argument.first];
  if (argument.size() == 1 && first.is(Tok::number) && !first.is("0")) return TypeName{"int"};
  return type_of(check.outer.file, check.body, statement, argument);
}

// std::string, std::string_view, or a path from any namespace
bool is_string_class(const TypeName& type) {
  if (type.indirections != 0) return false;
  return type.is_standard ? is_one_of(type.base, {"string", "string_view"}) : type.base == "path";
}

// `kind` is that of the macro which would take this argument as its value.
void check_argument(const BodyCheck& check, StatementIndex statement, Range argument,
                    AnnotationKind kind, const char* help_for_integer) {
  const Tokens& tokens = check.body.tokens;
  const auto report = [&](std::string_view what, const char* help) {
    check.report(statement, fmt::format("'{}' is {}", tokens.spell(argument), what), help);
  };
  const std::optional<TypeName> type = type_of_argument(check, statement, argument);
  const bool is_pointer = literal_text(tokens, argument) || (type && type->indirections > 0);
  const bool is_integer = type && check.project.symbols().width_of(*type) != Width::not_integer;
  if (kind == AnnotationKind::update_int && is_pointer) {
    report("a pointer, but is recorded as an integer", "use UPDATE_STR for text");
  } else if (kind == AnnotationKind::update_string && is_integer) {
    report("an integer, but is read as a string", help_for_integer);
  } else if (check.outer.file.is_cpp() && type && is_string_class(*type)) {
    report(fmt::format("a {}{}, which DFTracer does not take", type->is_standard ? "std::" : "",
                       type->base),
           "tag the c_str() of a string");
  }
}

void check_tag_wrong_type(BodyCheck& check) {
  for (const AnnotationCall& annotation : check.body.annotations) {
    if (annotation.updates() && !annotation.value.empty()) {
      check_argument(check, annotation.statement, annotation.key, AnnotationKind::update_string,
                     "put the key first, and then the value");
      check_argument(check, annotation.statement, annotation.value, annotation.kind,
                     "use UPDATE_INT");
    } else if (ends_with(annotation.macro, "_METADATA")) {
      const std::vector<Range> arguments =
          check.body.tokens.split_at_commas(check.body[annotation.statement].expression);
      for (std::size_t at = 1; at < arguments.size(); ++at) {
        check_argument(check, annotation.statement, arguments[at], AnnotationKind::update_string,
                       "print it into a buffer first");
      }
    }
  }
}

}  // namespace

extern const Rule tag_wrong_type{DiagnosticId::tag_wrong_type,
                                 "A tag's value is an integer or a C string, as its macro expects",
                                 check_tag_wrong_type};

}  // namespace dft::annotate::rules
