/* How the front header reaches DFTracer's library, and learns whether the guard stands before it.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT
 *
 * These headers are read after the program's own, so they include no others, and every name in them
 * has a prefix. */
#ifndef DFTRACER_KIT_TRACER_H
#define DFTRACER_KIT_TRACER_H
#pragma GCC system_header

/* A function of these headers is compiled only into the files that use it. */
#ifdef __cplusplus
#define DFTKIT_FUNCTION inline __attribute__((__visibility__("hidden"), __no_instrument_function__))
extern "C" {
#else
#define DFTKIT_FUNCTION static __inline__ __attribute__((__no_instrument_function__))
#endif
/* The guard knows a span by the code and the stack frame that call it, so those must be the
 * annotated function's. */
#define DFTKIT_INLINE DFTKIT_FUNCTION __attribute__((__always_inline__))
#define DFTKIT_RARE DFTKIT_FUNCTION __attribute__((__cold__))

/* Every release has these functions. Call them through DFTKIT_CALL. */
struct DFTracerData;
void initialize_main(const char*, const char*, int*);
void initialize_no_bind(const char*, const char*, int*);
struct DFTracerData* initialize_region(const char*, const char*, int);
void finalize_region(struct DFTracerData*);
void update_metadata_int(struct DFTracerData*, const char*, int);
void update_metadata_string(struct DFTracerData*, const char*, const char*);
void dftkit_linked_finalize(void) __asm__("finalize");

/* Declares a function that the linker need not find. With noplt, older linkers too leave it to the
 * loader. */
#if __has_attribute(__noplt__)
#define DFTKIT_OPTIONAL(symbol) __attribute__((__weakref__(symbol), __unused__, __noplt__))
#else
#define DFTKIT_OPTIONAL(symbol) __attribute__((__weakref__(symbol), __unused__))
#endif

/* The C library. Before glibc 2.34 the loader's functions are in libdl, which DFTracer loads. They
 * are only called, never tested: in a program that is not position-independent, the linker would
 * make such a test false. */
struct dftkit_object { /* Dl_info */
  const char* dft_path;
  void* dft_base;
  const char* dft_symbol;
  void* dft_address;
};
char* dftkit_getenv(const char*) __asm__("getenv");
int dftkit_atexit(void (*)(void)) __asm__("atexit");
static void* dftkit_dlsym(void*, const char*) DFTKIT_OPTIONAL("dlsym");
static void* dftkit_dlopen(const char*, int) DFTKIT_OPTIONAL("dlopen");
static char* dftkit_dlerror(void) DFTKIT_OPTIONAL("dlerror");
static int dftkit_dladdr(const void*, struct dftkit_object*) DFTKIT_OPTIONAL("dladdr");

/* Every file that includes this header defines the mode, and the linker and the loader merge them
 * into one. */
enum {
  dftkit_undecided,
  dftkit_guarded,   /* The guard makes every call safe. */
  dftkit_unguarded, /* These headers do. */
  dftkit_finished   /* Unguarded, and after FINI, when a span would crash DFTracer 1.0. */
};
__attribute__((__weak__)) int dftkit_mode_v1;
#define DFTKIT_MODE() __atomic_load_n(&dftkit_mode_v1, __ATOMIC_ACQUIRE)
#define DFTKIT_SET_MODE(mode) __atomic_store_n(&dftkit_mode_v1, mode, __ATOMIC_RELEASE)

/* Only DFTracer's library defines this function, get_time(). */
#define DFTKIT_LIBRARY_SYMBOL "_Z8get_timev"
/* The guard defines this one too, DFTracer::finalize(), and comes first if it is loaded. */
#define DFTKIT_INTERFACE_SYMBOL "_ZN8DFTracer8finalizeEv"

/* Finds the first loaded object that defines a symbol. Returns 0 if there is none. */
DFTKIT_RARE int dftkit_find_object(const char* dft_symbol, struct dftkit_object* dft_object) {
  return dftkit_dladdr(dftkit_dlsym(NULL, dft_symbol), dft_object);
}

/* Returns an object's own function of that name, or null. */
DFTKIT_RARE void* dftkit_function_in(const struct dftkit_object* dft_object, const char* dft_name) {
  const int dft_if_loaded = 5; /* RTLD_LAZY | RTLD_NOLOAD */
  void* dft_handle = dftkit_dlopen(dft_object->dft_path, dft_if_loaded);
  void* dft_function = dft_handle ? dftkit_dlsym(dft_handle, dft_name) : NULL;
  /* An old release lacks some, and the program must not find that error pending. */
  if (!dft_function) dftkit_dlerror();
  return dft_function;
}

/* Asks DFTracer's library for a function, where the linker would prefer the program's own of that
 * name. */
DFTKIT_RARE void* dftkit_library_function(const char* dft_name) {
  struct dftkit_object dft_library;
  if (!dftkit_find_object(DFTKIT_LIBRARY_SYMBOL, &dft_library)) return NULL;
  return dftkit_function_in(&dft_library, dft_name);
}

/* DFTracer's functions have no prefix, and the linker binds a call to the program's own function of
 * the same name. So the macros call through this table, which has the guard's functions or else
 * DFTracer's. An entry is null if the release lacks it. */
enum {
  dftkit_entry_initialize_main,
  dftkit_entry_initialize_no_bind,
  dftkit_entry_initialize_region,
  dftkit_entry_finalize_region,
  dftkit_entry_update_metadata_int,
  dftkit_entry_update_metadata_string,
  dftkit_entry_update_metadata_int_type,
  dftkit_entry_update_metadata_string_type,
  dftkit_entry_update_relation,
  dftkit_entry_count
};
__attribute__((__weak__)) void* dftkit_table_v1[dftkit_entry_count];
__attribute__((__weak__)) int dftkit_table_is_filled_v1;
#define DFTKIT_ENTRY(name) __atomic_load_n(&dftkit_table_v1[dftkit_entry_##name], __ATOMIC_RELAXED)

/* The direct call serves if the loader does not know DFTracer. It also shows the linker and
 * dft-probe which functions the program uses. */
#define DFTKIT_CALL(name, arguments) \
  (DFTKIT_ENTRY(name) ? ((__typeof__(&name))DFTKIT_ENTRY(name))arguments : name arguments)

/* Returns the function that a table's entry gets. It avoids dlopen where it can, since that
 * allocates, and the first span may be in a signal handler. */
DFTKIT_RARE void* dftkit_look_up(const struct dftkit_object* dft_provider, const char* dft_name) {
  struct dftkit_object dft_first;
  void* dft_function = dftkit_dlsym(NULL, dft_name);
  if (dftkit_dladdr(dft_function, &dft_first) && dft_first.dft_base == dft_provider->dft_base)
    return dft_function;
  return dftkit_function_in(dft_provider, dft_name);
}

#define DFTKIT_FILL_ENTRY(provider, name)                                                  \
  __atomic_store_n(&dftkit_table_v1[dftkit_entry_##name], dftkit_look_up(provider, #name), \
                   __ATOMIC_RELAXED)

/* Threads that do this at the same time store the same values. */
DFTKIT_RARE void dftkit_fill_table(void) {
  struct dftkit_object dft_provider;
  if (__atomic_load_n(&dftkit_table_is_filled_v1, __ATOMIC_ACQUIRE)) return;
  if (dftkit_find_object(DFTKIT_INTERFACE_SYMBOL, &dft_provider)) {
    DFTKIT_FILL_ENTRY(&dft_provider, initialize_main);
    DFTKIT_FILL_ENTRY(&dft_provider, initialize_no_bind);
    DFTKIT_FILL_ENTRY(&dft_provider, initialize_region);
    DFTKIT_FILL_ENTRY(&dft_provider, finalize_region);
    DFTKIT_FILL_ENTRY(&dft_provider, update_metadata_int);
    DFTKIT_FILL_ENTRY(&dft_provider, update_metadata_string);
    DFTKIT_FILL_ENTRY(&dft_provider, update_metadata_int_type);
    DFTKIT_FILL_ENTRY(&dft_provider, update_metadata_string_type);
    DFTKIT_FILL_ENTRY(&dft_provider, update_relation);
  }
  __atomic_store_n(&dftkit_table_is_filled_v1, 1, __ATOMIC_RELEASE);
}

/* A run sets this variable. The guard can be missing all the same, if a script has replaced
 * LD_PRELOAD. */
DFTKIT_RARE int dftkit_has_guard(void) {
  struct dftkit_object dft_library, dft_first;
  if (!dftkit_getenv("DFT_GUARD_RUN")) return 0;
  if (!dftkit_find_object(DFTKIT_LIBRARY_SYMBOL, &dft_library)) return 1;
  return dftkit_find_object(DFTKIT_INTERFACE_SYMBOL, &dft_first) &&
         dft_first.dft_base != dft_library.dft_base;
}

/* Decides the mode, if that is still to be done. Without the guard the table is filled later, by
 * the first macro that calls DFTracer, so that a span which does nothing never asks the loader. */
DFTKIT_RARE int dftkit_is_guarded(void) {
  if (DFTKIT_MODE() != dftkit_undecided) return DFTKIT_MODE() == dftkit_guarded;
  if (!dftkit_has_guard()) {
    DFTKIT_SET_MODE(dftkit_unguarded);
    return 0;
  }
  dftkit_fill_table();
  DFTKIT_SET_MODE(dftkit_guarded);
  return 1;
}

#ifdef __cplusplus
}
#endif

#endif
