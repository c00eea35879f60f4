#include "probe/loader.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace dft::probe {
namespace {

// A file may name any program as its interpreter, so we run that one only if the administrator installed it, as on
// clusters whose software stack has a C library of its own.
std::string loader_for(const ElfFile& file) {
  struct stat info {};
  std::error_code missing;
  const auto real = std::filesystem::canonical(file.interpreter, missing).string();
  const bool installed = !missing && stat(real.c_str(), &info) == 0 && info.st_uid == 0 && geteuid() != 0 &&
                         starts_with(file_name(real), "ld") && contains(file_name(real), ".so");
  return installed ? real : own_program().interpreter;
}

void parse_library_line(std::string_view line, LoadMap& map) {
  line = line.substr(1, line.rfind(" (0x") - 1);
  const auto arrow = line.find(" => ");
  Library library;
  library.name = line.substr(0, arrow);
  if (arrow == std::string_view::npos) {
    if (!contains(line, "/")) return;  // The kernel's own library, or "statically linked".
    library.file.path = line;
  } else if (line.substr(arrow) != " => not found") {
    library.file.path = line.substr(arrow + 4);
  }
  const auto same_name = [&](const Library& other) { return other.name == library.name; };
  if (std::none_of(map.libraries.begin(), map.libraries.end(), same_name)) map.libraries.push_back(std::move(library));
}

std::string up_to_last_bracket(const std::string& text) { return text.substr(0, text.rfind(')')); }

}  // namespace

bool LoadMap::resolves() const {
  const auto found = [](const Library& library) { return !library.file.path.empty(); };
  return answer.ok() && missing_versions.empty() && std::all_of(libraries.begin(), libraries.end(), found);
}

const Library* LoadMap::core() const {
  const auto found = std::find_if(libraries.begin(), libraries.end(), [](auto& one) { return one.file.is_core(); });
  return found == libraries.end() ? nullptr : &*found;
}

const ElfFile* LoadMap::needer_of(const std::string& name) const {
  const auto needs = [&name](const ElfFile& file) {
    return std::find(file.needed.begin(), file.needed.end(), name) != file.needed.end();
  };
  if (needs(root)) return &root;
  for (const auto& library : libraries) {
    if (needs(library.file)) return &library.file;
  }
  return nullptr;
}

std::string LoadMap::chain_to(const std::string& name) const {
  // The loader lists libraries breadth first, so the first needer is the nearest. The bound ends a cycle.
  std::string chain = name;
  std::string wanted = name;
  for (std::size_t step = 0; step <= libraries.size(); ++step) {
    const ElfFile* needer = needer_of(wanted);
    if (needer == nullptr) return "LD_PRELOAD -> " + chain;
    if (needer == &root) break;
    wanted = std::find_if(libraries.begin(), libraries.end(), [&](auto& one) { return &one.file == needer; })->name;
    chain.insert(0, wanted + " -> ");
  }
  return file_name(root.path) + " -> " + chain;
}

Environment loader_settings(const Environment& environment) {
  Environment settings;
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    const auto found = environment.find(name);
    if (found != environment.end() && !found->second.empty()) settings.insert(*found);
  }
  return settings;
}

void parse_loader_output(std::string_view text, LoadMap& map) {
  for (const auto& line : split(text, '\n')) {
    if (line.front() == '\t') {
      parse_library_line(line, map);
    } else if (starts_with(line, "undefined symbol: ")) {
      const auto symbol = between(line, "undefined symbol: ", "\t");
      map.missing_symbols.push_back({symbol.substr(0, symbol.find(',')), up_to_last_bracket(between(line, "\t("))});
    } else if (contains(line, ": version `") && contains(line, "' not found")) {
      const auto before = line.substr(0, line.find(": version `"));
      const auto colon = before.rfind(": ");
      map.missing_versions.push_back({between(line, "version `", "'"),
                                      colon == std::string::npos ? before : before.substr(colon + 2),
                                      up_to_last_bracket(between(line, "(required by "))});
    }
  }
}

LoadMap ask_loader(const ElfFile& root, const Environment& settings, Binding binding) {
  LoadMap map;
  map.root = root;
  // For a program, $ORIGIN is the real file's folder; for a library, that of the link by which it was found.
  const auto file =
      root.kind == ElfKind::program ? std::filesystem::weakly_canonical(root.path) : std::filesystem::path(root.path);
  map.command = Command({loader_for(root), std::filesystem::absolute(file).string()});
  Environment environment = settings;
  environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  if (binding == Binding::every_symbol) environment.insert({{"LD_WARN", "1"}, {"LD_BIND_NOW", "1"}});
  map.command.environment = environment;
  // A source build's RUNPATH has relative entries, which work by accident from some folders.
  if (settings.empty()) map.command.directory = "/";
  map.command.timeout = std::chrono::seconds(60);
  map.answer = run_captured(map.command);
  parse_loader_output(map.answer.out + "\n" + map.answer.err, map);
  for (auto& library : map.libraries) {
    if (library.file.path.empty()) continue;
    const auto path = std::filesystem::absolute(std::filesystem::path(map.command.directory) / library.file.path);
    library.file = read_elf(path.string());
  }
  return map;
}

}  // namespace dft::probe
