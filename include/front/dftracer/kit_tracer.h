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

/* What every release has. */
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

/* What only later releases have. Each is null where it is missing. */
static void dftkit_update_int_type(struct DFTracerData*, const char*, int, int)
    DFTKIT_OPTIONAL("update_metadata_int_type");
static void dftkit_update_string_type(struct DFTracerData*, const char*, const char*, int)
    DFTKIT_OPTIONAL("update_metadata_string_type");
static void dftkit_set_app_int(const char*, int) DFTKIT_OPTIONAL("set_app_metadata_int");
static void dftkit_set_app_string(const char*, const char*)
    DFTKIT_OPTIONAL("set_app_metadata_string");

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
#define DFTKIT_MODE() __atomic_load_n(&dftkit_mode_v1, __ATOMIC_RELAXED)
#define DFTKIT_SET_MODE(mode) __atomic_store_n(&dftkit_mode_v1, mode, __ATOMIC_RELAXED)

/* A function that only DFTracer's library defines: get_time(). */
#define DFTKIT_LIBRARY_SYMBOL "_Z8get_timev"

/* Finds the first loaded object that defines a symbol. Returns 0 if there is none. */
DFTKIT_RARE int dftkit_find_object(const char* dft_symbol, struct dftkit_object* dft_object) {
  return dftkit_dladdr(dftkit_dlsym(NULL, dft_symbol), dft_object);
}

/* Asks DFTracer's library for a function, where the linker would prefer the program's own of that
 * name. */
DFTKIT_RARE void* dftkit_library_function(const char* dft_name) {
  const int dft_if_loaded = 5; /* RTLD_LAZY | RTLD_NOLOAD */
  struct dftkit_object dft_library;
  void *dft_handle, *dft_function;
  if (!dftkit_find_object(DFTKIT_LIBRARY_SYMBOL, &dft_library)) return NULL;
  dft_handle = dftkit_dlopen(dft_library.dft_path, dft_if_loaded);
  dft_function = dft_handle ? dftkit_dlsym(dft_handle, dft_name) : NULL;
  /* An old release lacks some, and the program must not find that error pending. */
  if (!dft_function) dftkit_dlerror();
  return dft_function;
}

/* A run sets this variable. The guard can be missing all the same, if a script has replaced
 * LD_PRELOAD. */
DFTKIT_RARE int dftkit_has_guard(void) {
  struct dftkit_object dft_library, dft_first;
  if (!dftkit_getenv("DFT_GUARD_RUN")) return 0;
  if (!dftkit_find_object(DFTKIT_LIBRARY_SYMBOL, &dft_library)) return 1;
  return dftkit_find_object("initialize_region", &dft_first) &&
         dft_first.dft_base != dft_library.dft_base;
}

/* Decides the mode, if that is still to be done. */
DFTKIT_RARE int dftkit_is_guarded(void) {
  if (DFTKIT_MODE() == dftkit_undecided)
    DFTKIT_SET_MODE(dftkit_has_guard() ? dftkit_guarded : dftkit_unguarded);
  return DFTKIT_MODE() == dftkit_guarded;
}

#ifdef __cplusplus
}
#endif

#endif
