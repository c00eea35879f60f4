#include <mpi.h>
#include <unistd.h>

#include <string>
#include <dftracer/dftracer.h>
#ifndef DFTKIT_CPP_END_NOW
#define DFTKIT_CPP_END_NOW
/* DFTracer drops a span that is still open at FINI or exit(). */
#ifdef DFTRACER_DFTRACER_H
#define DFTRACER_KIT_CPP_END_NOW() profiler_dft_fn.finalize()
#else
#define DFTRACER_KIT_CPP_END_NOW() static_cast<void>(0)
#endif
#endif
#ifndef DFTKIT_COPY_TEXT
#define DFTKIT_COPY_TEXT
/* DFTracer keeps a tag by pointer and writes it unescaped, so tag a copy, and only of short, plain text. */
__attribute__((unused)) static int dftkit_copy_text(char *dftkit_to, const char *dftkit_from) {
  int dftkit_size = 0;
  if (!dftkit_from) return 0;
  for (; dftkit_from[dftkit_size]; ++dftkit_size) {
    const char dftkit_byte = dftkit_from[dftkit_size];
    if (dftkit_size == 255 || dftkit_byte < ' ' || dftkit_byte > '~' || dftkit_byte == '"' || dftkit_byte == '\\') return 0;
  }
  for (; dftkit_size >= 0; --dftkit_size) dftkit_to[dftkit_size] = dftkit_from[dftkit_size];
  return 1;
}
#endif
#ifndef DFTKIT_FINI
#define DFTKIT_FINI
#include <stdlib.h>
/* Completes the trace wherever the program exits. A second FINI does nothing. */
__attribute__((unused)) static void dftkit_fini(void) { DFTRACER_C_FINI(); }
#endif
#ifndef DFTKIT_RECORD_RANK
#define DFTKIT_RECORD_RANK
#include <stdio.h>
#include <stdlib.h>
/* Most builds of DFTracer record no MPI rank themselves. */
__attribute__((unused)) static void dftkit_record_rank(void) {
  int dftkit_number = 0, dftkit_count = 0;
  char dftkit_text[16];
#ifdef MPI_VERSION
  MPI_Initialized(&dftkit_number);
  if (!dftkit_number) return;
  MPI_Comm_rank(MPI_COMM_WORLD, &dftkit_number);
  MPI_Comm_size(MPI_COMM_WORLD, &dftkit_count);
#else /* This file does not include mpi.h, so ask the launcher. */
  const char *dftkit_own = getenv("OMPI_COMM_WORLD_RANK"), *dftkit_all = getenv("OMPI_COMM_WORLD_SIZE");
  if (!dftkit_own) dftkit_own = getenv("PMI_RANK");
  if (!dftkit_all) dftkit_all = getenv("PMI_SIZE");
  if (!dftkit_own || !dftkit_all) return;
  dftkit_number = atoi(dftkit_own);
  dftkit_count = atoi(dftkit_all);
#endif
  snprintf(dftkit_text, sizeof dftkit_text, "%d", dftkit_number);
  DFTRACER_C_METADATA(dftkit_rank, "rank", dftkit_text)
  snprintf(dftkit_text, sizeof dftkit_text, "%d", dftkit_count);
  DFTRACER_C_METADATA(dftkit_ranks, "ranks", dftkit_text)
}
#endif

static int save(const std::string& path, off_t offset) {
  char dftkit_tag_path[256];
  DFTRACER_CPP_FUNCTION();
  DFTRACER_CPP_FUNCTION_UPDATE("comp", "io");
  if (dftkit_copy_text(dftkit_tag_path, path.c_str())) {
    DFTRACER_CPP_FUNCTION_UPDATE("path", dftkit_tag_path);
  }
  if (offset == (offset & 0x7fffffff)) {
    DFTRACER_CPP_FUNCTION_UPDATE("offset", static_cast<int>(offset));
  }
  if (offset < 0) {
    DFTRACER_KIT_CPP_END_NOW();
    std::exit(3);
  }
  return unlink(path.c_str());
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  DFTRACER_CPP_INIT(NULL, NULL, NULL);
  atexit(dftkit_fini);
  dftkit_record_rank();
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  save("data", off_t(3) << 30);
  DFTRACER_C_FUNCTION_END();
  DFTRACER_CPP_FINI();
  MPI_Finalize();
  return 0;
}
