#include "annotate/fortran/procedures.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "annotate/fortran/scope.h"
#include "annotate/project/tree.h"
#include "annotate/syntax/words.h"
#include "support/files.h"

namespace dft::annotate::fortran {
namespace {

namespace fs = std::filesystem;

// This is far beyond what the language allows. It bounds the search for a name in a file that is no
// Fortran.
constexpr std::size_t deepest_nesting = 64;

// The name in `subroutine step`, `pure real(8) function area(r)` or `REAL*8 FUNCTION F(X)`.
std::optional<WordIndex> procedure_name_in(const SourceStatement& statement) {
  if (statement[0] == "end") return std::nullopt;
  for (WordIndex at = 0; at < statement.size(); at = statement.after(at)) {
    if (is_one_of(statement[at], {"=", "::", ","})) break;
    if (is_one_of(statement[at], {"subroutine", "function"}) && statement.is_name(at + 1)) {
      return at + 1;
    }
  }
  return std::nullopt;
}

// The name in `module procedure step`.
std::optional<WordIndex> module_procedure_name_in(const SourceStatement& statement) {
  constexpr WordIndex name = 2;
  if (statement[0] != "module" || statement[1] != "procedure" || !statement.is_name(name)) {
    return std::nullopt;
  }
  return name;
}

// `module grid` or `program heat`
bool begins_named_unit(const SourceStatement& statement, std::string_view keyword) {
  return statement.size() == 2 && statement[0] == keyword && statement.is_name(1);
}

// The `grid` of `submodule (grid) io`, after which its procedures are named.
std::string ancestor_of_submodule(const SourceStatement& statement) {
  return std::string(statement[2]);
}

// `end`, `end subroutine step` or `endmodule`
bool ends_unit(const SourceStatement& statement) {
  constexpr std::string_view end = "end";
  if (!starts_with(statement[0], end) || statement.has("=")) return false;
  const std::string_view kind =
      statement[0] == end ? statement[1] : statement[0].substr(end.size());
  return is_one_of(kind, {"", "subroutine", "function", "procedure", "program", "module",
                          "submodule", "interface"});
}

// `interface`, `abstract interface` or `interface operator(+)`
bool begins_interface(const SourceStatement& statement) {
  const WordIndex keyword = statement[0] == "abstract" ? 1 : 0;
  return statement[keyword] == "interface" && !statement.has("=");
}

// The `Step` of `subroutine step() bind(c, name="Step")`. With a bare `bind(c)`, it is the
// procedure's own name.
std::optional<std::string> name_in_c(const SourceStatement& statement, WordIndex name) {
  const WordIndex bind = statement.find("bind", name + 1);
  if (bind == statement.size()) return std::nullopt;
  const std::string_view quoted = statement[bind + 6];
  if (statement[bind + 4] != "name" || quoted.size() <= 2) return statement.words[name];
  return std::string(quoted.substr(1, quoted.size() - 2));
}

// A call that ends the program says nothing of the caller's usual work.
bool reports_error(std::string_view subroutine) {
  return name_has_word(subroutine, {"abort", "exit", "stop", "error", "fatal", "assert"});
}

fs::path location_of(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

class ProcedureReader {
 public:
  explicit ProcedureReader(const std::vector<fs::path>& files) : files_(files) {
    for (const fs::path& file : files) locations_.push_back(location_of(file));
  }

  void read(const SourceStatement& statement) {
    const bool in_interface = !open_.empty() && open_.back()->kind == Kind::interface;
    const std::optional<WordIndex> procedure = procedure_name_in(statement);
    const std::optional<WordIndex> module_procedure = module_procedure_name_in(statement);
    if (ends_unit(statement)) {
      if (!open_.empty()) open_.pop_back();
    } else if (procedure) {
      begin_procedure(statement, *procedure);
    } else if (module_procedure) {
      // In an interface block, it only lists a procedure under a generic name.
      if (!in_interface) begin_procedure(statement, *module_procedure);
    } else if (begins_named_unit(statement, "module")) {
      begin(Kind::module, statement.words.back());
    } else if (statement[0] == "submodule" && open_.empty()) {
      begin(Kind::module, ancestor_of_submodule(statement));
    } else if (begins_named_unit(statement, "program")) {
      begin_program(statement, statement.words.back());
    } else if (begins_interface(statement)) {
      begin(Kind::interface, {});
    } else if (open_.empty()) {
      read_outside_units(statement);
    } else {
      Unit& unit = *open_.back();
      if (statement[0] == "contains") unit.has_contains = true;
      if (statement[0] == offload_directive) unit.procedure.is_offloaded = true;
      unit.scope.read(statement);
    }
  }

  std::vector<Procedure> finish() && {
    mark_long_units();
    std::vector<Procedure> procedures;
    for (Unit& unit : units_) {
      if (unit.kind == Kind::procedure) procedures.push_back(std::move(unit.procedure));
    }
    return procedures;
  }

 private:
  // An interface block and the procedures that it declares define nothing.
  enum class Kind { module, procedure, interface, declaration };

  struct Unit {
    Kind kind;
    Scope scope;
    // For any other kind of unit, only the name counts.
    Procedure procedure;
    bool has_contains = false;
    bool is_elemental = false;
  };

  Unit& begin(Kind kind, std::string name) {
    if (open_.size() == deepest_nesting) open_.clear();
    const Scope* host = open_.empty() ? nullptr : &open_.back()->scope;
    Unit& unit = units_.emplace_back(Unit{kind, Scope(host), {}});

    unit.procedure.span_name = name;
    unit.procedure.name = std::move(name);
    open_.push_back(&unit);
    return unit;
  }

  void set_place(Procedure& procedure, const SourceStatement& first) const {
    procedure.path = files_[first.file].lexically_normal();
    procedure.location = locations_[first.file];
    procedure.source = locations_.front();
    procedure.line = first.line;
  }

  void begin_program(const SourceStatement& statement, std::string name) {
    open_.clear();
    Procedure& program = begin(Kind::procedure, std::move(name)).procedure;
    set_place(program, statement);
    program.is_program = true;
  }

  // A main program needs no `program` statement.
  void read_outside_units(const SourceStatement& statement) {
    if (is_one_of(statement[0], {"block", "blockdata"})) {
      begin(Kind::declaration, {});
    } else if (is_one_of(statement[0], {"use", "implicit", "call", "print", "write"})) {
      begin_program(statement, "MAIN");
    }
  }

  void begin_procedure(const SourceStatement& statement, WordIndex name) {
    // Two arms of an #if may each have a first line for one procedure.
    const bool is_other_arm =
        !open_.empty() && open_.back()->kind == Kind::procedure && !open_.back()->has_contains;
    if (is_other_arm) {
      open_.back()->kind = Kind::declaration;
      open_.pop_back();
    }
    const Unit* host = open_.empty() ? nullptr : open_.back();
    const bool is_declared = host != nullptr && host->kind == Kind::interface;
    Unit& unit = begin(is_declared ? Kind::declaration : Kind::procedure, statement.words[name]);
    unit.is_elemental = statement.find("elemental") < name;
    Procedure& procedure = unit.procedure;
    set_place(procedure, statement);
    if (host != nullptr && host->kind == Kind::module) {
      procedure.span_name = host->procedure.name + "::" + procedure.name;
    }
    procedure.span_name = name_in_c(statement, name).value_or(procedure.span_name);
    // A function's result is a variable, even if nothing declares it.
    unit.scope.read({statement.line, {}, {"real", procedure.name}});
  }

  // The units that are long by their own work, or by a subroutine of another file, which may take
  // any time. A function of another file is most often an intrinsic.
  std::vector<Unit*> directly_long_units() {
    std::set<std::string> defined;
    for (const Unit& unit : units_) {
      if (unit.kind == Kind::procedure) defined.insert(unit.procedure.name);
    }
    const auto may_take_long = [&](const std::string& name) {
      return defined.count(name) == 0 && !reports_error(name);
    };
    std::vector<Unit*> long_units;
    for (Unit& unit : units_) {
      const std::set<std::string>& called = unit.scope.called_subroutines();
      if (unit.scope.runs_long() || std::any_of(called.begin(), called.end(), may_take_long)) {
        long_units.push_back(&unit);
      }
    }
    return long_units;
  }

  // Marks those, and all that call them.
  void mark_long_units() {
    std::multimap<std::string, Unit*> callers;
    for (Unit& unit : units_) {
      for (const std::string& name : unit.scope.called_subroutines()) callers.emplace(name, &unit);
      for (const std::string& name : unit.scope.called_functions()) callers.emplace(name, &unit);
    }
    std::vector<Unit*> pending = directly_long_units();
    while (!pending.empty()) {
      Unit& unit = *pending.back();
      pending.pop_back();
      // An elemental procedure is called for each element of an array.
      if (unit.kind != Kind::procedure || unit.procedure.is_long || unit.is_elemental) continue;
      unit.procedure.is_long = true;
      const auto [first, last] = callers.equal_range(unit.procedure.name);
      for (auto caller = first; caller != last; ++caller) pending.push_back(caller->second);
    }
  }

  const std::vector<fs::path>& files_;
  std::vector<fs::path> locations_;
  // The units must never move, since scopes point to their hosts.
  std::deque<Unit> units_;
  // The units that have begun and not ended, the innermost last.
  std::vector<Unit*> open_;
};

std::vector<Procedure> procedures_of(const ExpandedSource& source) {
  ProcedureReader reader(source.files);
  for (const SourceStatement& statement : source.statements) reader.read(statement);
  return std::move(reader).finish();
}

// The result is empty for a file that cannot be read.
ExpandedSource read_expanded(const fs::path& file, const IncludeSearch& search) {
  try {
    return expand_includes(read_file(file, max_file_size), file, search);
  } catch (const InputError&) {
    return {};
  }
}

std::vector<fs::path> files_among(const std::vector<fs::path>& paths, NameTest is_wanted) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    std::error_code missing;
    if (fs::is_regular_file(path, missing) && is_wanted(path)) files.push_back(path);
    if (!fs::is_directory(path, missing)) continue;
    for (const FoundSource& source : sources_below(path, is_wanted)) {
      files.push_back((path / source.name).lexically_normal());
    }
  }
  return files;
}

}  // namespace

