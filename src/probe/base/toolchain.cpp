#include "probe/base/toolchain.h"

#include <array>

#include "probe/base/settings.h"

namespace dft::probe {
namespace {

Words named_compiler(const std::string& option, const std::string& variable) {
  const auto& text = option.empty() ? variable : option;
  // A path may hold spaces, so the whole text is tried as a program first.
  return find_program(text) ? Words{text} : split_command(text);
}

std::string guessed_compiler(Language language, const Words& c_compiler, bool mpi) {
  std::string partner = c_compiler.empty() ? "" : cxx_partner(c_compiler.front());
  if (!partner.empty() && find_program(partner)) return partner;
  return mpi ? facts_of(language).usual_mpi_wrapper : facts_of(language).usual_compiler;
}

}  // namespace

const LanguageFacts& facts_of(Language language) {
  static constexpr LanguageFacts c{"c", "C", "c", ".c", "--cc", "CFLAGS", "cc", "mpicc"};
  static constexpr LanguageFacts cxx{"c++",   "C++",      "cxx", ".cpp",
                                     "--cxx", "CXXFLAGS", "c++", "mpicxx"};
  return language == Language::c ? c : cxx;
}

Language language_named(std::string_view name) {
  return name == facts_of(Language::c).name ? Language::c : Language::cxx;
}

std::string cxx_partner(const std::string& c_compiler) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> partners{
      {{"mpiicx", "mpiicpx"},
       {"mpiicc", "mpiicpc"},
       {"mpicc", "mpicxx"},
       {"clang", "clang++"},
       {"gcc", "g++"},
       {"icx", "icpx"},
       {"nvc", "nvc++"}}};
  const auto name = file_name(c_compiler);
  for (const auto& [c, cxx] : partners) {
    const auto at = name.rfind(c);
    if (at == std::string::npos) continue;
    const auto name_start = c_compiler.size() - name.size();
    return std::string(c_compiler).replace(name_start + at, c.size(), cxx);
  }
  return {};
}

Toolchain choose_toolchain(Language language, const CompilerChoice& choice,
                           const Environment& environment) {
  const auto words_of = [&](const char* variable) {
    return split_command(value_of(environment, variable));
  };
  const Words c_compiler = named_compiler(choice.cc, value_of(environment, "CC"));
  Toolchain toolchain;
  toolchain.language = language;
  toolchain.compiler = language == Language::c
                           ? c_compiler
                           : named_compiler(choice.cxx, value_of(environment, "CXX"));
  toolchain.named = !toolchain.compiler.empty();
  if (!toolchain.named) toolchain.compiler = {guessed_compiler(language, c_compiler, choice.mpi)};
  toolchain.compile_flags = words_of("CPPFLAGS");
  append(toolchain.compile_flags, words_of(facts_of(language).flags_variable));
  toolchain.link_flags = words_of("LDFLAGS");
  toolchain.libraries = words_of("LIBS");
  append(toolchain.libraries, words_of("LDLIBS"));
  return toolchain;
}

}  // namespace dft::probe
