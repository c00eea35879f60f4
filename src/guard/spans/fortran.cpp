// Fortran procedures, through the hooks that -finstrument-functions makes the compiler call.
//
// A hook is given only the procedure's address. Its name comes from the symbol table in the
// program's file, once.
#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "dftracer/hook_marks.h"
#include "guard/base/exclusion.h"
#include "guard/spans/annotations.h"

namespace dft::guard {
namespace {

namespace mark = dftracer::hook_mark;

// The symbol table of one program or library, in a mapping of its file that is never given up.
class SymbolTable {
 public:
  void read(const LoadedObject& object) {
    base_ = object.base;
    const char* path = *object.path != '\0' ? object.path : "/proc/self/exe";
    const long fd = raw_syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return;
    struct stat status {};
    raw_syscall(SYS_fstat, fd, &status);
    const long mapping =
        raw_syscall(SYS_mmap, nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    raw_syscall(SYS_close, fd);
    if (mapping == -1) return;
    const auto size = static_cast<std::size_t>(status.st_size);
    find_symbols({reinterpret_cast<const char*>(mapping), size});
  }

  std::uintptr_t base() const { return base_; }

  // Empty if the table has no function there.
  std::string_view function_at(const void* address) const {
    const std::uintptr_t value = reinterpret_cast<std::uintptr_t>(address) - base_;
    for (const Elf64_Sym* symbol = begin_; symbol != end_; ++symbol) {
      if (symbol->st_value == value && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC) {
        return name_of(*symbol);
      }
    }
    return {};
  }

  // What follows `start` in the name of the first mark for which `accepts` takes that text.
  template <typename Predicate>
  std::optional<std::string_view> find_mark(std::string_view start, Predicate accepts) const {
    for (const Elf64_Sym* symbol = begin_; symbol != end_; ++symbol) {
      if (symbol->st_shndx != SHN_ABS || ELF64_ST_TYPE(symbol->st_info) == STT_FILE) continue;
      const std::string_view name = name_of(*symbol);
      const std::string_view rest = from(name, start.size());
      if (starts_with(name, start) && accepts(rest)) return rest;
    }
    return std::nullopt;
  }

  bool has_mark(std::string_view start) const {
    return find_mark(start, [](std::string_view) { return true; }).has_value();
  }

 private:
  void find_symbols(std::string_view file) {
    if (file.size() < sizeof(Elf64_Ehdr)) return;
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(file.data());
    const auto* sections = reinterpret_cast<const Elf64_Shdr*>(from(file, header.e_shoff).data());
    const std::size_t count = std::min<std::size_t>(
        header.e_shnum, from(file, header.e_shoff).size() / sizeof(*sections));
    const auto content = [file](const Elf64_Shdr& section) {
      return before(from(file, section.sh_offset), section.sh_size);
    };
    for (std::size_t index = 0; index < count; ++index) {
      if (sections[index].sh_type != SHT_SYMTAB || sections[index].sh_link >= count) continue;
      begin_ = reinterpret_cast<const Elf64_Sym*>(content(sections[index]).data());
      end_ = begin_ + content(sections[index]).size() / sizeof(Elf64_Sym);
      names_ = content(sections[sections[index].sh_link]);
    }
  }

  std::string_view name_of(const Elf64_Sym& symbol) const {
    const std::string_view rest = from(names_, symbol.st_name);
    return before(rest, rest.find('\0'));
  }

  std::uintptr_t base_ = 0;
  const Elf64_Sym* begin_ = nullptr;
  const Elf64_Sym* end_ = nullptr;
  std::string_view names_;
};

// What follows a dot tells copies, internal procedures and submodules apart: inner.0,
// solve_.constprop.1, grid.io
std::string_view without_suffix(std::string_view name) { return before(name, name.find('.')); }

// Splits `text` at the first `separator` into module::procedure.
void add_qualified(Text& name, std::string_view text, std::string_view separator) {
  const std::size_t position = text.find(separator);
  name.add(without_suffix(before(text, position))).add("::");
  name.add(without_suffix(from(text, position + separator.size())));
}

// Adds the name that the source gives to a symbol, or nothing if it has none there.
void add_source_name(Text& name, std::string_view symbol, const SymbolTable& table) {
  // The compiler makes `main`, helpers such as __grid_MOD___copy_grid_Cell, and the body that a
  // procedure shares with its ENTRY points.
  if (symbol == "main" || contains(symbol, "_MOD___") || starts_with(symbol, "master.")) return;

  std::string_view plain = without_suffix(symbol);
  const bool is_main_program = plain == "MAIN__" || plain == "_QQmain";
  if (ends_with(plain, "_")) plain.remove_suffix(1);
  if (starts_with(symbol, "__") && contains(from(symbol, 2), "_MOD_")) {
    add_qualified(name, from(symbol, 2), "_MOD_");  // gfortran: __grid_MOD_step
  } else if (starts_with(symbol, "_QM") && contains(symbol, "P")) {
    add_qualified(name, from(symbol, 3), "P");  // flang: _QMgridPstep
  } else if (contains(plain, "_mp_")) {
    add_qualified(name, plain, "_mp_");  // Intel: grid_mp_step_
  } else if (is_main_program) {
    const auto has_text = [](std::string_view program) { return !program.empty(); };
    name.add(table.find_mark(mark::program, has_text).value_or("MAIN"));
  } else {
    name.add(plain);
  }
}

// A pattern without a module matches the procedure in any.
bool matches(std::string_view hexadecimal_pattern, Text& name) {
  const auto digit = [](char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; };
  FixedText<256> pattern;
  for (std::size_t index = 0; index + 1 < hexadecimal_pattern.size(); index += 2) {
    const auto byte = static_cast<char>(digit(hexadecimal_pattern[index]) * 16 +
                                        digit(hexadecimal_pattern[index + 1]));
    pattern.add({&byte, 1});
  }
  const char* procedure = name.c_str() + name.view().rfind(':') + 1;
  return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0 ||
         fnmatch(pattern.c_str(), procedure, FNM_CASEFOLD) == 0;
}

bool is_excluded(Text& name, const SymbolTable& table) {
  const auto matches_name = [&name](std::string_view pattern) { return matches(pattern, name); };
  return table.find_mark(mark::exclude, matches_name).has_value();
}

// Threads read this table without a lock. A procedure past its capacity gets no span.
struct Procedure {
  std::atomic<const void*> address;
  // Empty if it is left out. Two Fortran names and their separator rarely need more.
  char name[120];
};

constexpr std::size_t max_procedures = 1 << 16;
std::atomic<Procedure*> procedures{nullptr};
std::size_t procedure_count = 0;
SymbolTable tables[64];
std::size_t table_count = 0;
pthread_mutex_t procedures_mutex = PTHREAD_MUTEX_INITIALIZER;

// The procedure's slot, or the free one where it belongs.
Procedure& slot_for(Procedure* slots, const void* address) {
  for (std::size_t index = reinterpret_cast<std::uintptr_t>(address) / 16;; ++index) {
    Procedure& slot = slots[index % max_procedures];
    const void* occupant = slot.address.load(std::memory_order_acquire);
    if (occupant == address || occupant == nullptr) return slot;
  }
}

const SymbolTable* table_for(const LoadedObject& object) {
  for (std::size_t index = 0; index < table_count; ++index) {
    if (tables[index].base() == object.base) return &tables[index];
  }
  if (object.path == nullptr || table_count == std::size(tables)) return nullptr;
  tables[table_count].read(object);
  return &tables[table_count++];
}

DFT_NOINLINE const char* add_procedure(const void* address) {
  const SavedErrno saved;
  const LoadedObject object = object_holding(address);
  const Lock lock(procedures_mutex);
  if (procedures == nullptr) {
    procedures = static_cast<Procedure*>(allocate_pages(max_procedures * sizeof(Procedure)));
  }
  if (procedures == nullptr || procedure_count > max_procedures * 3 / 4) return "";
  Procedure& slot = slot_for(procedures, address);
  if (slot.address == address) return slot.name;

  Text name(slot.name, sizeof slot.name);
  const SymbolTable* table = table_for(object);
  if (table != nullptr && table->has_mark(mark::annotated)) {
    add_source_name(name, table->function_at(address), *table);
    if (name.size() != 0 && is_excluded(name, *table)) name.clear();
  }
  name.c_str();  // Ends it with a NUL.
  ++procedure_count;
  slot.address.store(address, std::memory_order_release);
  return slot.name;
}

// nullptr if the procedure has not been seen yet.
inline const char* known_name_of(const void* address) {
  Procedure* slots = procedures.load(std::memory_order_acquire);
  if (slots == nullptr) return nullptr;
  const Procedure& slot = slot_for(slots, address);
  return slot.address.load(std::memory_order_relaxed) == address ? slot.name : nullptr;
}

}  // namespace

// The hooks are passed on too, since a profiler may be behind them.
DFT_FREQUENT_WRAP(void, __cyg_profile_func_enter, (void* procedure, void* caller)) {
  DFT_NEXT(__cyg_profile_func_enter)(procedure, caller);
  const char* name = known_name_of(procedure);
  if (!may_trace() || (name != nullptr && *name == '\0')) return;
  const Gate gate;
  if (!gate) return;
  if (name == nullptr) name = add_procedure(procedure);
  if (*name != '\0') {
    gate->stack.begin_span({name, category::fortran_app, RecordType::compiler_hook, nullptr},
                           DFT_CALLERS_STACK);
  }
}

DFT_FREQUENT_WRAP(void, __cyg_profile_func_exit, (void* procedure, void* caller)) {
  if (const char* name = known_name_of(procedure); name != nullptr && *name != '\0') {
    if (const Gate gate; gate) gate->stack.end_span(gate->stack.find_span(name), DFT_CALLERS_STACK);
  }
  DFT_NEXT(__cyg_profile_func_exit)(procedure, caller);
}

}  // namespace dft::guard
