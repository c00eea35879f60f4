/* DFTracer's provenance interface, as C or C++: a span reads two entities and makes a third. */
#include <dftracer/dftracer.h>

#ifdef __cplusplus
#define API(name) DFTRACER_CPP_##name
#define START() DFTRACER_CPP_FUNCTION()
#define TAG(key, value) DFTRACER_CPP_FUNCTION_UPDATE(key, value)
#else
#define API(name) DFTRACER_C_##name
#define START() DFTRACER_C_FUNCTION_START()
#define TAG(key, value) DFTRACER_C_FUNCTION_UPDATE_INT(key, value)
#endif

static void merge(void) {
  START();
  API(FUNCTION_USES)("shard", "a");
  TAG("step", 7);
  API(FUNCTION_RELATE)
  (DFT_REL_GENERATED, API(ENTITY)("table", "all", DFT_STORE_LOCAL_DISK, "/data/all"));
  API(FUNCTION_USES)("shard", "b");
}

int main(void) {
  API(INIT)(NULL, NULL, NULL);
  /* DFTracer deletes a trace with fewer than three events. */
  for (int round = 0; round < 4; ++round) merge();
  API(FINI)();
  return 0;
}
