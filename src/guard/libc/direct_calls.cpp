#include "guard/libc/direct_calls.h"

#include <dlfcn.h>
#include <link.h>

#include <cstring>

#include "guard/base/interpose.h"

namespace dft::guard {
namespace {

// The symbols that a loaded library exports, found through its GNU hash table as the loader does.
class ExportedSymbols {
 public:
  explicit ExportedSymbols(const LoadedObject& object) {
    void* handle = handle_of(object);
    link_map* map = nullptr;
    if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) return;
    for (const Elf64_Dyn* entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) {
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

}  // namespace

void redirect_direct_calls() {
  const LoadedObject libc = object_named("libc.so");
  const LoadedObject guard = object_holding(reinterpret_cast<void*>(&redirect_direct_calls));
  const ExportedSymbols originals(libc);
  const ExportedSymbols wrappers(guard);

  const WritableSegment writable(originals.address());
  if (!writable) return;
  for (NextSymbol& next : NextSymbols()) {
    // This also looks the function up, while the table still has it.
    if (!next.is_glibcs_only_version()) continue;
    wrappers.for_each_function(next.name(), [&](const Elf64_Sym& wrapper) {
      const std::uintptr_t offset = guard.base + wrapper.st_value - libc.base;
      originals.for_each_function(next.name(), [offset](Elf64_Sym& one) { one.st_value = offset; });
    });
  }
}

}  // namespace dft::guard
