#include "probe/binary/loader.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <filesystem>
#include <optional>
#include <unordered_set>

#include "probe/binary/elf_image.h"

namespace dft::probe {
namespace {

constexpr std::chrono::seconds loader_timeout{60};

bool needs(const ElfFile& file, const std::string& name) { return has_word(file.needed, name); }

// A file may name any program as its interpreter, so we run that one only if the administrator
// installed it, as on clusters whose software stack has a C library of its own.
bool is_trusted_loader(const std::string& path) {
  struct stat info {};
  return stat(path.c_str(), &info) == 0 && info.st_uid == 0 && geteuid() != 0 &&
         is_glibc_loader(path);
}

// Only glibc's loader stops at LD_TRACE_LOADED_OBJECTS. Others, such as musl's, would run the
// program.
std::optional<std::string> loader_for(const ElfFile& file) {
  std::error_code missing;
  const auto named = std::filesystem::canonical(file.interpreter, missing).string();
  if (is_trusted_loader(named)) return named;
  if (is_glibc_loader(own_program().interpreter)) return own_program().interpreter;
  return std::nullopt;
}

// A tool such as Darshan defines some of a library's functions, and passes the calls on to the real
// one.
std::vector<const Library*> implementations(const LoadMap& map,
                                            bool (*looks_like_one)(const ElfFile&)) {
  const auto wraps_another = [&](const ElfFile& file) {
    return std::any_of(map.libraries.begin(), map.libraries.end(), [&](const Library& other) {
      return looks_like_one(other.file) && needs(file, other.name);
    });
  };
  std::vector<const Library*> found;
  for (const auto& library : map.libraries) {
    if (looks_like_one(library.file) && !wraps_another(library.file)) found.push_back(&library);
  }
  return found;
}

// After a tab, the line is one of these:
//   libz.so.1 => /lib/libz.so.1 (0x00007f3c5a000000)
//   libz.so.1 => not found
//   /lib64/ld-linux-x86-64.so.2 (0x00007f3c5a000000)
void parse_library_line(std::string_view line, LoadMap& map) {
  line = line.substr(1, line.rfind(" (0x") - 1);
  constexpr std::string_view arrow_text = " => ";
  const auto arrow = line.find(arrow_text);
  Library library;
  library.name = line.substr(0, arrow);
  if (arrow == std::string_view::npos) {
    // Without a path, it is the kernel's own library or the words "statically linked".
    if (!contains(line, "/")) return;
    library.file.path = line;
  } else if (line.substr(arrow) != " => not found") {
    library.file.path = line.substr(arrow + arrow_text.size());
  }
  const auto same_name = [&](const Library& other) { return other.name == library.name; };
  if (std::none_of(map.libraries.begin(), map.libraries.end(), same_name)) {
    map.libraries.push_back(std::move(library));
  }
}

// ./app: /lib/libm.so.6: version `GLIBC_2.38' not found (required by /opt/libfoo.so)
std::optional<MissingVersion> parse_version_line(const std::string& line) {
  const auto version_start = line.find(": version `");
  if (version_start == std::string::npos || !contains(line, "' not found")) return std::nullopt;
  const std::string files = line.substr(0, version_start);
  const auto colon = files.rfind(": ");
  const std::string needer = after(line, "(required by ");
  return MissingVersion{between(line, "version `", "'"),
                        colon == std::string::npos ? files : files.substr(colon + 2),
                        needer.substr(0, needer.rfind(')'))};
}

// Finds what one of these files imports and none exports, whatever its version. It finds nothing
// if a file has no section headers. `ldd -r` would ask the loader instead, but to bind symbols,
// glibc 2.28 runs a file's IFUNC resolvers.
std::vector<MissingSymbol> find_missing_symbols(const Words& paths) {
  std::deque<ElfImage> images;
  std::vector<ElfTable<ElfSymbol>> tables;
  for (const auto& path : paths) {
    tables.push_back(images.emplace_back(path).symbols(SHT_DYNSYM));
    if (tables.back().entries().empty()) return {};
  }
  const auto is_required = [](const ElfSymbol& symbol) {
    return symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL;
  };
  // Imports are far fewer than exports, so they are the ones to keep in a set.
  std::unordered_set<std::string_view> unbound;
  for (const auto& table : tables) {
    for (const auto& symbol : table.entries()) {
      if (is_required(symbol)) unbound.insert(table.text(symbol.st_name));
    }
  }
  for (const auto& table : tables) {
    for (const auto& symbol : table.entries()) {
      if (symbol.st_shndx != SHN_UNDEF) unbound.erase(table.text(symbol.st_name));
    }
  }
  std::vector<MissingSymbol> missing;
  for (std::size_t file = 0; file < tables.size() && !unbound.empty(); ++file) {
    for (const auto& symbol : tables[file].entries()) {
      const auto name = tables[file].text(symbol.st_name);
      if (is_required(symbol) && unbound.count(name) != 0) {
        missing.push_back({std::string(name), paths[file]});
      }
    }
  }
  return missing;
}

}  // namespace

bool LoadMap::resolves() const {
  const auto found = [](const Library& library) { return !library.file.path.empty(); };
  return answer.ok() && missing_versions.empty() &&
         std::all_of(libraries.begin(), libraries.end(), found);
}

const Library* LoadMap::core() const {
  const auto found = std::find_if(libraries.begin(), libraries.end(),
                                  [](auto& one) { return one.file.is_core(); });
  return found == libraries.end() ? nullptr : &*found;
}

std::vector<const Library*> LoadMap::mpi_libraries() const {
  // A tool need not be linked with MPI, but it has no cause to wrap the question of which version
  // MPI is.
  return implementations(*this, [](const ElfFile& file) {
    return file.defines("PMPI_Init") && file.defines("PMPI_Get_version");
  });
}

std::vector<const Library*> LoadMap::hdf5_libraries() const {
  return implementations(*this, [](const ElfFile& file) { return file.defines("H5open"); });
}

const ElfFile* LoadMap::needer_of(const std::string& name) const {
  if (needs(root, name)) return &root;
  for (const auto& library : libraries) {
    if (needs(library.file, name)) return &library.file;
  }
  return nullptr;
}

std::string LoadMap::chain_to(const std::string& name) const {
  // The loader lists libraries breadth first, so the first needer is the nearest. The bound ends a
  // cycle.
  std::string chain = name;
  std::string wanted = name;
  for (std::size_t step = 0; step <= libraries.size(); ++step) {
    const ElfFile* needer = needer_of(wanted);
    if (needer == nullptr) return "LD_PRELOAD -> " + chain;
    if (needer == &root) break;
    const auto is_needer = [needer](const Library& one) { return &one.file == needer; };
    wanted = std::find_if(libraries.begin(), libraries.end(), is_needer)->name;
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
    } else if (const auto missing = parse_version_line(line)) {
      map.missing_versions.push_back(*missing);
    }
  }
}

