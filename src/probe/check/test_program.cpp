#include "probe/check/test_program.h"

#include <fmt/format.h>

namespace dft::probe {

// It must compile under the user's CFLAGS, which may ask for strict ISO C and make warnings errors.
std::string test_program(Language language, bool mpi) {
  const bool is_c = language == Language::c;
  return fmt::format(
      R"(#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <dftracer/dftracer.h>
#include <fcntl.h>
#include <unistd.h>
#if {mpi}
#include <mpi.h>
#include <stdio.h>
#endif

static int {event}(void) {{
  int file, written;
  {start}("{tag}", "{value}");
  file = open("data", O_WRONLY | O_CREAT | O_APPEND, 0600);
  written = file >= 0 && write(file, "dft", 3) == 3 && close(file) == 0;
  {end}
  return written;
}}

int main(int argc, char **argv) {{
  int written;
#if {mpi}
  int rank, ranks;
  char text[16];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  printf("{rank_line}%d of %d\n", rank, ranks);
  fflush(stdout);
#endif
  if (argc != 2 || chdir(argv[1]) != 0) return 3;
  DFTRACER_{api}_INIT(NULL, NULL, NULL);
#if {mpi}
  sprintf(text, "%d", rank);
#ifdef DFTRACER_{api}_METADATA
  DFTRACER_{api}_METADATA(rank_record, "rank", text);
#endif
#endif
  written = {event}();
  DFTRACER_{api}_FINI();
#if {mpi}
  MPI_Finalize();
#endif
  return written ? 0 : 4;
}}
)",
      fmt::arg("mpi", mpi ? 1 : 0), fmt::arg("api", is_c ? "C" : "CPP"),
      fmt::arg("event", test_event), fmt::arg("tag", test_tag), fmt::arg("value", test_tag_value),
      fmt::arg("rank_line", rank_line_start),
      fmt::arg("start", is_c ? "DFTRACER_C_FUNCTION_START();\n  DFTRACER_C_FUNCTION_UPDATE_STR"
                             : "DFTRACER_CPP_FUNCTION();\n  DFTRACER_CPP_FUNCTION_UPDATE"),
      fmt::arg("end", is_c ? "DFTRACER_C_FUNCTION_END();" : ""));
}

}  // namespace dft::probe
