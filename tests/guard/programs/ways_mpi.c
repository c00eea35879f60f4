// Ways of moving bytes in an MPI program. Each works on a file of its own name, in data/.
#include "common.h"

#include <mpi.h>

enum { block = 60000 };
static char buffer[block];
static int rank;

static MPI_File open_shared(const char* path) {
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  return file;
}

static void independent(void) {
  DFTRACER_C_FUNCTION_START();
  MPI_File file = open_shared("data/independent");
  MPI_File_write_at(file, rank * block, buffer, block, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, rank * block, buffer, block / 2, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  DFTRACER_C_FUNCTION_END();
}

// The ranks' pieces alternate, so that the library gathers them first.
static void collective(void) {
  MPI_Datatype alternate;
  MPI_Type_vector(block / 100, 100, 200, MPI_CHAR, &alternate);
  MPI_Type_commit(&alternate);
  MPI_File file = open_shared("data/collective");
  MPI_File_set_view(file, rank * 100, MPI_CHAR, alternate, "native", MPI_INFO_NULL);
  MPI_File_write_at_all(file, 0, buffer, block, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_read_at_all(file, 0, buffer, block, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

static void non_blocking(void) {
  MPI_Request request;
  MPI_File file = open_shared("data/non_blocking");
  MPI_File_iwrite_at(file, rank * block, buffer, block, MPI_CHAR, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_iread_at(file, rank * block, buffer, block / 3, MPI_CHAR, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

int main(int argc, char** argv) {
  mkdir("data", 0755);
  put("data/before_mpi_init", 1001);
  MPI_Init(&argc, &argv);
  DFTRACER_C_INIT(NULL, NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  independent();
  collective();
  non_blocking();
  DFTRACER_C_FINI();
  MPI_Finalize();
  put("data/after_mpi_finalize", 1002);
  return 0;
}
