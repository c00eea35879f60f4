// The token patterns by which calls, and uses of a function's name, are recognised.
//
// Each looks at a few tokens around one place, and knows neither types nor the project's symbols.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "annotate/syntax/token.h"

namespace dft::annotate {

// object.name or object->name
inline bool is_member(const Tokens& tokens, TokenIndex name) {
  return tokens[name - 1].selects_member();
}

// this->name, where `name` is known to be a member.
inline bool is_member_of_this(const Tokens& tokens, TokenIndex name) {
  return tokens[name - 2].is("this");
}

// The `a, b` of `callee(a, b)`. `callee` is the last token before the parenthesis.
inline Range arguments_of(const Tokens& tokens, TokenIndex callee) {
  return tokens.inside(callee + 1);
}

std::uint16_t count_arguments(const Tokens& tokens, TokenIndex callee);

// The `Scope` of `Scope::name`. It is empty for `::name`, and "?" for `Scope<T>::name`.
std::optional<std::string_view> qualifier_of(const Tokens& tokens, TokenIndex name);

// The class that `object` is declared with, in `object.method(` or `object->method(`. It is "std"
// for any standard class, and empty if it is not known.
std::string_view class_of_object(const Tokens& tokens, TokenIndex method);

// callback(x), after a parameter or a local variable of that name
bool calls_local_variable(const Tokens& tokens, TokenIndex name);

// The `sizeof` of `sizeof(f(x))`, where f is not called.
bool has_unevaluated_operand(std::string_view word);

// If the bracket at `close` ends an expression that is called, the field that the call goes
// through. That is `open` for `(*backend->open)(x)`, and empty for `(*pointer)(x)` and
// `table[i](x)`.
std::optional<std::string_view> field_of_called_expression(const Tokens& tokens, Range range,
                                                           TokenIndex close);

// run(name, x) or `= name;`, but not `int name;`, `*name` or `name + 1`
bool is_whole_operand(const Tokens& tokens, Range range, TokenIndex name);

// The `field` of `object.field = name` or `object->field = (type) &name`.
std::optional<std::string_view> field_assigned_from(const Tokens& tokens, TokenIndex name);

// The `run` of `run(x, name)`, if the name is among its first few arguments; else no_index.
TokenIndex call_taking(const Tokens& tokens, Range range, TokenIndex name);

// set_handler(SIGINT, stop)
bool installs_signal_handler(const Tokens& tokens, TokenIndex callee);

// The token after `Name` or `Name<T>`.
TokenIndex after_template_arguments(const Tokens& tokens, TokenIndex name, TokenIndex limit);

// Any use of a class's name but `Class*`, `Class&` and `Class::`.
bool may_make_object(const Tokens& tokens, TokenIndex type);

// `Class object;`, `Class<T> object(...)`, `Class object{...}` or `make_unique<Class>(...)`
bool constructs_object(const Tokens& tokens, Range range, TokenIndex type);

}  // namespace dft::annotate
