#include "annotate/compile/command_line.h"

#include <algorithm>

#include "annotate/model/source.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool takes_separate_value(std::string_view option) {
  return is_one_of(option, {"-o",        "-MF",      "-MT",        "-MQ",      "-MJ",      "-I",
                            "-D",        "-U",       "-L",         "-x",       "-include", "-imacros",
                            "-isystem",  "-iquote",  "-idirafter", "-Xlinker", "-Xclang",  "-Xpreprocessor",
                            "-dumpbase", "-aux-info"});
}

// Autoconf, CMake and Meson must see how the compiler behaves on their own programs.
bool is_configure_test(const std::filesystem::path& source) {
  const std::string path = std::filesystem::absolute(source);
  return source.stem() == "conftest" || contains(path, "/CMakeFiles/") || contains(path, "/meson-private/") ||
         (contains(path, "/cmake") && contains(path, "/Modules/"));
}

}  // namespace

CompilerCall read_compiler_call(const std::vector<std::string>& command) {
  CompilerCall call;
  std::filesystem::path output;
  bool writes_dependencies = false;
  for (std::size_t at = 1; at < command.size(); ++at) {
    const std::string& argument = command[at];
    if (is_one_of(argument, {"-E", "-M", "-MM"})) return {};
    const bool has_value = takes_separate_value(argument) && at + 1 < command.size();
    const auto value_after = [&](std::size_t length) { return has_value ? command[at + 1] : argument.substr(length); };
    writes_dependencies |= argument == "-MD" || argument == "-MMD";
    if (starts_with(argument, "-MF")) {
      call.dependency_files.emplace_back(value_after(3));
    } else if (starts_with_any(argument, {"-Wp,-MD,", "-Wp,-MMD,"})) {
      const std::size_t name = argument.find(',', 4) + 1;
      call.dependency_files.emplace_back(argument.substr(name, argument.find(',', name) - name));
    } else if (starts_with(argument, "-o")) {
      output = value_after(2);
    } else if (!starts_with(argument, "-") && is_source_name(argument) && !is_header_name(argument)) {
      if (is_configure_test(argument)) return {};
      call.sources.push_back(at);
    }
    if (has_value) ++at;
  }
  if (!writes_dependencies || !call.dependency_files.empty()) return call;
  if (!output.empty()) call.dependency_files.push_back(std::filesystem::path(output).replace_extension(".d"));
  for (const std::size_t source : call.sources) {
    const std::string name = std::filesystem::path(command[source]).stem().native() + ".d";
    call.dependency_files.insert(call.dependency_files.end(),
                                 {name, (output.empty() ? "a" : output.native()) + '-' + name});
  }
  return call;
}

}  // namespace dft::annotate
