#include "annotate/select/assumed_calls.h"

#include <algorithm>
#include <map>
#include <set>

#include "annotate/syntax/lexer.h"

namespace dft::annotate {
namespace {

// The tokens of one variant, with code added around some of them. Code is given as string literals,
// which the new tokens point into.
class TokenSplicer {
 public:
  explicit TokenSplicer(const Variant& body) : body_(body) {}

  void add_init(const InitPlace& place) {
    const auto is_earlier = [&](const Token& token) { return token.begin() < place.offset; };
    const Token* following =
        std::partition_point(body_.tokens.begin(), body_.tokens.end(), is_earlier);
    // At the start of a function, the offset is that of the brace.
    const TokenIndex next =
        std::max(static_cast<TokenIndex>(following - body_.tokens.begin()), body_.open_brace + 1);
    append(before_[next], tokens_of("DFTRACER_C_INIT(NULL, NULL, NULL);", place.offset));
  }

  // `exit_point` may be of another variant, and its statement may be missing from this one.
  void add_fini(const ExitPoint& exit_point) {
    const Offset offset = exit_point.offset();
    if (exit_point.is_brace()) {
      append(before_[body_.body_tokens().last], tokens_of("DFTRACER_C_FINI();", offset));
      return;
    }
    for (StatementIndex at = 0; at < body_.size(); ++at) {
      if (body_.begin_of(at) != offset) continue;
      if (exit_point.has_work) {
        add_fini_after_work(at);
      } else if (body_.is_unbraced(at)) {
        surround(at, "{ DFTRACER_C_FINI();", "}");
      } else {
        surround(at, "DFTRACER_C_FINI();", "");
      }
    }
  }

  Tokens result() const {
    std::vector<Token> tokens;
    for (TokenIndex at = 0; at < body_.tokens.size(); ++at) {
      if (before_.count(at) > 0) append(tokens, before_.at(at));
      if (dropped_.count(at) == 0) tokens.push_back(body_.tokens[at]);
      if (after_.count(at) > 0) append(tokens, after_.at(at));
    }
    return Tokens(std::move(tokens));
  }

 private:
  static std::vector<Token> tokens_of(std::string_view code, Offset offset) {
    std::vector<Token> tokens = lex(code).second;
    for (Token& token : tokens) token = Token(token.kind(), token.text(), offset);
    return tokens;
  }

  void surround(StatementIndex statement, std::string_view opening, std::string_view closing) {
    const Range range = body_[statement].tokens;
    append(before_[range.first], tokens_of(opening, body_.begin_of(statement)));
    append(after_[range.last - 1], tokens_of(closing, body_.end_of(statement)));
  }

  // `return work();` and `exit(work());` keep the value in a variable while FINI runs.
  void add_fini_after_work(StatementIndex statement) {
    const TokenIndex first = body_[statement].tokens.first;
    if (body_[statement].kind == Stmt::return_) {
      dropped_.insert(first);
      surround(statement, "{ dftkit_result =", "DFTRACER_C_FINI(); return dftkit_result; }");
      return;
    }
    const TokenIndex callee = body_.sole_call(statement);
    if (callee == no_index) return;
    for (TokenIndex at = first; at <= callee; ++at) dropped_.insert(at);
    surround(statement, "{ dftkit_result =", "DFTRACER_C_FINI(); exit(dftkit_result); }");
  }

  const Variant& body_;
  std::map<TokenIndex, std::vector<Token>> before_;
  std::map<TokenIndex, std::vector<Token>> after_;
  std::set<TokenIndex> dropped_;
};

// The plan has a call once for each variant that it was found in.
LifecycleCalls calls_within(const Function& function, const LifecycleCalls& calls) {
  LifecycleCalls own;
  for (const InitPlace& place : calls.inits) {
    if (place.function == &function) own.inits.push_back(place);
  }
  std::map<Offset, ExitPoint> by_offset;
  for (const ExitPoint& exit_point : calls.finis) {
    if (exit_point.body->function == &function) by_offset.emplace(exit_point.offset(), exit_point);
  }
  for (const auto& entry : by_offset) own.finis.push_back(entry.second);
  return own;
}

void assume_calls(const Function& function, const LifecycleCalls& calls, AssumedCalls& assumed) {
  for (const InitPlace& place : calls.inits) assumed.offsets.push_back(place.offset);
  for (const ExitPoint& exit_point : calls.finis) assumed.offsets.push_back(exit_point.offset());
  for (std::size_t index = 0; index < function.variants.size(); ++index) {
    TokenSplicer splicer(function.variants[index]);
    for (const InitPlace& place : calls.inits) splicer.add_init(place);
    for (const ExitPoint& exit_point : calls.finis) splicer.add_fini(exit_point);
    assumed.tokens.emplace(&function.parsed->variants[index], splicer.result());
  }
}

}  // namespace

LoadedFiles with_assumed_calls(const Project& project, const LifecyclePlan& plan) {
  LoadedFiles files = project.loaded_files();
  for (const auto& file : project.files()) {
    for (const Function& function : file->functions) {
      const LifecycleCalls calls = calls_within(function, plan[file->position]);
      if (!calls.empty()) assume_calls(function, calls, files[file->position].assumed);
    }
  }
  return files;
}

}  // namespace dft::annotate
