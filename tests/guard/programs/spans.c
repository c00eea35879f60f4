// Spans that do not nest tidily, or whose texts do not last.
#include "common.h"

#include <dlfcn.h>

static struct DFTracerData* begin(const char* name) {
  return initialize_region(name, C_LOG_CATEGORY, DF_DATA_EVENT);
}

static void names_in_one_buffer(void) {
  char name[16];
  for (int i = 0; i < 30000; i++) {
    snprintf(name, sizeof name, "phase_%d", i % 3);
    finalize_region(begin(name));
  }
  memset(name, '?', sizeof name - 1);
}

static void many_names(void) {
  char name[16];
  for (int i = 0; i < 20000; i++) {
    snprintf(name, sizeof name, "step_%d", i);
    finalize_region(begin(name));
  }
}

static void overlapping(void) {
  struct DFTracerData *first = begin("first"), *second = begin("second");
  finalize_region(first);
  struct DFTracerData* third = begin("third");
  update_metadata_int(second, "owner", 2);
  finalize_region(second);
  update_metadata_int(third, "owner", 3);
  finalize_region(third);
}

static void* end_span(void* span) {
  finalize_region(span);
  return NULL;
}

static void* leave_open(void* unused) {
  begin("left_open");
  return unused;
}

static void across_threads(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, end_span, begin("handed_over"));
  pthread_join(thread, NULL);
  in_threads(leave_open);
}

static void recurse(int levels) {
  DFTRACER_C_FUNCTION_START();
  if (levels > 1) recurse(levels - 1);
  if (levels == 1) put("deepest", 5);
  DFTRACER_C_FUNCTION_END();
}

static void deep(void) { recurse(10000); }

static void long_texts(void) {
  static char text[300000];
  char key[16];
  memset(text, '"', sizeof text - 1);
  struct DFTracerData* span = begin("tagged");
  update_metadata_string(span, "long", text);
  for (int i = 0; i < 2000; i++) {
    snprintf(key, sizeof key, "key_%d", i);
    update_metadata_int(span, key, i);
  }
  finalize_region(span);
  finalize_region(begin(text));
}

// The library's names go with it, before its folded calls are written.
static void unloaded_library(void) {
  void* library = dlopen(arguments[0], RTLD_NOW);
  for (int i = 0; i < 3000; i++) ((void (*)(void))dlsym(library, "store"))();
  dlclose(library);
}

static void started_again(void) {
  DFTRACER_C_FINI();
  put("between", 5);
  DFTRACER_C_INIT(NULL, NULL, NULL);
  finalize_region(begin("second_round"));
}

int main(int argc, char** argv) {
  const struct Case cases[] = {CASE(names_in_one_buffer), CASE(many_names),   CASE(overlapping),
                               CASE(across_threads),      CASE(deep),         CASE(long_texts),
                               CASE(unloaded_library),    CASE(started_again)};
  return argc < 2 ? 2 : run_case(cases, COUNT(cases), argv);
}
