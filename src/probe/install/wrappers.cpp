#include "probe/install/wrappers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "probe/binary/elf_image.h"
#include "support/files.h"

namespace dft::probe::installer {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view binding_macro = "GOTCHA_BINDING_MACRO(";

// brahma writes the release 4.1.6 as 400106.
constexpr int major_unit = 100000;
constexpr int minor_unit = 100;

// Where the wrappers for MPI or for HDF5 are declared.
struct Interface {
  std::string macro_stem;  // MPI or HDF5, as in BRAHMA_MPI_VERSION.
  Words headers;           // They have the same names in brahma and in DFTracer.
  std::string essential;   // A set without this function is of no use.
};

// Both projects' headers as one text, with no #include, so that the preprocessor needs nothing
// else.
struct Headers {
  std::vector<fs::path> brahma_files;
  std::string text;
};

Headers read_headers(const Interface& interface, const fs::path& sources) {
  Headers headers;
  for (const auto& name : interface.headers) {
    headers.brahma_files.push_back(sources / "brahma/include/brahma/interface" / name);
    for (const auto& file :
         {headers.brahma_files.back(), sources / "dftracer/src/dftracer/core/brahma" / name}) {
      for (const auto& line : split(read_file(file), '\n')) {
        if (!starts_with(line, "#include")) headers.text += line + "\n";
      }
    }
  }
  return headers;
}

// The release at which each range starts: BRAHMA_MPI_VERSION >= 400106
std::vector<Release> range_starts(const Interface& interface, const std::string& text) {
  const auto test = fmt::format("BRAHMA_{}_VERSION >= ", interface.macro_stem);
  std::set<int> numbers;
  for (auto at = text.find(test); at != std::string::npos; at = text.find(test, at + 1)) {
    numbers.insert(std::atoi(text.c_str() + at + test.size()));
  }
  std::vector<Release> releases;
  releases.reserve(numbers.size());
  for (const int number : numbers) {
    releases.push_back(
        {number / major_unit, number % major_unit / minor_unit, number % minor_unit});
  }
  return releases;
}

// DFTracer's wrapper: int MPI_File_close(MPI_File* fh) override;
std::optional<std::string> overridden_function(const std::string& statement) {
  if (!ends_with(statement, "override")) return std::nullopt;
  const auto head = statement.substr(0, statement.find('('));
  return head.substr(head.find_last_of(" \n*&") + 1);
}

// Empty if DFTracer wraps a function that brahma does not bind, since that would not compile.
SymbolNames wrapped_functions(const std::string& preprocessed) {
  SymbolNames bound;
  SymbolNames wrapped;
  for (const auto& statement : split(preprocessed, ';')) {
    if (contains(statement, binding_macro)) {
      const auto first_argument = split_command(between(statement, binding_macro, ","));
      bound.insert(first_argument.begin(), first_argument.end());
    }
    if (const auto function = overridden_function(statement)) wrapped.insert(*function);
  }
  if (!std::includes(bound.begin(), bound.end(), wrapped.begin(), wrapped.end())) return {};
  return wrapped;
}

SymbolNames exported_functions(const Words& libraries) {
  SymbolNames names;
  for (const auto& path : libraries) {
    const ElfImage image(path);
    const auto symbols = image.symbols(SHT_DYNSYM);
    for (const auto& symbol : symbols.entries()) {
      const auto name = symbols.text(symbol.st_name);
      if (symbol.st_shndx != SHN_UNDEF && starts_with_any(name, {"MPI", "H5"})) names.emplace(name);
    }
  }
  return names;
}

// Asks the preprocessor which wrappers each release would get.
class Catalogue {
 public:
  Catalogue(const Interface& interface, const Headers& headers, const Site& site,
            const fs::path& sources)
      : interface_(interface),
        compiler_(site.cxx.compiler),
        file_(sources / "wrappers.cpp"),
        exported_(exported_functions(site.loaded_libraries)) {
    write_file(file_, headers.text);
  }

  // What would be compiled if the library claimed to be this release; nothing if that is of no use.
  std::optional<WrapperSet> set_for(const std::string& family, const Release& release) const {
    Command preprocess(compiler_);
    append(preprocess.argv,
           {"-E", "-P", file_.string(), "-DBRAHMA_ENABLE_" + interface_.macro_stem,
            fmt::format("-DBRAHMA_{}_IMPL_{}", interface_.macro_stem, family),
            fmt::format("-DBRAHMA_{}_VERSION={}", interface_.macro_stem, release_number(release))});
    WrapperSet set{family, release, wrapped_functions(run_captured(preprocess).out), {}};
    if (set.functions.count(interface_.essential) == 0) return std::nullopt;
    std::set_difference(set.functions.begin(), set.functions.end(), exported_.begin(),
                        exported_.end(), std::inserter(set.absent, set.absent.end()));
    return set;
  }

