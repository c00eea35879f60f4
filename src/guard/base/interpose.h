// How the guard stands in for a function of another library, and reaches the function that it
// hides.
#pragma once

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <string_view>

namespace dft::guard {

// An argument that is passed on unread: an integer or a pointer.
using Word = std::intptr_t;

// The next definition of an interposed symbol, in the loader's search order.
class alignas(16) NextSymbol {
 public:
  constexpr explicit NextSymbol(const char* name) : name_(name) {}

  // For the C library's functions. One that this C library lacks fails with ENOSYS.
  void* get() {
    void* address = address_.load(std::memory_order_relaxed);
    return address != nullptr ? address : resolve();
  }

  // The same, but nullptr if this C library lacks it.
  void* get_if_defined();

  // For other libraries, which a plug-in may have loaded privately: the definition that `code`
  // would have bound to.
  void* get_for(const void* code);

  const char* name() const { return name_; }

  // Whether it is glibc's own function, which no other library wraps, and has no older version that
  // behaves differently.
  bool is_glibcs_only_version();

 private:
  void* resolve();

  const char* name_;
  std::atomic<void*> address_{nullptr};
};

// All that the wrappers have declared.
struct NextSymbols {
  NextSymbol* begin() const;
  NextSymbol* end() const;
};

// Looks every symbol up now. Later, a lookup could run in a signal handler, or clear the program's
// dlerror().
void resolve_next_symbols();

// dlsym and dlopen themselves, even after GOTCHA has put its own in their place.
void* find_symbol(void* handle, const char* name);
void* open_library(const char* path, int flags);

// A program or shared library in memory.
struct LoadedObject {
  const char* path = nullptr;  // Empty for the program; nullptr if no object was found.
  std::uintptr_t base = 0;     // What the loader added to the addresses in the file.
  const void* dynamic_section = nullptr;
};

// How the names of glibc's files begin. Before 2.34, the last two have wrapped functions too.
constexpr const char* glibc_libraries[] = {"libc.so", "libpthread.so", "librt.so"};

// These take the loader's lock, so a function that signal handlers may call must not use them.
LoadedObject object_holding(const void* address);
LoadedObject object_named(std::string_view start_of_file_name);
void* handle_of(const LoadedObject& object);  // It stays loaded until dlclose.

// Makes an address in a loaded object writable, and afterwards leaves it as it was found. That
// covers the whole of a read-only segment, but only one page of a data segment.
class WritablePages {
 public:
  explicit WritablePages(const void* address);
  ~WritablePages();
  WritablePages(const WritablePages&) = delete;
  WritablePages& operator=(const WritablePages&) = delete;

  // False if the system refuses.
  explicit operator bool() const { return is_writable_; }

 private:
  std::uintptr_t start_ = 0;
  std::uintptr_t size_ = 0;  // 0 if nothing had to change.
  int protection_ = 0;
  bool is_writable_ = false;
};

// Whether the address is in a read-only part of an object that came with the program, and so never
// changes.
bool is_constant(const void* address);

// A system call that no wrapper sees. Returns -1 and sets errno on failure.
long forward_syscall(long number, long a, long b, long c, long d, long e, long f);

template <typename... Arguments>
long raw_syscall(long number, Arguments... arguments) {
  const long words[7] = {(long)arguments...};
  return forward_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

// Keeps errno as it was, across the guard's own system calls.
class SavedErrno {
 public:
  SavedErrno() = default;
  ~SavedErrno() { errno = value_; }
  SavedErrno(const SavedErrno&) = delete;
  SavedErrno& operator=(const SavedErrno&) = delete;

  int value() const { return value_; }

 private:
  const int value_ = errno;
};

// Zeroed memory straight from the kernel, since malloc may be the caller of a wrapper. nullptr if
// there is none.
void* allocate_pages(std::size_t size);
void release_pages(void* pages, std::size_t size);

}  // namespace dft::guard

// The guard is loaded with the program, so its thread-local data needs no lookup and no allocation.
#define DFT_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and parameter lists.

// Begins the definition of the exported symbol `name`. In C++ it is wrap_NAME, which keeps it apart
// from the system headers' own declarations and macros.
#define DFT_EXPORT(Result, name, parameters)                                                      \
  extern "C" __attribute__((visibility("default"))) Result wrap_##name parameters __asm__(#name); \
  Result wrap_##name parameters

// Defines next_NAME, in the section that NextSymbols walks.
#define DFT_DECLARE_NEXT(name)                                                                    \
  __attribute__((section("dft_next_symbols"), used)) static ::dft::guard::NextSymbol next_##name( \
      #name)

// DFT_EXPORT for a function whose body calls the one it hides, as DFT_NEXT(name)(arguments).
#define DFT_WRAP(Result, name, parameters) \
  DFT_DECLARE_NEXT(name);                  \
  DFT_EXPORT(Result, name, parameters)

// The same, for one that programs call in tight loops. All that it calls is inlined, but for what
// is marked DFT_NOINLINE.
#define DFT_FREQUENT_WRAP(Result, name, parameters)          \
  extern "C" __attribute__((flatten, visibility("default"))) \
  Result wrap_##name parameters __asm__(#name);              \
  DFT_WRAP(Result, name, parameters)

#define DFT_NEXT(name) reinterpret_cast<decltype(&wrap_##name)>(next_##name.get())
#define DFT_NEXT_FOR(name, code) reinterpret_cast<decltype(&wrap_##name)>(next_##name.get_for(code))

// NOLINTEND(bugprone-macro-parentheses)

#define DFT_NOINLINE __attribute__((noinline))

#define DFT_CALLER __builtin_return_address(0)
