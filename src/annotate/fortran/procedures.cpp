#include "annotate/fortran/procedures.h"

#include <algorithm>
#include <deque>

#include "annotate/fortran/scope.h"
#include "annotate/project/tree.h"
#include "support/files.h"

namespace dft::annotate::fortran {
namespace {

namespace fs = std::filesystem;

// Far beyond what the language allows. It bounds the search for a name in a file that is no
// Fortran.
constexpr std::size_t deepest_nesting = 64;

// The position of the name in `pure real(8) function area(r)`, `subroutine step` or `REAL*8
// FUNCTION F(X)`.
std::optional<std::size_t> procedure_name_in(const SourceStatement& statement) {
  if (statement[0] == "end") return std::nullopt;
  for (std::size_t at = 0; at < statement.size(); at = statement.after(at)) {
    if (is_one_of(statement[at], {"=", "::", ","})) break;
    if (is_one_of(statement[at], {"subroutine", "function"}) && statement.is_name(at + 1))
      return at + 1;
  }
  return std::nullopt;
}

// end, end subroutine step, or endmodule
bool ends_unit(const SourceStatement& statement) {
  if (!starts_with(statement[0], "end") || statement.find("=") < statement.size()) return false;
  const std::string_view kind = statement[0] == "end" ? statement[1] : statement[0].substr(3);
  return is_one_of(kind, {"", "subroutine", "function", "procedure", "program", "module",
                          "submodule", "interface"});
}

// interface, abstract interface, or interface operator(+)
bool begins_interface(const SourceStatement& statement) {
  return statement[statement[0] == "abstract" ? 1 : 0] == "interface" &&
         statement.find("=") == statement.size();
}

// bind(c) or bind(c, name="Step")
std::optional<std::string> name_in_c(const SourceStatement& statement, std::size_t name) {
  const std::size_t bind = statement.find("bind", name + 1);
  if (bind == statement.size()) return std::nullopt;
  const std::string_view label = statement[bind + 6];
  return statement[bind + 4] == "name" && label.size() > 2
             ? std::string(label.substr(1, label.size() - 2))
             : statement.words[name];
}

// A call that ends the program says nothing of the caller's usual work.
bool reports_error(std::string_view subroutine) {
  return name_has_word(subroutine, {"abort", "exit", "stop", "error", "fatal", "assert"});
}

class ProcedureReader {
 public:
  explicit ProcedureReader(fs::path location) : location_(std::move(location)) {}

  void read(const SourceStatement& statement) {
    const bool in_interface = !open_.empty() && open_.back()->kind == Kind::interface;
    const bool is_named = statement.is_name(1) && statement.size() == 2;
    if (ends_unit(statement)) {
      if (!open_.empty()) open_.pop_back();
    } else if (const auto name = procedure_name_in(statement)) {
      begin_procedure(statement, *name);
    } else if (statement[0] == "module" && statement[1] == "procedure" && statement.is_name(2)) {
      if (!in_interface) begin_procedure(statement, 2);
    } else if (statement[0] == "module" && is_named) {
      begin(Kind::module, statement.words[1]);
    } else if (statement[0] == "submodule" && open_.empty()) {
      begin(Kind::module, std::string(statement[2]));  // submodule (parent) name
    } else if (statement[0] == "program" && is_named) {
      begin_program(statement, statement.words[1]);
    } else if (begins_interface(statement)) {
      begin(Kind::interface, {});
    } else if (open_.empty()) {
      read_outside_units(statement);
    } else {
      Unit& unit = *open_.back();
      unit.has_contains |= statement[0] == "contains";
      unit.procedure.is_offloaded |= statement[0] == offload_directive;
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
    Procedure procedure;  // for any other kind, only its name
    bool has_contains = false;
    bool is_elemental = false;
  };

  Unit& begin(Kind kind, std::string name) {
    if (open_.size() == deepest_nesting) open_.clear();
    Unit& unit =
        units_.emplace_back(Unit{kind, Scope(open_.empty() ? nullptr : &open_.back()->scope), {}});
    unit.procedure.location = location_;
    unit.procedure.span_name = name;
    unit.procedure.name = std::move(name);
    open_.push_back(&unit);
    return unit;
  }

  void begin_program(const SourceStatement& statement, std::string name) {
    open_.clear();
    Procedure& program = begin(Kind::procedure, std::move(name)).procedure;
    program.line = statement.line;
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

  void begin_procedure(const SourceStatement& statement, std::size_t name) {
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
    procedure.line = statement.line;
    if (host != nullptr && host->kind == Kind::module)
      procedure.span_name = host->procedure.name + "::" + procedure.name;
    procedure.span_name = name_in_c(statement, name).value_or(procedure.span_name);
    // A function's result is a variable, even if nothing declares it.
    unit.scope.read({statement.line, {}, {"real", procedure.name}});
  }

  // A subroutine of another file may take any time. A function of another file is most often an
  // intrinsic.
  void mark_long_units() {
    std::set<std::string> defined;
    std::multimap<std::string, Unit*> callers;
    for (Unit& unit : units_) {
      if (unit.kind == Kind::procedure) defined.insert(unit.procedure.name);
      for (const std::string& name : unit.scope.called_subroutines()) callers.emplace(name, &unit);
      for (const std::string& name : unit.scope.called_functions()) callers.emplace(name, &unit);
    }
    const auto may_take_long = [&](const std::string& name) {
      return defined.count(name) == 0 && !reports_error(name);
    };
    std::vector<Unit*> pending;
    for (Unit& unit : units_) {
      const std::set<std::string>& called = unit.scope.called_subroutines();
      if (unit.scope.runs_long() || std::any_of(called.begin(), called.end(), may_take_long))
        pending.push_back(&unit);
    }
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

  fs::path location_;
  std::deque<Unit> units_;  // they never move, since scopes point to their hosts
  std::vector<Unit*> open_;
};

}  // namespace

std::vector<Procedure> procedures_in(std::string_view text, const fs::path& location) {
  ProcedureReader reader(location);
  for (const SourceStatement& statement : statements_of(text, location)) reader.read(statement);
  return std::move(reader).finish();
}

std::vector<Procedure> read_procedures(const fs::path& file) {
  try {
    return procedures_in(read_file(file, max_file_size), fs::weakly_canonical(fs::absolute(file)));
  } catch (const InputError&) {
    return {};
  }
}

std::vector<fs::path> sources_among(const std::vector<fs::path>& paths) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    std::error_code missing;
    if (fs::is_regular_file(path, missing) && is_fortran_name(path)) files.push_back(path);
    if (!fs::is_directory(path, missing)) continue;
    for (const FoundSource& source : sources_below(path, is_fortran_name))
      files.push_back((path / source.name).lexically_normal());
  }
  return files;
}

bool is_excluded(const Procedure& procedure, const Settings& settings) {
  return settings.excludes(procedure.location) ||
         settings.matches(settings.exclude_functions, procedure.as_named());
}

bool is_selected(const Procedure& procedure, const Settings& settings) {
  if (procedure.is_offloaded || is_excluded(procedure, settings)) return false;
  return procedure.is_program || procedure.is_long ||
         settings.matches(settings.include_functions, procedure.as_named());
}

}  // namespace dft::annotate::fortran
