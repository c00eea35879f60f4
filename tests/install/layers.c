/* Each rank writes one MiB of a shared dataset, collectively: HDF5 on MPI-IO on POSIX. */
#include <hdf5.h>
#include <mpi.h>

enum { block = 1 << 20 };
static char data[block];

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const hsize_t size = (hsize_t)ranks * block, start = (hsize_t)rank * block, count = block;

  const hid_t access = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
  const hid_t file = H5Fcreate("data.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
  const hid_t whole = H5Screate_simple(1, &size, NULL), mine = H5Screate_simple(1, &count, NULL);
  const hid_t set =
      H5Dcreate2(file, "data", H5T_NATIVE_CHAR, whole, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Sselect_hyperslab(whole, H5S_SELECT_SET, &start, NULL, &count, NULL);
  const herr_t written = H5Dwrite(set, H5T_NATIVE_CHAR, mine, whole, transfer, data);

  H5Dclose(set);
  H5Fclose(file);
  MPI_Finalize();
  return written < 0;
}