std::vector<Procedure> procedures_in(std::string_view text, const fs::path& path) {
  return procedures_of(expand_includes(text, path, {}));
}

std::vector<Procedure> read_procedures(const fs::path& file, const IncludeSearch& search) {
  return procedures_of(read_expanded(file, search));
}

std::vector<fs::path> sources_among(const std::vector<fs::path>& paths) {
  return files_among(paths, is_fortran_name);
}

std::vector<Procedure> procedures_among(const std::vector<fs::path>& paths) {
  const std::vector<fs::path> sources = sources_among(paths);
  if (sources.empty()) return {};
  // An included file may have any name.
  IncludeSearch search;
  search.files = files_among(paths, [](const fs::path&) { return true; });

  std::vector<Procedure> all;
  std::set<fs::path> included;
  for (const fs::path& file : sources) {
    const ExpandedSource source = read_expanded(file, search);
    append(all, procedures_of(source));
    for (std::size_t index = 1; index < source.files.size(); ++index) {
      included.insert(location_of(source.files[index]));
    }
  }

  // Several versions of one module may include the same file.
  std::vector<Procedure> distinct;
  std::set<std::tuple<fs::path, std::size_t, std::string>> seen;
  for (Procedure& procedure : all) {
    if (included.count(procedure.source) > 0) continue;
    const bool is_new =
        seen.emplace(procedure.location, procedure.line, procedure.span_name).second;
    if (is_new) distinct.push_back(std::move(procedure));
  }
  return distinct;
}

bool is_excluded(const Procedure& procedure, const Settings& settings) {
  return settings.excludes(procedure.location) || settings.excludes(procedure.source) ||
         settings.matches(settings.exclude_functions, procedure.as_named());
}

bool is_selected(const Procedure& procedure, const Settings& settings) {
  if (procedure.is_offloaded || is_excluded(procedure, settings)) return false;
  return procedure.is_program || procedure.is_long ||
         settings.matches(settings.include_functions, procedure.as_named());
}

}  // namespace dft::annotate::fortran