 private:
  Interface interface_;
  Words compiler_;
  fs::path file_;
  SymbolNames exported_;
};

std::string title_of(const WrapperSet& set) {
  return (set.family.empty() ? "HDF5" : set.family) + " " + set.release.text();
}

std::string some_of(const SymbolNames& names) {
  constexpr std::size_t most_shown = 3;
  Words shown(names.begin(), names.end());
  shown.resize(std::min(shown.size(), most_shown));
  return join(shown, ", ") + (names.size() > shown.size() ? ", ..." : "");
}

Diagnostic no_fit(const std::vector<WrapperSet>& sets, const IoLibrary& library) {
  Words evidence{library.path};
  for (const auto& set : sets) {
    evidence.push_back(fmt::format("of the wrappers for {}, it lacks {}: {}", title_of(set),
                                   counted(set.absent.size(), "function"), some_of(set.absent)));
  }
  return {DiagnosticId::no_wrappers, "DFTracer has no wrappers that fit " + library.name(),
          evidence};
}

Diagnostic substitution(const WrapperSet& set, const IoLibrary& library) {
  const auto fit = set.absent.empty()
                       ? fmt::format("it has all {} of their functions", set.functions.size())
                       : fmt::format("it has {} of their {} functions, and these are left out: {}",
                                     set.functions.size() - set.absent.size(), set.functions.size(),
                                     some_of(set.absent));
  return {DiagnosticId::nearest_wrappers,
          fmt::format("DFTracer does not know {}, so its wrappers for {} are used", library.name(),
                      title_of(set)),
          {fit}};
}

WrapperChoice choose(const Interface& interface, const IoLibrary& library, const Words& families,
                     const Site& site, const fs::path& sources) {
  const auto headers = read_headers(interface, sources);
  const Catalogue catalogue(interface, headers, site, sources);
  if (!families.empty()) {
    const auto own = catalogue.set_for(families.front(), library.release);
    if (own) return {own};
  }

  std::vector<WrapperSet> sets;
  for (const auto& family : families) {
    for (const auto& release : range_starts(interface, headers.text)) {
      const auto set = catalogue.set_for(family, release);
      if (set) sets.push_back(*set);
    }
  }
  const WrapperSet* fit = nearest_fit(sets, library);
  if (fit == nullptr) return {std::nullopt, no_fit(sets, library)};
  for (const auto& file : headers.brahma_files) {
    write_file(file, without_bindings(read_file(file), fit->absent));
  }
  return {*fit, std::nullopt, {substitution(*fit, library)}};
}

}  // namespace

int release_number(const Release& release) {
  return release.first * major_unit + release.second * minor_unit + release.third;
}

const WrapperSet* nearest_fit(const std::vector<WrapperSet>& sets, const IoLibrary& library) {
  const auto is_own_family = [&](const WrapperSet& set) {
    return library.families.empty() || set.family == library.families.front();
  };
  const auto is_own_series = [&](const WrapperSet& set) {
    return is_own_family(set) && set.release.first == library.release.first &&
           set.release.second == library.release.second;
  };
  // Less is better. Release numbers of two families cannot be compared, but the larger set is
  // always the nearer.
  const auto rank = [&](const WrapperSet& set) {
    return std::tuple(set.absent.size(), !is_own_family(set), !is_own_series(set),
                      -static_cast<long>(set.functions.size()));
  };
  const WrapperSet* best = nullptr;
  for (const auto& set : sets) {
    const bool fits = set.absent.empty() || is_own_series(set);
    if (fits && (best == nullptr || rank(set) < rank(*best))) best = &set;
  }
  return best;
}

// GOTCHA_BINDING_MACRO(H5close, brahma::HDF5);
std::string without_bindings(std::string_view header, const SymbolNames& functions) {
  std::string text(header);
  for (const auto& function : functions) {
    const auto start = text.find(fmt::format("{}{},", binding_macro, function));
    if (start != std::string::npos) text.erase(start, text.find(';', start) + 1 - start);
  }
  return text;
}

WrapperChoice choose_mpi_wrappers(const Site& site, const fs::path& sources) {
  const auto& mpi = site.mpi.value();
  return choose({"MPI", {"mpi.h", "mpiio.h"}, "MPI_File_open"}, mpi, mpi.families, site, sources);
}

WrapperChoice choose_hdf5_wrappers(const Site& site, const fs::path& sources) {
  return choose({"HDF5", {"hdf5.h"}, "H5Fopen"}, site.hdf5.value(), {""}, site, sources);
}

}  // namespace dft::probe::installer