LoadMap ask_loader(const ElfFile& root, const Environment& settings, Binding binding) {
  LoadMap map;
  map.root = root;
  // For a program, $ORIGIN is the real file's folder; for a library, that of the link by which it
  // was found.
  const auto file = root.kind == ElfKind::program ? std::filesystem::weakly_canonical(root.path)
                                                  : std::filesystem::path(root.path);
  const auto loader = loader_for(root);
  if (!loader) {
    map.answer.code = ENOEXEC;
    return map;
  }
  map.command = Command({*loader, std::filesystem::absolute(file).string()});
  Environment environment = settings;
  environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  map.command.environment = environment;
  // A source build's RUNPATH has relative entries, which work by accident from some folders.
  if (settings.empty()) map.command.directory = "/";
  map.command.timeout = loader_timeout;
  map.answer = run_captured(map.command);
  parse_loader_output(map.answer.out + "\n" + map.answer.err, map);
  for (auto& library : map.libraries) {
    if (library.file.path.empty()) continue;
    const auto path =
        std::filesystem::absolute(std::filesystem::path(map.command.directory) / library.file.path);
    library.file = read_elf(path.string());
  }
  if (binding == Binding::every_symbol && map.resolves()) {
    Words paths{root.path};
    for (const auto& library : map.libraries) paths.push_back(library.file.path);
    map.missing_symbols = find_missing_symbols(paths);
  }
  return map;
}

}  // namespace dft::probe
