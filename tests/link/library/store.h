/* A library's header. Unless STORE_PRIVATE is defined, it is annotated too. */
#ifndef STORE_H
#define STORE_H

void store_open(void);
int store_save(void);
void store_close(void);

#ifdef STORE_PRIVATE
static inline int store_save_twice(void) { return store_save() && store_save(); }
#else
#include <dftracer/dftracer.h>

static inline int store_save_twice(void) {
  DFTRACER_C_FUNCTION_START();
  const int saved = store_save() && store_save();
  DFTRACER_C_FUNCTION_END();
  return saved;
}
#endif

#endif
