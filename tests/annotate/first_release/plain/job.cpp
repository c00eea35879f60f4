#include <mpi.h>
#include <unistd.h>

#include <string>

static int save(const std::string& path, off_t offset) {
  if (offset < 0) {
    std::exit(3);
  }
  return unlink(path.c_str());
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  save("data", off_t(3) << 30);
  MPI_Finalize();
  return 0;
}
