#include "guard/libc/direct_calls.h"

#include <elf.h>

#include <cstring>

#include "guard/base/interpose.h"

namespace dft::guard {
namespace {

// The symbols that a loaded library exports, found through its GNU hash table as the loader does.
class ExportedSymbols {
 public:
  explicit ExportedSymbols(const LoadedObject& object) {
    const auto* entry = static_cast<const Elf64_Dyn*>(object.dynamic_section);
    if (entry == nullptr) return;
    for (; entry->d_tag != DT_NULL; ++entry) {
      // On most machines the loader has made these addresses absolute.
      std::uintptr_t address = entry->d_un.d_ptr;
      if (address < object.base) address += object.base;
      if (entry->d_tag == DT_SYMTAB) symbols_ = reinterpret_cast<Elf64_Sym*>(address);
      if (entry->d_tag == DT_STRTAB) names_ = reinterpret_cast<const char*>(address);
      if (entry->d_tag == DT_GNU_HASH) table_ = reinterpret_cast<const HashHeader*>(address);
    }
  }

  const void* address() const { return symbols_; }

  // Calls `visit` with each version of the function.
  template <typename Visit>
  void for_each_function(const char* name, Visit visit) const {
    if (table_ == nullptr) return;
    const auto* bloom_filter = reinterpret_cast<const Elf64_Addr*>(table_ + 1);
    const auto* buckets = reinterpret_cast<const std::uint32_t*>(bloom_filter + table_->bloom_size);
    const std::uint32_t* chains = buckets + table_->bucket_count;
    std::uint32_t index = buckets[gnu_hash(name) % table_->bucket_count];
    for (bool is_past_chain = index == 0; !is_past_chain; ++index) {
      Elf64_Sym& symbol = symbols_[index];
      const bool is_function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
      if (is_function && std::strcmp(names_ + symbol.st_name, name) == 0) visit(symbol);
      // The lowest bit marks a chain's last symbol.
      is_past_chain = (chains[index - table_->first_symbol] & 1) != 0;
    }
  }

 private:
  struct HashHeader {
    std::uint32_t bucket_count;
    std::uint32_t first_symbol;
    std::uint32_t bloom_size;
    std::uint32_t bloom_shift;
  };

  static std::uint32_t gnu_hash(std::string_view name) {
    std::uint32_t hash = 5381;
    for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
    return hash;
  }

  Elf64_Sym* symbols_ = nullptr;
  const char* names_ = nullptr;
  const HashHeader* table_ = nullptr;
};

// UCX, which MPI libraries communicate through, looks mmap up and overwrites its code, to learn
// when memory that it has registered with the network goes away. It must find glibc's own.
bool is_patched_by_ucx(std::string_view name) { return name == "mmap" || name == "mmap64"; }

void redirect_functions_of(const LoadedObject& library, const LoadedObject& guard) {
  const ExportedSymbols originals(library);
  const ExportedSymbols wrappers(guard);
  const WritablePages writable(originals.address());
  if (!writable) return;
  for (NextSymbol& next : NextSymbols()) {
    if (is_patched_by_ucx(next.name())) continue;
    originals.for_each_function(next.name(), [&](Elf64_Sym& original) {
      // This also looks the function up, while the table still has it.
      if (!next.is_glibcs_only_version()) return;
      wrappers.for_each_function(next.name(), [&](const Elf64_Sym& wrapper) {
        original.st_value = guard.base + wrapper.st_value - library.base;
      });
    });
  }
}

}  // namespace

// The guard may be starting inside an allocator's first call, or inside a library's constructor. So
// nothing here may call dlopen, which allocates and runs constructors, or look up a name that is
// missing, which allocates the message.
void redirect_direct_calls() {
  const LoadedObject guard = object_holding(reinterpret_cast<void*>(&redirect_direct_calls));
  for (const char* name : glibc_libraries) {
    const LoadedObject library = object_named(name);
    if (library.path != nullptr) redirect_functions_of(library, guard);
  }
}

}  // namespace dft::guard
