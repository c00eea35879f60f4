#include "probe/base/toolchain.h"

#include <array>

#include "probe/base/settings.h"

namespace dft::probe {
namespace {

Words named_compiler(const std::string& option, const std::string& variable) {
  const auto& text = option.empty() ? variable : option;
  return find_program(text) ? Words{text} : split_command(text);  // A path may hold spaces.
}

}  // namespace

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
    if (at != std::string::npos)
      return std::string(c_compiler).replace(c_compiler.size() - name.size() + at, c.size(), cxx);
  }
  return {};
}

Toolchain choose_toolchain(Language language, const std::string& cc, const std::string& cxx,
                           bool for_mpi, const Environment& environment) {
  const auto words_of = [&](const char* variable) {
    return split_command(value_of(environment, variable));
  };
  const bool is_c = language == Language::c;
  const auto c_compiler = named_compiler(cc, value_of(environment, "CC"));
  Toolchain toolchain;
  toolchain.language = language;
  toolchain.compiler = is_c ? c_compiler : named_compiler(cxx, value_of(environment, "CXX"));
  toolchain.named = !toolchain.compiler.empty();
  if (!toolchain.named) {
    const auto partner = c_compiler.empty() ? "" : cxx_partner(c_compiler.front());
    const char* usual = for_mpi ? (is_c ? "mpicc" : "mpicxx") : (is_c ? "cc" : "c++");
    toolchain.compiler = {!partner.empty() && find_program(partner) ? partner : usual};
  }
  toolchain.compile_flags = words_of("CPPFLAGS");
  append(toolchain.compile_flags, words_of(is_c ? "CFLAGS" : "CXXFLAGS"));
  toolchain.link_flags = words_of("LDFLAGS");
  toolchain.libraries = words_of("LIBS");
  append(toolchain.libraries, words_of("LDLIBS"));
  return toolchain;
}

}  // namespace dft::probe
