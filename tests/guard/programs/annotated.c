// Annotations that every release has, with awkward tags. Also built as a library, for Python.
#include "common.h"

#include <setjmp.h>

void store(void) {
  DFTRACER_C_FUNCTION_START();
  char *key = strdup("freed"), *value = strdup("kept");
  DFTRACER_C_FUNCTION_UPDATE_STR(key, value);
  memset(key, '?', strlen(key));
  memset(value, '?', strlen(value));
  free(key);
  free(value);
  DFTRACER_C_FUNCTION_UPDATE_STR("quoted", "a \"b\" \\ \n\t\x01 caf\xc3\xa9");
  DFTRACER_C_FUNCTION_UPDATE_STR("latin1", "caf\xe9");
  DFTRACER_C_FUNCTION_UPDATE_STR("null", NULL);
  DFTRACER_C_FUNCTION_UPDATE_STR(NULL, "no key");
  DFTRACER_C_FUNCTION_UPDATE_STR("offset", "text");
  DFTRACER_C_FUNCTION_UPDATE_INT("tid", 7);
  DFTRACER_C_FUNCTION_UPDATE_INT("number", 1);
  DFTRACER_C_FUNCTION_UPDATE_INT("number", -1234567);
  DFTRACER_C_REGION_START(inner);
  put("stored", 5000);
  DFTRACER_C_REGION_END(inner);
  DFTRACER_C_FUNCTION_END();
}

static jmp_buf landing;

static void abandoned(void) {
  DFTRACER_C_FUNCTION_START();
  longjmp(landing, 1);
  DFTRACER_C_FUNCTION_END();
}

static void catcher(void) {
  DFTRACER_C_FUNCTION_START();
  if (setjmp(landing) == 0) abandoned();
  DFTRACER_C_FUNCTION_END();
}

static void early(void) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_END();
}

int main(void) {
  early();
  DFTRACER_C_INIT(NULL, NULL, NULL);
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_METADATA(note, "colour", "\"blue\"");
  catcher();
  store();
  DFTRACER_C_FINI();
  DFTRACER_C_FUNCTION_END();
  return 0;
}
