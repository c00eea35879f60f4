/* Hand-written annotations that DFTracer's own macros would lose, falsify or crash on. It is both
 * C89 and C++98. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The program's own names, which DFTracer's header or a standard one also has. */
#define max(a, b) ((a) > (b) ? (a) : (b))
#define IN 1
#define update 2
#define name 3
enum ValueType { SEPARATOR, CHROME };
typedef struct {
  int number;
} ThreadID, MetadataType;
static int data_fn, data_part = 7;
static void finalize(int code) { _exit(code | 64); }
#ifdef __cplusplus
namespace std {}
using namespace std;
static int array, any, string;
extern "C"
#endif
    void
    mark_used(const char* text);
void mark_used(const char* text) { finalize(text ? 90 : 91); }

#pragma GCC visibility push(hidden)
#include <dftracer/dftracer.h>
#pragma GCC visibility pop

#define CHECK(ok)         \
  do {                    \
    if (!(ok)) return -1; \
  } while (0)

static int hidden_return(int ok) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "cpu");
  int result = max(ok, IN);
  CHECK(ok);
  DFTRACER_C_FUNCTION_END();
  DFTRACER_C_FUNCTION_END();
  DFTRACER_C_FUNCTION_UPDATE_INT("late", 1);
  return result;
}

static void numbers(off_t offset, size_t length) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_INT("offset", offset);
  DFTRACER_C_FUNCTION_UPDATE_INT("length", length);
  DFTRACER_C_FUNCTION_UPDATE_INT("back", -offset);
  DFTRACER_C_REGION_START(part);
  DFTRACER_C_REGION_UPDATE_INT_TYPE(part, "mine", data_part + data_fn, 1);
  DFTRACER_C_REGION_END(part);
  DFTRACER_C_FUNCTION_END();
}

static void strings(const char* missing) {
  DFTRACER_C_FUNCTION_START();
  char* text = (char*)calloc(70000, 1);
  DFTRACER_C_FUNCTION_UPDATE_STR("missing", missing);
  DFTRACER_C_FUNCTION_UPDATE_STR("odd", "\"a\\b\"\n\xc3\xa9");
  DFTRACER_C_FUNCTION_UPDATE_STR("offset", "far");
  DFTRACER_C_FUNCTION_UPDATE_STR("changed", strcpy(text, "first"));
  memset(text, 'x', 69999);
  DFTRACER_C_FUNCTION_UPDATE_STR("zlong", text);
  free(text);
  DFTRACER_C_METADATA(note, "note", missing);
  DFTRACER_C_FUNCTION_END();
}

#ifdef __cplusplus
static void throws(unsigned long size) {
  DFTRACER_CPP_FUNCTION();
  DFTRACER_CPP_FUNCTION_UPDATE("size", size);
  DFTRACER_CPP_FUNCTION_UPDATE_TYPE("zero", 0, MT_VALUE);
  DFTRACER_CPP_REGION_START(step);
  throw array + any + string;
}
#endif

int main(int argc, char** argv) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  DFTRACER_C_FUNCTION_START();
  close(open("data", O_CREAT | O_WRONLY, 0600));
  hidden_return(0);
  hidden_return(1);
  numbers((off_t)5 << 30, 4096);
  strings(argv[argc]);
#ifdef __cplusplus
  try {
    throws(1UL << 32);
  } catch (int) {
  }
#endif
  if (argc == 1) return 0;
  /* main's span is still open, and an annotated call follows. */
  DFTRACER_C_FINI();
  return hidden_return(1) - 1;
}
