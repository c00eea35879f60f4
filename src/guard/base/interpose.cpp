#include "guard/base/interpose.h"

#include <dlfcn.h>
#include <link.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <initializer_list>

#include "guard/base/text.h"

// The linker marks both ends of the section in which DFT_WRAP puts its symbols.
extern "C" __attribute__((visibility("hidden"))) dft::guard::NextSymbol __start_dft_next_symbols[],
    __stop_dft_next_symbols[];

namespace dft::guard {
namespace {

DFT_DECLARE_NEXT(syscall);
std::atomic<void* (*)(void*, const char*)> true_dlsym{nullptr};
std::atomic<void* (*)(const char*, int)> true_dlopen{nullptr};

struct Range {
  std::uintptr_t start;
  std::uintptr_t size;

  bool holds(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - start < size;
  }
};

Range constant_ranges[256];
std::atomic<std::size_t> constant_range_count{0};

long not_implemented() {
  errno = ENOSYS;
  return -1;
}

// dlsym finds no symbol that glibc keeps only for old programs, and before 2.36 it prefers a
// symbol's oldest version.
bool needs_version(std::string_view name) {
  return contains(name, "xstat") || starts_with(name, "posix_spawn") ||
         starts_with(name, "lio_listio");
}

bool is_in_glibc(const void* address) {
  const std::string_view library = file_name(object_holding(address).path);
  return std::any_of(std::begin(glibc_libraries), std::end(glibc_libraries),
                     [library](const char* name) { return starts_with(library, name); });
}

void* find_by_version(const char* name, void* otherwise) {
  for (const char* version : {"GLIBC_2.4", "GLIBC_2.15", "GLIBC_2.17", "GLIBC_2.2.5"}) {
    if (void* address = dlvsym(RTLD_NEXT, name, version)) return address;
  }
  return otherwise;
}

const void* dynamic_section_of(const dl_phdr_info& object) {
  for (int index = 0; index < object.dlpi_phnum; ++index) {
    const auto& header = object.dlpi_phdr[index];
    if (header.p_type != PT_DYNAMIC) continue;
    return reinterpret_cast<const void*>(object.dlpi_addr + header.p_vaddr);
  }
  return nullptr;
}

// Calls `accepts` on each loaded object until it returns true.
template <typename Predicate>
LoadedObject find_object(Predicate accepts) {
  struct Search {
    Predicate& accepts;
    LoadedObject found;
  } search{accepts, {}};
  const auto visit = [](dl_phdr_info* object, std::size_t, void* data) {
    auto& state = *static_cast<Search*>(data);
    if (!state.accepts(*object)) return 0;
    state.found = {object->dlpi_name, object->dlpi_addr, dynamic_section_of(*object)};
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

struct Segment {
  LoadedObject object;
  Range range{};
  std::uint32_t flags = 0;
};

Segment segment_holding(const void* address) {
  Segment found;
  found.object = find_object([&](const dl_phdr_info& object) {
    for (int index = 0; index < object.dlpi_phnum; ++index) {
      const auto& header = object.dlpi_phdr[index];
      const Range range{object.dlpi_addr + header.p_vaddr, header.p_memsz};
      if (header.p_type != PT_LOAD || !range.holds(address)) continue;
      found.range = range;
      found.flags = header.p_flags;
      return true;
    }
    return false;
  });
  return found;
}

// Asks the kernel to add zero to the word, which changes nothing, and fails on a read-only page.
bool is_writable_now(std::uintptr_t word) {
  const SavedErrno saved;
  constexpr int add_zero = FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0);
  int unused = 0;
  return raw_syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, word, add_zero) >= 0;
}

void find_constant_ranges() {
  std::size_t count = 0;
  find_object([&count](const dl_phdr_info& object) {
    for (int index = 0; index < object.dlpi_phnum && count < std::size(constant_ranges); ++index) {
      const auto& segment = object.dlpi_phdr[index];
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
      constant_ranges[count++] = {object.dlpi_addr + segment.p_vaddr, segment.p_memsz};
    }
    return false;
  });
  constant_range_count = count;
}

void* find_outside_guard(const LoadedObject& object, const char* name) {
  void* handle = handle_of(object);
  if (handle == nullptr) return nullptr;
  void* address = find_symbol(handle, name);
  dlclose(handle);
  if (address == nullptr || object_holding(address).base == object_holding(&true_dlsym).base) {
    return nullptr;
  }
  handle_of(object_holding(address));  // The address is remembered, so its library must stay.
  return address;
}

// A caller that ends in a tail call leaves no trace of itself, so any private definition has to do.
void* find_in_any_object(const char* name) {
  for (std::size_t wanted = 0;; ++wanted) {
    std::size_t position = 0;
    const LoadedObject object =
        find_object([&](const dl_phdr_info&) { return position++ == wanted; });
    if (object.path == nullptr) return nullptr;
    if (void* address = find_outside_guard(object, name)) return address;
  }
}

}  // namespace

DFT_NOINLINE void* NextSymbol::resolve() {
  const SavedErrno saved;
  void* address = find_symbol(RTLD_NEXT, name_);
  if (needs_version(name_) && (address == nullptr || is_in_glibc(address))) {
    address = find_by_version(name_, address);
  }
  if (address == nullptr) address = reinterpret_cast<void*>(&not_implemented);
  // The first answer stands. A later one may be the guard's own wrapper (libc/direct_calls.h).
  void* earlier = nullptr;
  const bool is_first = address_.compare_exchange_strong(earlier, address);
  return is_first ? address : earlier;
}

void* NextSymbol::get_if_defined() {
  void* address = get();
  return address != reinterpret_cast<void*>(&not_implemented) ? address : nullptr;
}

DFT_NOINLINE void* NextSymbol::get_for(const void* code) {
  void* address = get();
  if (address != reinterpret_cast<void*>(&not_implemented)) return address;

  const SavedErrno saved;
  struct Binding {
    const NextSymbol* symbol;
    const void* code;
    void* address;
  };
  constexpr std::size_t remembered = 31;
  static DFT_THREAD_LOCAL Binding bindings[remembered];
  const auto hash = reinterpret_cast<std::uintptr_t>(code) + reinterpret_cast<std::uintptr_t>(this);
  Binding& binding = bindings[hash % remembered];
  if (binding.symbol == this && binding.code == code) return binding.address;

  void* found = find_outside_guard(object_holding(code), name_);
  if (found == nullptr) found = find_in_any_object(name_);
  if (found == nullptr) return address;
  binding = {this, code, found};
  return found;
}

bool NextSymbol::is_glibcs_only_version() { return !needs_version(name_) && is_in_glibc(get()); }

NextSymbol* NextSymbols::begin() const { return __start_dft_next_symbols; }
NextSymbol* NextSymbols::end() const { return __stop_dft_next_symbols; }

void resolve_next_symbols() {
  true_dlsym = &dlsym;
  true_dlopen = &dlopen;
  find_constant_ranges();
  for (NextSymbol& symbol : NextSymbols()) symbol.get();
  dlerror();  // Some of them are in libraries that this program does not have.
}

void* find_symbol(void* handle, const char* name) {
  const auto known = true_dlsym.load(std::memory_order_relaxed);
  const auto look_up = known != nullptr ? known : &dlsym;
  // `volatile` prevents a tail call, after which RTLD_NEXT would be counted from our caller.
  void* volatile address = look_up(handle, name);
  return address;
}

void* open_library(const char* path, int flags) {
  const auto known = true_dlopen.load(std::memory_order_relaxed);
  const auto open = known != nullptr ? known : &dlopen;
  return open(path, flags);
}

LoadedObject object_holding(const void* address) { return segment_holding(address).object; }

WritablePages::WritablePages(const void* address) {
  const Segment loaded = segment_holding(address);
  if (loaded.object.path == nullptr) return;
  const auto page_size = static_cast<std::uintptr_t>(getpagesize());
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(address) / page_size * page_size;
  is_writable_ = is_writable_now(page);
  if (is_writable_) return;

  // The pages of a writable segment differ: the loader protects some after relocation, and tools
  // such as GOTCHA unprotect some of those again, and count on their staying so.
  const Range range = (loaded.flags & PF_W) != 0 ? Range{page, page_size} : loaded.range;
  start_ = range.start / page_size * page_size;
  size_ = range.start + range.size - start_;
  protection_ = (loaded.flags & PF_X) != 0 ? PROT_READ | PROT_EXEC : PROT_READ;
  is_writable_ = raw_syscall(SYS_mprotect, start_, size_, protection_ | PROT_WRITE) == 0;
}

WritablePages::~WritablePages() {
  if (size_ != 0) raw_syscall(SYS_mprotect, start_, size_, protection_);
}

LoadedObject object_named(std::string_view start_of_file_name) {
  return find_object([&](const dl_phdr_info& object) {
    return starts_with(file_name(object.dlpi_name), start_of_file_name);
  });
}

void* handle_of(const LoadedObject& object) {
  if (object.path == nullptr) return nullptr;
  return open_library(*object.path != '\0' ? object.path : nullptr, RTLD_LAZY | RTLD_NOLOAD);
}

bool is_constant(const void* address) {
  return std::any_of(constant_ranges, constant_ranges + constant_range_count,
                     [address](const Range& range) { return range.holds(address); });
}

long forward_syscall(long number, long a, long b, long c, long d, long e, long f) {
  return reinterpret_cast<long (*)(long, ...)>(next_syscall.get())(number, a, b, c, d, e, f);
}

void release_pages(void* pages, std::size_t size) {
  if (pages != nullptr) raw_syscall(SYS_munmap, pages, size);
}

void* allocate_pages(std::size_t size) {
  const long pages = raw_syscall(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == -1) return nullptr;
  // Most of these pages are never touched, and a huge page would make them all resident.
  raw_syscall(SYS_madvise, pages, size, MADV_NOHUGEPAGE);
  return reinterpret_cast<void*>(pages);
}

}  // namespace dft::guard
